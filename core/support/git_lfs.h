#pragma once

#include <string_view>

#include "core/support/text.h"

namespace shapescope {

// How much of a file is_lfs_pointer looks at.
inline constexpr size_t kLfsPointerHead = 64;

// Whether this is the note that Git LFS leaves in place of a file. A byte-order mark may come first.
inline bool is_lfs_pointer(std::string_view bytes) {
  return mentions(bytes.substr(0, kLfsPointerHead), "version https://git-lfs");
}

}  // namespace shapescope
