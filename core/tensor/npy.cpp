#include "core/tensor/npy.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

#include "core/support/error.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
// NumPy itself refuses a header of more than 10,000 bytes.
constexpr uint64_t kLongestNpyHeader = 16384;

constexpr auto kNpyTypes = std::to_array<std::pair<std::string_view, ElementType>>({
    {"b1", ElementType::kBool},
    {"i1", ElementType::kInt8},
    {"u1", ElementType::kUint8},
    {"i2", ElementType::kInt16},
    {"u2", ElementType::kUint16},
    {"i4", ElementType::kInt32},
    {"u4", ElementType::kUint32},
    {"i8", ElementType::kInt64},
    {"u8", ElementType::kUint64},
    {"f2", ElementType::kFloat16},
    {"f4", ElementType::kFloat32},
    {"f8", ElementType::kFloat64},
});

// The header is a Python dictionary. Returns what follows the key's colon.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail("the .npy header has no '{}'", key);
  return trimmed(header.substr(colon + 1));
}

void read_npy_type(std::string_view header, NpyHeader& array) {
  std::string_view code = npy_field(header, "descr");
  if (!code.starts_with('\'') && !code.starts_with('"')) fail("the array holds records, not numbers");
  code = code.substr(1, std::min<size_t>(code.find(code.front(), 1) - 1, 16));
  array.big_endian = code.starts_with('>');
  const std::string_view kind = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
  array.type_code = code;
  array.type = numpy_element_type(kind);
}

std::vector<int64_t> read_npy_shape(std::string_view header) {
  const std::string_view tuple = npy_field(header, "shape");
  const size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end > 1024) fail("the .npy header's shape is damaged");
  std::vector<int64_t> shape;
  for (const std::string_view piece : split(tuple.substr(1, end - 1), ',')) {
    if (trimmed(piece).empty()) continue;
    // Python 2 wrote "3L".
    const auto size = parse_integer(piece.substr(0, piece.find('L')));
    if (!size) fail("the .npy header's shape is damaged");
    shape.push_back(*size);
  }
  return shape;
}

ElementType type_in_numpy(ElementType type) {
  if (ranges::count(kNpyTypes, type, &std::pair<std::string_view, ElementType>::second) > 0) return type;
  if (is_float(type)) return ElementType::kFloat32;
  return is_unsigned(type) ? ElementType::kUint8 : ElementType::kInt8;
}

}  // namespace

ElementType numpy_element_type(std::string_view code) {
  const auto row = ranges::find(kNpyTypes, code, &std::pair<std::string_view, ElementType>::first);
  return row != kNpyTypes.end() ? row->second : ElementType::kUnknown;
}

bool is_npy(std::string_view bytes) { return bytes.starts_with(kNpyMagic); }

NpyHeader read_npy_header(std::string_view bytes) {
  if (!is_npy(bytes)) fail("it is no .npy file");
  if (bytes.size() < 12) fail("the .npy file is cut short in its header");
  const size_t start = bytes[6] == 1 ? 10 : 12;
  size_t size = 0;
  for (size_t i = start; i-- > 8;) size = size << 8 | static_cast<uint8_t>(bytes[i]);
  if (size > bytes.size() - start) fail("the .npy file is cut short in its header");
  const std::string_view text = bytes.substr(start, size);
  NpyHeader header{.fortran_order = npy_field(text, "fortran_order").starts_with("True"), .data_offset = start + size};
  read_npy_type(text, header);
  header.sizes = read_npy_shape(text);
  return header;
}

WeightRef locate_npy(const SharedBytes& file) {
  std::string first(std::min(file->size(), kLongestNpyHeader), '\0');
  file->read(0, first);
  NpyHeader header = read_npy_header(first);
  if (header.type == ElementType::kUnknown)
    fail("the array's type is '{}', which is no integer, float or bool", printable(header.type_code));
  const uint64_t needed = static_cast<uint64_t>(count_of(header.sizes)) * (bits_of(header.type) / 8);
  if (const uint64_t there = file->size() - header.data_offset; there < needed)
    fail("the .npy file is cut short: it has {} of {} bytes of data", there, needed);
  return {.source = file,
          .offset = header.data_offset,
          .type = header.type,
          .sizes = std::move(header.sizes),
          .encoding = header.big_endian ? Encoding::kBigEndian : Encoding::kLittleEndian,
          .column_major = header.fortran_order};
}

std::string npy_header(ElementType type, const Integers& sizes) {
  const auto row = ranges::find(kNpyTypes, type, &std::pair<std::string_view, ElementType>::second);
  assert(row != kNpyTypes.end());
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bits_of(type) == 8 ? '|' : '<',
                  row->first, fmt::join(sizes, ", "), sizes.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes, and a newline ends the header.
  constexpr size_t kBeforeText = 10;
  text.resize(std::max<size_t>((kBeforeText + text.size()) / 64 + 1, 2) * 64 - kBeforeText - 1, ' ');
  text += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
         static_cast<char>(text.size() >> 8) + text;
}

std::string npy_bytes(const Array& array) {
  const ElementType type = type_in_numpy(array.type());
  std::string bytes = npy_header(type, array.sizes());
  const size_t width = bits_of(type) / 8;
  if (width == array.element_bytes()) return bytes.append(array.bytes(), array.count() * width);
  for (int64_t i = 0; i < array.count(); ++i) {
    const int64_t bits =
        type == ElementType::kFloat16 ? float_to_half(array.elements<float>()[i]) : array.integer_at(i);
    bytes.append(reinterpret_cast<const char*>(&bits), width);
  }
  return bytes;
}

}  // namespace shapescope
