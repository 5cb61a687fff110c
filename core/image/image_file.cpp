#include "core/image/image_file.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/image/codecs.h"
#include "core/image/pixels.h"
#include "core/support/error.h"
#include "core/support/file.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

enum class ImageFormat { kNone, kNpy, kPng, kJpeg, kBmp, kGif, kWebp, kTiff };

ImageFormat format_by_content(std::string_view bytes) {
  const auto has = [bytes](size_t at, std::string_view mark) {
    return at <= bytes.size() && bytes.substr(at).starts_with(mark);
  };
  if (has(0, "\x93NUMPY")) return ImageFormat::kNpy;
  if (has(0, "\x89PNG")) return ImageFormat::kPng;
  if (has(0, "\xff\xd8\xff")) return ImageFormat::kJpeg;
  // Two letters are weak evidence, so the header's size must be small too.
  if (has(0, "BM") && has(15, {"\0\0\0", 3})) return ImageFormat::kBmp;
  if (has(0, "GIF87a") || has(0, "GIF89a")) return ImageFormat::kGif;
  if (has(0, "RIFF") && has(8, "WEBP")) return ImageFormat::kWebp;
  const bool tiff = has(0, {"II*\0", 4}) || has(0, {"MM\0*", 4}) || has(0, {"II+\0", 4}) || has(0, {"MM\0+", 4});
  return tiff ? ImageFormat::kTiff : ImageFormat::kNone;
}

// What a format can hold. Deep formats hold every element type and any number of channels.
struct ImageWriter {
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  std::string (*encode)(const Image&) = nullptr;
  bool deep = false;
  bool uint16 = false;
  bool grey = true;
  bool alpha = true;
  bool lossy = false;
};

constexpr auto kImageWriters = std::to_array<ImageWriter>({
    {.name = "NumPy", .extensions = {".npy", ".npy"}, .deep = true},
    {.name = "TIFF", .extensions = {".tif", ".tiff"}, .encode = codec::encode_tiff, .deep = true},
    {.name = "PNG", .extensions = {".png", ".png"}, .encode = encode_png, .uint16 = true},
    {.name = "JPEG", .extensions = {".jpg", ".jpeg"}, .encode = codec::encode_jpeg, .alpha = false, .lossy = true},
    {.name = "BMP", .extensions = {".bmp", ".bmp"}, .encode = codec::encode_bmp, .grey = false},
    {.name = "WebP", .extensions = {".webp", ".webp"}, .encode = codec::encode_webp, .grey = false},
});

const ImageWriter& writer_for(const std::string& path) {
  const std::string extension = extension_of(path);
  for (const ImageWriter& writer : kImageWriters) {
    if (std::ranges::count(writer.extensions, extension) > 0) return writer;
  }
  fail("cannot tell which format to write {} in: end its name in .png, .npy, .tif, .jpg, .bmp or .webp", path);
}

// Which of the image's channels the file gets.
std::vector<int> channels_to_write(const ImageWriter& writer, int channels, std::vector<std::string>& notes) {
  if (channels > 4)
    fail("{} holds at most 4 channels, and the image has {}: write .npy or .tif", writer.name, channels);
  std::vector<int> kept = channels >= 3 ? std::vector{0, 1, 2} : std::vector<int>(writer.grey ? 1 : 3, 0);
  if (channels < 3 && !writer.grey) notes.push_back(fmt::format("grey was written as RGB in {}", writer.name));
  if (channels % 2 == 0 && writer.alpha) kept.push_back(channels - 1);
  if (channels % 2 == 0 && !writer.alpha)
    notes.push_back(fmt::format("{} has no alpha, so it was dropped", writer.name));
  return kept;
}

}  // namespace

void codec::check_unpacked_size(int64_t width, int64_t height, int64_t channels, ElementType type) {
  if (std::min({width, height, channels}) < 1 || std::max({width, height, channels}) > kMaxImageSide) {
    check_image_size(width, height, channels, type);
  }
  const double bytes = static_cast<double>(width * height * channels) * bits_of(type) / 8;
  if (bytes > kMaxUnpackedImageBytes) {
    fail("an image of {}x{} unpacks to {}, past the limit of {}", width, height, short_bytes(bytes),
         short_bytes(kMaxUnpackedImageBytes));
  }
}

bool looks_like_image(std::string_view bytes) { return format_by_content(bytes) != ImageFormat::kNone; }

Image decode_image(std::string_view bytes, ImageDetails* details) {
  ImageDetails unwanted;
  ImageDetails& found = details != nullptr ? *details : unwanted;
  found = {};
  switch (format_by_content(bytes)) {
    case ImageFormat::kNpy:
      return codec::decode_npy(bytes, found);
    case ImageFormat::kPng:
      return codec::decode_png(bytes);
    case ImageFormat::kJpeg:
      return codec::decode_jpeg(bytes);
    case ImageFormat::kBmp:
      return codec::decode_bmp(bytes);
    case ImageFormat::kGif:
      return codec::decode_gif(bytes);
    case ImageFormat::kWebp:
      return codec::decode_webp(bytes);
    case ImageFormat::kTiff:
      return codec::decode_tiff(bytes, found);
    case ImageFormat::kNone:
      break;
  }
  fail("it is not a PNG, JPEG, BMP, GIF, WebP, TIFF or .npy file");
}

Image read_image(const std::string& path, ImageDetails* details) {
  const MappedFile file(path);
  try {
    return decode_image(file.bytes(), details);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path, error.what());
  }
}

void check_image_extension(const std::string& path) { writer_for(path); }

EncodedImage encode_image(const std::string& name, const Image& image, bool channel_axis) {
  const ImageWriter& writer = writer_for(name);
  if (writer.deep) {
    return {.bytes = writer.encode != nullptr ? writer.encode(image) : codec::encode_npy(image, channel_axis)};
  }
  std::vector<std::string> notes;
  const std::vector<int> channels = channels_to_write(writer, image.channels(), notes);
  const bool wide = writer.uint16 && is_integer(image.type()) && image.type() != ElementType::kUint8;
  const ElementType type = wide ? ElementType::kUint16 : ElementType::kUint8;
  Image fitted;
  const auto current = [&]() -> const Image& { return fitted.empty() ? image : fitted; };
  if (type != image.type()) {
    fitted = converted(image, type);
    notes.push_back(fmt::format("{} cannot hold {}, so values were rounded and saturated to {}", writer.name,
                                name_of(image.type()), name_of(type)));
  }
  if (std::ssize(channels) != image.channels()) fitted = with_channels(current(), channels);
  if (writer.lossy)
    notes.push_back(fmt::format("{} is lossy, so its pixels are not exactly the result's", writer.name));
  return {.bytes = writer.encode(current()), .note = join(notes, "; ")};
}

std::string write_image(const std::string& path, const Image& image, bool channel_axis) {
  const EncodedImage encoded = encode_image(path, image, channel_axis);
  write_file(path, encoded.bytes);
  return encoded.note;
}

}  // namespace shapescope
