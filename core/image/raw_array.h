#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/image/image.h"

namespace shapescope::codec {

// Numbers as a file stores them: any common element type, byte order and order of axes.
struct RawArray {
  const char* data = nullptr;
  ElementType type = ElementType::kUnknown;
  bool big_endian = false;
  int64_t width = 0;
  int64_t height = 0;
  int64_t channels = 1;
  bool channels_first = false;
  bool fortran_order = false;
};

// Types that an Image cannot hold become the nearest that it can, and `note` says which.
Image to_image(const RawArray& array, std::string& note);

}  // namespace shapescope::codec
