#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shapescope {

// Text that was saved as UTF-16, as PowerShell's `>` and Notepad's "Unicode" do, in UTF-8; nothing for other bytes.
// Without a byte-order mark it must start in ASCII. Throws Error if it is too large.
std::optional<std::string> text_from_utf16(std::string_view bytes);

}  // namespace shapescope
