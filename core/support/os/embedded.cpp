#include "core/support/os/embedded.h"

#include "core/support/error.h"

namespace shapescope {

std::string_view find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.bytes;
  }
  fail("no built-in file is called '{}'", name);
}

}  // namespace shapescope
