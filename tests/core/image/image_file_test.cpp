#include "core/image/image_file.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <vector>

#include "core/image/metrics.h"
#include "core/image/pixels.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using test::contains;
using test::error_of;
using test::file_contents;

std::string image_fixture(const std::string& name) { return test::source_path("tests/data/images/" + name); }

// Every file that has its expected pixels beside it.
std::vector<std::string> image_fixtures() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(image_fixture(""))) {
    if (std::filesystem::exists(entry.path().string() + ".npy")) paths.push_back(entry.path().string());
  }
  return paths;
}

Image counting_image(int channels, ElementType type) {
  Image image(5, 3, channels, type);
  for (int i = 0; i < 15 * channels; ++i) image.set(i / channels % 5, i / channels / 5, i % channels, i * 3);
  return image;
}

std::string npy_with_header(const std::string& header, size_t data_size = 64) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(data_size, '\0');
}

TEST(ImageFile, ReadsWhatPillowAndNumpyRead) {
  const std::vector<std::string> paths = image_fixtures();
  ASSERT_GT(paths.size(), 50U);
  for (const std::string& path : paths) {
    EXPECT_TRUE(looks_like_image(file_contents(path).substr(0, 32))) << path;
    EXPECT_TRUE(identical(read_image(path), read_image(path + ".npy"))) << path;
  }
}

TEST(ImageFile, WritesNpyByteForByteAsNumpyDoes) {
  const test::ScratchFolder folder;
  for (const char* name : {"rgb.png.npy", "grey16.png.npy", "float.tif.npy", "big_endian_half.npy.npy"}) {
    write_image(folder.path("out.npy"), read_image(image_fixture(name)));
    EXPECT_EQ(file_contents(folder.path("out.npy")), file_contents(image_fixture(name))) << name;
  }
}

TEST(ImageFile, KeepsAChannelAxisOfOne) {
  const test::ScratchFolder folder;
  for (const bool axis : {false, true}) {
    write_image(folder.path("out.npy"), counting_image(1, ElementType::kUint8), axis);
    ImageDetails details;
    read_image(folder.path("out.npy"), &details, {.channels = 1});
    EXPECT_EQ(details.channel_axis, axis);
  }
}

TEST(ImageFile, SaysWhenTheElementTypeChanged) {
  ImageDetails details;
  read_image(image_fixture("float64.npy"), &details);
  EXPECT_EQ(details.note, "its float64 values were read as float32");
  read_image(image_fixture("big_endian.npy"), &details);
  EXPECT_EQ(details.note, "");
}

TEST(ImageFile, GoesByContentNotByName) {
  const test::ScratchFolder folder;
  const std::string path = folder.write("fotó.PNG", file_contents(image_fixture("subsampled.jpg")));
  EXPECT_TRUE(identical(read_image(path), read_image(image_fixture("subsampled.jpg"))));
  EXPECT_FALSE(looks_like_image("BMW is no bitmap, though it starts like one"));
  EXPECT_TRUE(
      contains(error_of([&] { read_image(folder.write("notes.png", "hello")); }), "notes.png: it is not a PNG"));
}

TEST(ImageFile, TellsAnExifBlockWithAStrayPrefixFromAPlainOne) {
  std::string bytes = file_contents(image_fixture("turned.png"));
  ImageDetails details;
  decode_image(bytes, &details);
  EXPECT_TRUE(details.orientation == 6 && details.orientation_in_exif);
  const size_t chunk = bytes.find("eXIf");
  bytes[chunk - 1] += 6;
  decode_image(bytes.insert(chunk + 4, "Exif\0\0", 6), &details);
  EXPECT_TRUE(details.orientation == 6 && !details.orientation_in_exif);
}

TEST(ImageFile, NamesAGitLfsPointer) {
  const test::ScratchFolder folder;
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
  EXPECT_TRUE(contains(error_of([&] { read_image(folder.write("cat.jpg", pointer)); }), "LFS pointer, not the image"));
  EXPECT_TRUE(is_image_file(folder.path("cat.jpg")));
  EXPECT_FALSE(is_image_file(folder.write("model.onnx", pointer)));
  EXPECT_TRUE(is_image_file(folder.write("tiny", "P2 1 1 9 3")));
}

TEST(ImageFile, LosslessFormatsGiveBackWhatTheyHold) {
  const test::ScratchFolder folder;
  const auto round_trip = [&](const std::string& name, int channels, ElementType type) {
    const Image image = counting_image(channels, type);
    EXPECT_EQ(write_image(folder.path(name), image), "") << name;
    EXPECT_TRUE(identical(read_image(folder.path(name)), image)) << name << " " << channels << " " << name_of(type);
  };
  for (int channels = 1; channels <= 5; ++channels) {
    for (const ElementType type : {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16,
                                   ElementType::kFloat16, ElementType::kFloat32}) {
      round_trip("a.TIFF", channels, type);
      if (channels <= 4 && is_unsigned(type)) round_trip("a.png", channels, type);
    }
  }
  for (const int channels : {3, 4}) {
    round_trip("a.bmp", channels, ElementType::kUint8);
    round_trip("a.webp", channels, ElementType::kUint8);
  }
  round_trip("a.ppm", 3, ElementType::kUint16);
  round_trip("a.pgm", 1, ElementType::kUint8);
}

TEST(ImageFile, RoundsAndSaturatesWithANote) {
  const test::ScratchFolder folder;
  Image floats(3, 1, 1, ElementType::kFloat32);
  floats.set(0, 0, 0, -4);
  floats.set(1, 0, 0, 17.5);
  floats.set(2, 0, 0, 300);
  EXPECT_TRUE(contains(write_image(folder.path("a.png"), floats), "rounded and saturated to uint8"));
  const Image back = read_image(folder.path("a.png"));
  EXPECT_EQ(std::vector(back.row<uint8_t>(0), back.row<uint8_t>(0) + 3), (std::vector<uint8_t>{0, 18, 255}));

  const std::string note = write_image(folder.path("a.jpg"), counting_image(4, ElementType::kUint8));
  EXPECT_TRUE(contains(note, "no alpha") && contains(note, "lossy")) << note;
  const Image colours = with_channels(counting_image(4, ElementType::kUint8), std::vector{0, 1, 2});
  EXPECT_LT(measure_error(read_image(folder.path("a.jpg")), colours).greatest, 8);
}

TEST(ImageFile, RefusesToWriteWhatItCannotAndLeavesNoFile) {
  const test::ScratchFolder folder;
  const Image five = counting_image(5, ElementType::kUint8);
  EXPECT_TRUE(contains(error_of([&] { write_image(folder.path("a.png"), five); }), "at most 4 channels"));
  EXPECT_TRUE(contains(error_of([&] { write_image(folder.path("a.xyz"), five); }), "end its name in .png"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(ImageFile, NamesWhatIsWrongWithAnArray) {
  const auto message = [](const std::string& type, const std::string& shape) {
    return error_of([&] {
      decode_image(npy_with_header("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}"));
    });
  };
  EXPECT_EQ(message("'|u1'", "(2L, 3L)"), "");
  EXPECT_TRUE(contains(message("'|u1'", "(1, 1, 3, 2, 2)"), "shape is (1, 1, 3, 2, 2)"));
  EXPECT_TRUE(contains(message("'|u1'", "(2, 3, 2, 2)"), "a batch of 2 images"));
  EXPECT_TRUE(contains(message("'|u1'", "(0, 3)"), "no pixels"));
  EXPECT_TRUE(contains(message("'|u1'", "(100000, 100000)"), "past the limit"));
  EXPECT_TRUE(contains(message("'<f4'", "(8, 8)"), "cut short"));
  EXPECT_TRUE(contains(message("'|O'", "(2, 2)"), "type is '|O'"));
  EXPECT_TRUE(contains(message("[('a', '<i4')]", "(2, 2)"), "records"));
}

TEST(ImageFile, RefusesAHugeSizeFromTheHeader) {
  const auto message = [](const std::string& name, size_t at, std::string_view size) {
    return error_of([&] { decode_image(file_contents(image_fixture(name)).replace(at, size.size(), size)); });
  };
  EXPECT_TRUE(contains(message("rgb.bmp", 18, {"\xff\xff\0\0\xff\xff\0\0", 8}), "past the limit"));
  EXPECT_TRUE(contains(message("palette.gif", 6, "\xff\xff\xff\xff"), "past the limit"));
  const size_t frame = file_contents(image_fixture("grey.jpg")).find("\xff\xc0");
  EXPECT_TRUE(contains(message("grey.jpg", frame + 5, "\xf0\xf0\xf0\xf0"), "past the limit"));
  // A phone's 16320x12240 gets as far as its missing data.
  const size_t colour_frame = file_contents(image_fixture("subsampled.jpg")).find("\xff\xc0");
  EXPECT_TRUE(contains(message("subsampled.jpg", colour_frame + 5, "\x2f\xd0\x3f\xc0"), "cut short"));
}

TEST(ImageFile, ACutFileGivesAnErrorOrTheWholeImage) {
  for (const std::string& path : image_fixtures()) {
    const std::string bytes = file_contents(path);
    // Text that is cut inside its last number is still a whole file.
    if (bytes.starts_with("P2") || bytes.starts_with("P3")) continue;
    const Image whole = decode_image(bytes);
    for (size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 23) {
      Image image;
      const std::string error = error_of([&] { image = decode_image(bytes.substr(0, size)); });
      EXPECT_TRUE(!error.empty() || identical(image, whole)) << path << " cut to " << size;
    }
  }
}

}  // namespace
}  // namespace shapescope
