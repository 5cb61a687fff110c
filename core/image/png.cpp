// stb_image forgives cut and damaged files, so a PNG is checked around it.
#include <stb/stb_image.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "core/image/codecs.h"
#include "core/support/error.h"

namespace shapescope::codec {
namespace {

struct StbSource {
  std::string_view rest;
  bool ran_out = false;
};

Image load_with_stb(std::string_view bytes, int channels, ElementType type) {
  static constexpr stbi_io_callbacks kCallbacks{
      .read =
          [](void* user, char* data, int size) {
            auto& source = *static_cast<StbSource*>(user);
            source.ran_out |= source.rest.empty();
            const size_t count = source.rest.copy(data, size);
            source.rest.remove_prefix(count);
            return static_cast<int>(count);
          },
      .skip =
          [](void* user, int size) {
            auto& source = *static_cast<StbSource*>(user);
            source.rest.remove_prefix(std::min(static_cast<size_t>(size), source.rest.size()));
          },
      .eof = [](void* user) { return static_cast<int>(static_cast<StbSource*>(user)->rest.empty()); }};
  StbSource source{.rest = bytes};
  int width = 0;
  int height = 0;
  int stored = 0;
  const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      type == ElementType::kUint16
          ? static_cast<void*>(stbi_load_16_from_callbacks(&kCallbacks, &source, &width, &height, &stored, channels))
          : stbi_load_from_callbacks(&kCallbacks, &source, &width, &height, &stored, channels),
      stbi_image_free);
  if (source.ran_out) fail("the PNG image is cut short");
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    fail("the PNG image cannot be decoded: {}", reason != nullptr ? reason : "damaged data");
  }
  Image image(width, height, channels, type);
  std::memcpy(image.data(), pixels.get(), image.byte_count());
  return image;
}

// Counts what a zlib stream unpacks to, without keeping it.
class InflatedSize {
 public:
  InflatedSize() { inflateInit(&stream_); }
  InflatedSize(const InflatedSize&) = delete;
  InflatedSize& operator=(const InflatedSize&) = delete;
  ~InflatedSize() { inflateEnd(&stream_); }

  void add(std::string_view packed, uint64_t limit) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream_.avail_in = static_cast<uInt>(packed.size());
    for (int status = Z_OK; stream_.avail_in > 0 && status != Z_STREAM_END;) {
      stream_.next_out = scratch_.data();
      stream_.avail_out = static_cast<uInt>(scratch_.size());
      status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) fail("the PNG image's compressed data is damaged");
      if (stream_.total_out > limit) fail("the PNG image holds more data than its size allows");
    }
  }

 private:
  z_stream stream_{};
  std::vector<Bytef> scratch_ = std::vector<Bytef>(size_t{1} << 16);
};

// Notes the orientation, and returns whether the image names a transparent colour.
bool read_png_chunks(std::string_view bytes, uint64_t data_limit, ImageDetails& details) {
  // Deflate packs at most 1032 to 1, so a smaller file cannot exhaust memory.
  const bool may_explode = bytes.size() > kMaxUnpackedImageBytes / 1032;
  InflatedSize inflated;
  bool transparent = false;
  for (size_t at = 8;;) {
    const size_t size = header_number(bytes, at, 4, true);
    const uint32_t checksum = header_number(bytes, at + 8 + size, 4, true);
    const std::string_view chunk = bytes.substr(at + 4, size + 4);
    if (chunk.starts_with("IEND")) return transparent;
    const bool essential = (chunk.front() & 0x20) == 0;
    if (essential && crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()) != checksum) {
      fail("the PNG image is damaged: a checksum is wrong");
    }
    transparent |= chunk.starts_with("tRNS");
    if (chunk.starts_with("eXIf")) note_exif_block(chunk.substr(4), details);
    if (may_explode && chunk.starts_with("IDAT")) inflated.add(chunk.substr(4), data_limit);
    at += size + 12;
  }
}

}  // namespace

Image decode_png(std::string_view bytes, ImageDetails& details) {
  const int64_t width = header_number(bytes, 16, 4, true);
  const int64_t height = header_number(bytes, 20, 4, true);
  const ElementType type = header_number(bytes, 24, 1, true) == 16 ? ElementType::kUint16 : ElementType::kUint8;
  const uint32_t colour_type = header_number(bytes, 25, 1, true);
  const int colours = (colour_type & 2) != 0 ? 3 : 1;
  const bool alpha = (colour_type & 4) != 0;
  check_unpacked_size(width, height, colours + (alpha ? 1 : 0), type);
  // Each row of each interlace pass starts with a filter byte.
  const int64_t data_limit = (width * (colours + (alpha ? 1 : 0)) * bits_of(type) / 8 + 8) * height + 65536;
  const int channels = colours + (read_png_chunks(bytes, data_limit, details) || alpha ? 1 : 0);
  check_unpacked_size(width, height, channels, type);
  return load_with_stb(bytes, channels, type);
}

}  // namespace shapescope::codec
