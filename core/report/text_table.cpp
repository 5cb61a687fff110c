#include "core/report/text_table.h"

#include <algorithm>
#include <ostream>

#include "core/support/text.h"
#include "core/support/utf8.h"

namespace shapescope::report {
namespace {

// A longer cell pushes its own row along rather than widening the column for all.
constexpr size_t kWidestColumn = 56;

std::string csv_cell(std::string_view cell) {
  std::string text = printable(cell);
  // Spreadsheets run a cell that begins with one of these.
  if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void write_aligned(std::ostream& out, const std::vector<TextRow>& rows, size_t indent) {
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = display_width(printable(row[i]));
      widths[i] = std::max(widths[i], std::min(width, kWidestColumn));
    }
  }
  for (const TextRow& row : rows) {
    std::string line(indent, ' ');
    for (size_t i = 0, start = indent; i < row.size(); start += widths[i] + (widths[i] > 0 ? 2 : 0), ++i) {
      if (row[i].empty()) continue;
      const size_t used = display_width(line);
      line.append(std::max(start, used + (used > indent ? 2 : 0)) - used, ' ').append(printable(row[i]));
    }
    out << line << '\n';
  }
}

void write_csv(std::ostream& out, const std::vector<TextRow>& rows) {
  for (TextRow row : rows) {
    std::ranges::transform(row, row.begin(), csv_cell);
    out << join(row, ",") << '\n';
  }
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]|~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return escaped;
}

void write_markdown(std::ostream& out, const std::vector<TextRow>& rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    TextRow row = rows[i];
    std::ranges::transform(row, row.begin(), markdown_text);
    out << "| " << join(row, " | ") << " |\n";
    if (i == 0) out << "| " << join(TextRow(row.size(), "---"), " | ") << " |\n";
  }
}

}  // namespace shapescope::report
