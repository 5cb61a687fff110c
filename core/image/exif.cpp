#include <libexif/exif-data.h>

#include <memory>

#include "core/image/codecs.h"

namespace shapescope::codec {

int exif_orientation(std::string_view block) {
  constexpr std::string_view kPrefix("Exif\0\0", 6);
  const std::string prefixed = std::string(block.starts_with(kPrefix) ? "" : kPrefix).append(block.substr(0, 0xfff0));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(prefixed.data()), prefixed.size()),
      exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  if (entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) return exif_get_short(entry->data, order);
  // Against the standard, but written by some phones.
  if (entry->format == EXIF_FORMAT_LONG && entry->size >= 4) return exif_get_slong(entry->data, order);
  return 1;
}

void note_exif_block(std::string_view block, ImageDetails& details) {
  details.orientation = exif_orientation(block);
  details.orientation_in_exif = !block.starts_with("Exif");
}

}  // namespace shapescope::codec
