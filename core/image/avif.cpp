#include <avif/avif.h>

#include <array>
#include <memory>
#include <thread>
#include <vector>

#include "core/image/codecs.h"
#include "core/image/pixels.h"
#include "core/support/error.h"
#include "core/support/os/process.h"
#include "core/support/text.h"

namespace shapescope::codec {
namespace {

#ifdef SHAPESCOPE_AVIF_SONAME
// A system's libavif brings over twenty libraries with it. Linked, they would add 4 ms to every start.
template <typename Function>
Function* avif_function(const char* name) {
  void* function = load_function(SHAPESCOPE_AVIF_SONAME, name);
  if (function == nullptr) fail("reading AVIF needs {}, which is not installed", SHAPESCOPE_AVIF_SONAME);
  return reinterpret_cast<Function*>(function);
}

#define SHAPESCOPE_AVIF(name) avif_function<decltype(name)>(#name)
#else
#define SHAPESCOPE_AVIF(name) (&(name))
#endif

// AVIF states quarter turns anticlockwise and then a mirroring. Those count, and its EXIF block does not.
int avif_orientation(const avifImage& image) {
  // By quarter turns, for no mirroring, top and bottom exchanged, and left and right exchanged.
  static constexpr std::array<std::array<int, 3>, 4> kOrientations{{{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}}};
  const size_t turns = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle % 4 : 0;
  const auto& [axis] = image.imir;  // libavif 1.0 renamed the field
  const size_t mirroring = (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0 ? 1 + axis % 2 : 0;
  return kOrientations[turns][mirroring];
}

using AvifPlanes = std::array<std::vector<uint8_t>, 4>;

// Current releases of libavif drop the low bits before they convert to 8-bit RGB, so Pillow and OpenCV see these
// values. The result points into `planes`.
avifImage narrowed_to_8_bits(avifImage frame, AvifPlanes& planes) {
  const auto narrow = [&](uint8_t*& plane, uint32_t& row_bytes, bool chroma, std::vector<uint8_t>& narrowed) {
    if (plane == nullptr) return;
    const bool half_width = chroma && frame.yuvFormat != AVIF_PIXEL_FORMAT_YUV444;
    const bool half_height = half_width && frame.yuvFormat != AVIF_PIXEL_FORMAT_YUV422;
    const size_t width = half_width ? (frame.width + 1) / 2 : frame.width;
    const size_t height = half_height ? (frame.height + 1) / 2 : frame.height;
    narrowed.resize(width * height);
    for (size_t y = 0; y < height; ++y) {
      const auto* row = reinterpret_cast<const uint16_t*>(plane + y * row_bytes);
      for (size_t x = 0; x < width; ++x) narrowed[y * width + x] = static_cast<uint8_t>(row[x] >> (frame.depth - 8));
    }
    plane = narrowed.data();
    row_bytes = static_cast<uint32_t>(width);
  };
  for (size_t i = 0; i < 3; ++i) narrow(frame.yuvPlanes[i], frame.yuvRowBytes[i], i > 0, planes[i]);
  narrow(frame.alphaPlane, frame.alphaRowBytes, false, planes[3]);
  frame.depth = 8;
  return frame;
}

}  // namespace

// An animation gives its first frame.
Image decode_avif(std::string_view bytes, ImageDetails& details) {
  const auto destroy = SHAPESCOPE_AVIF(avifDecoderDestroy);
  const std::unique_ptr<avifDecoder, decltype(&avifDecoderDestroy)> decoder(SHAPESCOPE_AVIF(avifDecoderCreate)(),
                                                                            destroy);
  const auto require = [&](avifResult result) {
    if (result == AVIF_RESULT_OK) return;
    const char* reason =
        decoder->diag.error[0] != 0 ? decoder->diag.error : SHAPESCOPE_AVIF(avifResultToString)(result);
    fail("the AVIF image is cut short, damaged or unsupported: {}", printable(reason));
  };
  decoder->maxThreads = static_cast<int>(std::thread::hardware_concurrency());
  // Older encoders left out boxes that the strict checks want.
  decoder->strictFlags = AVIF_STRICT_DISABLED;
  decoder->ignoreXMP = AVIF_TRUE;
  require(SHAPESCOPE_AVIF(avifDecoderSetIOMemory)(decoder.get(), reinterpret_cast<const uint8_t*>(bytes.data()),
                                                  bytes.size()));
  require(SHAPESCOPE_AVIF(avifDecoderParse)(decoder.get()));
  check_unpacked_size(decoder->image->width, decoder->image->height, 4, ElementType::kUint8);
  require(SHAPESCOPE_AVIF(avifDecoderNextImage)(decoder.get()));

  const uint32_t depth = decoder->image->depth;
  AvifPlanes planes;
  const avifImage frame = depth > 8 ? narrowed_to_8_bits(*decoder->image, planes) : *decoder->image;
  check_unpacked_size(frame.width, frame.height, 4, ElementType::kUint8);
  const bool alpha = frame.alphaPlane != nullptr;
  Image image(frame.width, frame.height, alpha ? 4 : 3, ElementType::kUint8);
  avifRGBImage rgb{};
  SHAPESCOPE_AVIF(avifRGBImageSetDefaults)(&rgb, &frame);
  rgb.format = alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  rgb.pixels = image.row<uint8_t>(0);
  rgb.rowBytes = static_cast<uint32_t>(image.row_bytes());
  require(SHAPESCOPE_AVIF(avifImageYUVToRGB)(&frame, &rgb));
  if (depth > 8) details.note = fmt::format("its {}-bit values were read as uint8, as Pillow does", depth);
  note_exif_block({reinterpret_cast<const char*>(frame.exif.data), frame.exif.size}, details);
  if (details.orientation != avif_orientation(frame)) details.orientation_in_exif = false;
  details.orientation = avif_orientation(frame);
  if (frame.yuvFormat == AVIF_PIXEL_FORMAT_YUV400 && !alpha) return with_channels(image, std::array{0});
  return image;
}

#undef SHAPESCOPE_AVIF

}  // namespace shapescope::codec
