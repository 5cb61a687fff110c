#include "core/script/tokens.h"

#include <algorithm>

#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::script {
namespace {

constexpr std::string_view kLongSigns[] = {"**=", "//=", ">>=", "<<=", "...", "**", "//", ">>", "<<", "<=", ">=", "==",
                                           "!=",  "->",  ":=",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "@="};
// A byte-order mark, and the spaces that come with text copied from web pages.
constexpr std::string_view kWideSpaces[] = {"\xC2\xA0", "\xEF\xBB\xBF", "\xE2\x80\x8B", "\xE3\x80\x80"};
constexpr int kTabStop = 8;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }
bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' || is_digit(letter) ||
         static_cast<unsigned char>(letter) >= 0x80;
}

class Tokenizer {
 public:
  Tokenizer(std::string_view text, Span part, bool in_brackets)
      : text_(text.substr(0, part.end)), at_(part.begin), line_(part.line), in_brackets_(in_brackets) {}

  std::vector<Token> run() {
    if (!in_brackets_) start_line();
    while (skip_spaces(), at_ < text_.size()) read_token();
    close_brackets();
    if (!in_brackets_) end_line();
    for (; indents_.size() > 1; indents_.pop_back()) add(TokenKind::kDedent, at_, line_);
    add(TokenKind::kEnd, at_, line_);
    return std::move(tokens_);
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool looks_at(std::string_view word) const { return text_.substr(at_).starts_with(word); }
  bool at_line_end() const { return at_ == text_.size() || peek() == '\n' || peek() == '\r'; }

  void advance() {
    if (peek() == '\n' || (peek() == '\r' && peek(1) != '\n')) ++line_;
    at_ = std::min(at_ + 1, text_.size());
  }
  void skip_line_end() {
    if (looks_at("\r\n")) advance();
    advance();
  }
  void skip_to_line_end() {
    while (!at_line_end()) ++at_;
  }

  void add(TokenKind kind, size_t begin, int32_t line) {
    tokens_.push_back(
        {kind, {static_cast<uint32_t>(begin), static_cast<uint32_t>(at_), line}, text_.substr(begin, at_ - begin)});
  }
  void add_bad(std::string_view why, size_t begin, int32_t line) {
    add(TokenKind::kBad, begin, line);
    tokens_.back().text = why;
  }

  size_t wide_space() const {
    if (static_cast<unsigned char>(peek()) < 0x80) return 0;
    const auto found = ranges::find_if(kWideSpaces, [&](std::string_view space) { return looks_at(space); });
    return found == std::end(kWideSpaces) ? 0 : found->size();
  }

  // Returns their width.
  int skip_spaces() {
    for (int width = 0;;) {
      if (peek() == ' ' || peek() == '\f' || peek() == '\t') {
        width += peek() == '\t' ? kTabStop - width % kTabStop : 1;
        ++at_;
      } else if (const size_t bytes = wide_space()) {
        width += looks_at(kWideSpaces[0]) ? 1 : 0;
        at_ += bytes;
      } else {
        return width;
      }
    }
  }

  void start_line() {
    int width = skip_spaces();
    while (at_ < text_.size() && (at_line_end() || peek() == '#' || peek() == '%' || peek() == '!')) {
      // A notebook's command may be all that a block holds.
      if (peek() == '%' || peek() == '!') {
        indent_to(width);
        add(TokenKind::kName, at_, line_);
        tokens_.back().text = "pass";
        end_line();
      }
      skip_to_line_end();
      skip_line_end();
      width = skip_spaces();
    }
    if (at_ < text_.size()) indent_to(width);
  }

  void indent_to(int width) {
    if (indents_.empty()) indents_.push_back(width);
    if (width > indents_.back()) {
      indents_.push_back(width);
      add(TokenKind::kIndent, at_, line_);
    }
    for (; indents_.size() > 1 && width <= indents_[indents_.size() - 2]; indents_.pop_back())
      add(TokenKind::kDedent, at_, line_);
    if (indents_.size() == 1) indents_[0] = width;
    if (width != indents_.back()) add_bad("this line is not indented as any line above it is", at_, line_);
  }

  void end_line() {
    if (!tokens_.empty() && tokens_.back().kind != TokenKind::kNewline) add(TokenKind::kNewline, at_, line_);
  }

  void close_brackets() {
    if (open_.empty()) return;
    Token& first = tokens_[open_.front()];
    first.kind = TokenKind::kBad;
    first.text = "a bracket is opened here and never closed";
    open_.clear();
  }

  // Whether the next line cannot stand in brackets, so that one bracket too few spoils one statement only.
  bool statement_follows() {
    const size_t start = at_;
    skip_spaces();
    const bool follows = looks_at("def ") || looks_at("class ") || looks_at("return ") || looks_at("import ");
    at_ = start;
    return follows;
  }

  void read_line_end() {
    skip_line_end();
    if (in_brackets_ || (!open_.empty() && !statement_follows())) return;
    close_brackets();
    end_line();
    start_line();
  }

  void read_token() {
    const char first = peek();
    if (first == '#') return skip_to_line_end();
    if (at_line_end()) return read_line_end();
    if (first == '\\' && (peek(1) == '\n' || peek(1) == '\r')) {
      ++at_;
      return skip_line_end();
    }
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return read_number();
    if (looks_at("\xE2\x80")) {
      at_ = std::min(at_ + 3, text_.size());
      return add_bad("a typographic quote or dash stands where Python needs a plain one", at_ - 2, line_);
    }
    if (is_name_letter(first) || is_quote(first)) return read_word();
    read_sign();
  }

  void read_number() {
    const size_t begin = at_;
    const bool is_hex = looks_at("0x") || looks_at("0X");
    for (bool has_point = false;; ++at_) {
      const bool follows_e = at_ > begin && !is_hex && (text_[at_ - 1] == 'e' || text_[at_ - 1] == 'E');
      if (peek() == '.' && !has_point) {
        has_point = true;
      } else if (wide_space() > 0 || !(is_name_letter(peek()) || (follows_e && (peek() == '-' || peek() == '+')))) {
        break;
      }
    }
    add(TokenKind::kNumber, begin, line_);
  }

  void read_word() {
    const size_t begin = at_;
    const int32_t line = line_;
    while (is_name_letter(peek()) && wide_space() == 0) ++at_;
    const std::string_view word = text_.substr(begin, at_ - begin);
    if (!is_quote(peek()) || word.size() > 2 || word.find_first_not_of("rRbBuUfF") != std::string_view::npos)
      return add(TokenKind::kName, begin, line);
    if (skip_string(word.find_first_of("fF") != std::string_view::npos)) return add(TokenKind::kString, begin, line);
    add_bad("a string starts here and never ends", begin, line);
    open_.clear();
  }

  // The fields of an f-string may hold strings in the same quotes.
  bool skip_string(bool formatted) {
    const bool is_long = peek(1) == peek() && peek(2) == peek();
    const std::string_view quote = text_.substr(at_, is_long ? 3 : 1);
    at_ += quote.size();
    for (int braces = 0; at_ < text_.size() && (is_long || !at_line_end());) {
      if (braces > 0 && is_quote(peek())) {
        if (!skip_string(false)) return false;
      } else if (looks_at(quote)) {
        at_ += quote.size();
        return true;
      } else if (peek() == '\\' && peek(1) != '{' && peek(1) != '}') {
        ++at_;
        skip_line_end();
      } else if (braces == 0 && looks_at("{{")) {
        at_ += 2;
      } else {
        if (formatted && peek() == '{') ++braces;
        if (braces > 0 && peek() == '}') --braces;
        advance();
      }
    }
    return false;
  }

  void read_sign() {
    const size_t begin = at_;
    const char first = peek();
    const auto sign =
        ranges::find_if(kLongSigns, [&](std::string_view each) { return each[0] == first && looks_at(each); });
    at_ += sign == std::end(kLongSigns) ? 1 : sign->size();
    if (first == '(' || first == '[' || first == '{') open_.push_back(tokens_.size());
    if ((first == ')' || first == ']' || first == '}') && !open_.empty()) open_.pop_back();
    add(TokenKind::kSign, begin, line_);
  }

  std::string_view text_;
  size_t at_;
  int32_t line_;
  bool in_brackets_;
  std::vector<Token> tokens_;
  std::vector<int> indents_;
  std::vector<size_t> open_;  // the tokens of brackets
};

// The length of ">>> ", "... ", "In [3]: " or "   ...: " with the spaces before it; 0 if the line has none.
size_t prompt_length(std::string_view line) {
  const size_t start = std::min(line.find_first_not_of(" \t\xEF\xBB\xBF"), line.size());
  const std::string_view rest = line.substr(start);
  if (rest.starts_with("...:")) return start + 4;
  if (rest.starts_with(">>>") || rest.starts_with("...")) return start + 3;
  if (rest.starts_with("In [") && mentions(rest, "]:")) return start + rest.find("]:") + 2;
  return 0;
}

}  // namespace

std::string without_prompts(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto is_fence = [](std::string_view line) { return line.starts_with("```"); };
  const auto first = ranges::find_if(lines, [](std::string_view line) { return !trimmed(line).empty(); });
  const bool is_session = first != lines.end() && prompt_length(*first) > 0;
  const bool is_fenced = first != lines.end() && is_fence(*first);
  std::string code(text);
  bool in_fence = false;
  for (const std::string_view line : lines) {
    size_t blank = 0;
    if (is_session) blank = prompt_length(line) > 0 ? prompt_length(line) : line.size();
    if (is_fenced && (is_fence(line) || !in_fence)) blank = line.size();
    if (is_fence(line)) in_fence = !in_fence;
    code.replace(line.data() - text.data(), blank, blank, ' ');
  }
  return code;
}

std::vector<Token> tokenize(std::string_view text) {
  return Tokenizer(text, {.end = static_cast<uint32_t>(text.size()), .line = 1}, false).run();
}

std::vector<Token> tokenize_expression(std::string_view text, Span part) { return Tokenizer(text, part, true).run(); }

}  // namespace shapescope::script
