#include <gtest/gtest.h>
#include <zlib.h>

#include <string>

#include "core/image/image_file.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using namespace std::string_literals;

std::string png_number(uint32_t number) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return png_number(data.size()) + body +
         png_number(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

// Each row starts with its filter's number.
std::string png_rows(const std::string& rows, int level = 1) {
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(rows.data()), rows.size(),
            level);
  return png_chunk("IDAT", packed.substr(0, size));
}

struct PngHeader {
  uint32_t width = 2;
  uint32_t height = 1;
  char depth = 8;
  char colour_type = 0;
  char interlace = 0;
};

std::string png_file(PngHeader header, const std::string& chunks) {
  const std::string kinds{header.depth, header.colour_type, 0, 0, header.interlace};
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", png_number(header.width) + png_number(header.height) + kinds) +
         chunks + png_chunk("IEND", "");
}

std::string png_values(const std::string& file) {
  const Image image = decode_image(file);
  std::string values;
  for (int y = 0; y < image.height(); ++y) {
    for (int i = 0; i < image.width() * image.channels(); ++i)
      values += fmt::format("{:g} ", image.at(i / image.channels(), y, i % image.channels()));
  }
  return values;
}

TEST(Png, ExpandsLowDepthsTransparencyAndInterlacing) {
  EXPECT_EQ(png_values(png_file({.depth = 2}, png_chunk("tRNS", "\0\1"s) + png_rows("\0\x70"s))), "85 0 255 255 ");
  EXPECT_EQ(png_values(png_file({.depth = 16}, png_chunk("tRNS", "\1\0"s) + png_rows("\0\0\1\1\0"s))),
            "1 65535 256 0 ");
  EXPECT_EQ(png_values(png_file({.depth = 1, .colour_type = 3},
                                png_chunk("PLTE", "\1\2\3\4\5\6") + png_chunk("tRNS", "\7") + png_rows("\0\x40"s))),
            "1 2 3 7 4 5 6 255 ");
  EXPECT_EQ(png_values(png_file({.height = 2, .interlace = 1}, png_rows("\0\1\0\2\0\3\4"s))), "1 2 3 4 ");
}

TEST(Png, IgnoresGammaAndDamageBesideThePixels) {
  std::string text = png_chunk("zTXt", "note\0\0junk"s);
  text.back() ^= 1;
  EXPECT_EQ(png_values(png_file({}, png_chunk("gAMA", png_number(100000)) + text + png_rows("\0\1\2\3"s))), "1 2 ");
}

TEST(Png, NamesWhyAFileIsRefused) {
  const std::string rows = png_rows("\0\1\2"s);
  std::string wrong_checksum = rows;
  wrong_checksum.back() ^= 1;
  const std::pair<std::string, const char*> cases[] = {
      {png_file({.width = 65535, .height = 65535}, rows), "past the limit"},
      {png_file({}, wrong_checksum), "damaged: IDAT: CRC error"},
      {png_file({.height = 2}, rows), "damaged"},
      {png_file({}, rows).substr(0, 45), "cut short"},
      {png_file({}, png_rows(std::string(1 << 20, '\0'), 0)), "more data than its size allows"},
  };
  for (const auto& refused : cases)
    EXPECT_TRUE(test::contains(test::error_of([&] { decode_image(refused.first); }), refused.second)) << refused.second;
}

}  // namespace
}  // namespace shapescope
