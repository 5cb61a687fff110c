#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include <cstring>
#include <memory>

#include "core/image/codecs.h"
#include "core/support/error.h"

namespace shapescope::codec {

// An animation gives its first frame.
Image decode_webp(std::string_view bytes, ImageDetails& details) {
  const WebPData data{.bytes = reinterpret_cast<const uint8_t*>(bytes.data()), .size = bytes.size()};
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK) fail("the WebP image's header is damaged");
  check_unpacked_size(features.width, features.height, 4, ElementType::kUint8);
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(WebPAnimDecoderNew(&data, nullptr),
                                                                                   WebPAnimDecoderDelete);
  uint8_t* rgba = nullptr;
  int time = 0;
  if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) == 0) {
    fail("the WebP image is cut short or damaged");
  }
  const size_t channels = features.has_alpha != 0 ? 4 : 3;
  Image image(features.width, features.height, static_cast<int64_t>(channels), ElementType::kUint8);
  for (size_t i = 0; i < image.byte_count() / channels; ++i) {
    std::memcpy(image.data() + i * channels, rgba + i * 4, channels);
  }
  WebPChunkIterator exif{};
  if (WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(decoder.get()), "EXIF", 1, &exif) != 0) {
    note_exif_block({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size}, details);
  }
  return image;
}

// Without loss, even of the colours under transparent pixels.
std::string encode_webp(const Image& image) {
  if (image.width() > WEBP_MAX_DIMENSION || image.height() > WEBP_MAX_DIMENSION) {
    fail("WebP holds at most {} pixels a side", WEBP_MAX_DIMENSION);
  }
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0) fail("libwebp has the wrong version");
  const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> release(&picture, WebPPictureFree);
  WebPConfigLosslessPreset(&config, 2);
  config.exact = 1;
  std::string bytes;
  picture.use_argb = 1;
  picture.width = image.width();
  picture.height = image.height();
  picture.custom_ptr = &bytes;
  picture.writer = [](const uint8_t* data, size_t size, const WebPPicture* from) {
    static_cast<std::string*>(from->custom_ptr)->append(reinterpret_cast<const char*>(data), size);
    return 1;
  };
  const auto take = image.channels() == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (take(&picture, image.row<uint8_t>(0), static_cast<int>(image.row_bytes())) == 0 ||
      WebPEncode(&config, &picture) == 0) {
    fail("libwebp could not encode the image");
  }
  return bytes;
}

}  // namespace shapescope::codec
