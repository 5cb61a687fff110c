#pragma once

#include <span>
#include <string_view>

namespace shapescope {

// A file compiled into the program by shapescope_embed() in assets/embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

// "text" and "bold": Inter Regular and SemiBold.
std::span<const EmbeddedFile> embedded_fonts();

// Throws Error if there is no such file.
std::string_view find_embedded(std::span<const EmbeddedFile> files, std::string_view name);

}  // namespace shapescope
