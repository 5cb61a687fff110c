#include "core/formats/utf16.h"

#include <cstdint>

#include "core/support/error.h"
#include "core/support/os/paging.h"
#include "core/support/text.h"
#include "core/support/utf8.h"

namespace shapescope {
namespace {

constexpr size_t kMaxUtf16Bytes = size_t{64} << 20;
constexpr uint32_t kByteOrderMark = 0xFEFF;

struct Utf16Units {
  std::string_view bytes;
  bool big_endian;

  size_t size() const { return bytes.size() / 2; }
  // 0 past the end.
  uint32_t operator[](size_t i) const {
    if (i >= size()) return 0;
    const uint32_t first = static_cast<uint8_t>(bytes[2 * i]);
    const uint32_t second = static_cast<uint8_t>(bytes[2 * i + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  }
};

bool starts_as_text(const Utf16Units& units) {
  constexpr size_t kUnitsTried = 8;
  if (units[0] == kByteOrderMark) return true;
  for (size_t i = 0; i < kUnitsTried; ++i) {
    if (units[i] < '\t' || units[i] > '~') return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> text_from_utf16(std::string_view bytes) {
  const Utf16Units units{bytes, bytes.starts_with('\xFE') || bytes.starts_with('\0')};
  if (!starts_as_text(units)) return std::nullopt;
  if (bytes.size() > kMaxUtf16Bytes)
    fail("it is UTF-16 text past the limit of {}; save it as UTF-8", short_bytes(kMaxUtf16Bytes));
  page_in(bytes);
  std::string text;
  for (size_t i = units[0] == kByteOrderMark ? 1 : 0; i < units.size(); ++i) {
    uint32_t code = units[i];
    const bool starts_pair = (code & 0xFC00) == 0xD800 && (units[i + 1] & 0xFC00) == 0xDC00;
    if (starts_pair) code = 0x10000 + ((code & 0x3FF) << 10 | (units[++i] & 0x3FF));
    text += to_utf8(code);
  }
  return text;
}

}  // namespace shapescope
