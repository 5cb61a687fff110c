#include "core/resize/orientation.h"

namespace shapescope::resize {

bool stays_as_stored(Orientation rule, const ImageDetails& file) {
  if (file.stored_upright()) return false;
  switch (rule) {
    case Orientation::kApplied:
      return false;
    case Orientation::kAppliedToTiff:
      return file.format != ImageFormat::kTiff;
    case Orientation::kAppliedFromExif:
      return !file.orientation_in_exif;
    case Orientation::kIgnored:
      break;
  }
  return true;
}

}  // namespace shapescope::resize
