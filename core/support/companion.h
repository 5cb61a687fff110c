#pragma once

#include <optional>
#include <string>

namespace shapescope {

// The path of a file that a model's own file names, such as its weights, or nothing if it must not be read.
// `relative` starts from the folder of `own_file` and must stay in it. A link may also lead into the folder that
// `own_file` itself links into, as in Hugging Face's cache, where every file is a link into blobs/.
// The file need not exist.
std::optional<std::string> companion_path(const std::string& own_file, const std::string& relative);

}  // namespace shapescope
