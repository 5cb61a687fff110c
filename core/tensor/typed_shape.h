#pragma once

#include <string>
#include <string_view>
#include <vector>

// Shapes as people type them, and as frameworks print them.
namespace shapescope {

// The text of each size in "1,3,H,W", "batchx3x224x224", "torch.Size([1, 3])", "[  1 224]", "['batch', 3]" and the
// like. A size that is left out is an empty text; a scalar has none.
std::vector<std::string> split_typed_shape(std::string_view text);

// Whether it is some framework's word for a size that is not fixed: "None", "null", "-1", "?".
bool means_open_size(std::string_view text);

}  // namespace shapescope
