#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/image/image.h"

namespace shapescope {

// The most that a compressed image may unpack to. Decoders hold up to three copies while they work.
inline constexpr int64_t kMaxUnpackedImageBytes = int64_t{512} << 20;

// What reading learnt beside the pixels.
struct ImageDetails {
  std::string note;           // for the user, where the file's element type had to change
  bool channel_axis = false;  // an .npy array shaped H,W,C, even with C = 1
};

// Whether the bytes begin like a PNG, JPEG, BMP, GIF, WebP, TIFF or .npy file. The first 32 are enough.
bool looks_like_image(std::string_view bytes);

// Both go by content, not by name, and throw Error for a damaged, foreign or oversized file.
Image decode_image(std::string_view bytes, ImageDetails* details = nullptr);
Image read_image(const std::string& path, ImageDetails* details = nullptr);

// Throws Error unless the extension is one that write_image knows.
void check_image_extension(const std::string& path);

struct EncodedImage {
  std::string bytes;
  std::string note;  // what had to change because the format cannot hold it; empty if nothing did
};

// The name's extension chooses the format: .npy, .png, .jpg, .bmp, .tif or .webp. Where that cannot hold the element
// type, values are rounded and saturated. One channel becomes an H,W array, or H,W,1 with `channel_axis`.
EncodedImage encode_image(const std::string& name, const Image& image, bool channel_axis = false);

// The same into a file. Returns the note.
std::string write_image(const std::string& path, const Image& image, bool channel_axis = false);

// For uint8 and uint16 images of 1 to 4 channels.
std::string encode_png(const Image& image);

}  // namespace shapescope
