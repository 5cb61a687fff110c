#pragma once

#include <iosfwd>
#include <string>
#include <vector>

// Writes rows of text so that no cell can act as anything but text.
namespace shapescope::report {

using TextRow = std::vector<std::string>;

void write_aligned(std::ostream& out, const std::vector<TextRow>& rows, size_t indent = 0);
void write_csv(std::ostream& out, const std::vector<TextRow>& rows);
// The first row is the heading.
void write_markdown(std::ostream& out, const std::vector<TextRow>& rows);

std::string markdown_text(std::string_view text);

}  // namespace shapescope::report
