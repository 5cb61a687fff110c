#include <png.h>

#include <array>
#include <csetjmp>

#include "core/image/image_file.h"
#include "core/support/error.h"

namespace shapescope {
namespace {

// libpng reports failure by longjmp, so nothing here may need a destructor.
bool write_png_rows(png_structp png, png_infop info, const Image& image) {
  static constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                           PNG_COLOR_TYPE_RGB_ALPHA};
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  png_set_user_limits(png, kMaxImageSide, kMaxImageSide);
  png_set_IHDR(png, info, image.width(), image.height(), bits_of(image.type()), kColourTypes[image.channels() - 1],
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(png, 3);
  png_write_info(png, info);
  png_set_swap(png);
  for (int y = 0; y < image.height(); ++y) png_write_row(png, image.row<png_byte>(y));
  png_write_end(png, nullptr);
  return true;
}

}  // namespace

std::string encode_png(const Image& image) {
  if (image.channels() > 4 || !is_unsigned(image.type())) fail("PNG holds 1 to 4 channels of uint8 or uint16");
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp from, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(data), size);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  const bool written = info != nullptr && write_png_rows(png, info, image);
  png_destroy_write_struct(&png, &info);
  if (!written) fail("libpng could not encode the image");
  return bytes;
}

}  // namespace shapescope
