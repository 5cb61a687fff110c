#pragma once

#include <string>
#include <vector>

namespace shapescope::web {

// A page sees only the files that it is given, so a model comes together with its weights, or in its folder. This finds
// what was meant to be opened among them. If nothing stands out, it returns what was given.
std::vector<std::string> meant_among(const std::vector<std::string>& paths);

}  // namespace shapescope::web
