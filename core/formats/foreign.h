#pragma once

#include <string>
#include <string_view>

// Names files that people take for a model that we read, and says how to get one. All of these throw Error.
namespace shapescope {

// These return if the file or folder is none of the known kinds.
void refuse_foreign_file(std::string_view bytes);
void refuse_foreign_folder(const std::string& path);
// By the name of a file in a zip archive.
void refuse_foreign_member(const std::string& member);

// For a file that no reader recognises.
[[noreturn]] void refuse_unknown_file(std::string_view bytes);

}  // namespace shapescope
