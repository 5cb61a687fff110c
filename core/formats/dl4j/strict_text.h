#pragma once

#include <string>
#include <string_view>

// Turns a configuration as people edit and paste it into what the parsers take. Line numbers stay the same.
namespace shapescope::dl4j {

// Without a byte-order mark, and without the code fence of a chat or a Markdown page.
std::string_view without_wrapping(std::string_view text);

// Gives every line end as LF, and turns no-break spaces in the indentation and after a key into spaces.
// Throws Error for a line that is indented with a tab, whose depth is ambiguous.
std::string strict_yaml(std::string_view text);

}  // namespace shapescope::dl4j
