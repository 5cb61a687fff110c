#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/image/codecs.h"
#include "core/image/pixels.h"
#include "core/image/raw_array.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::codec {
namespace {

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

void read_npy_type(std::string_view header, RawArray& array) {
  std::string_view code = npy_field(header, "descr");
  if (!code.starts_with('\'') && !code.starts_with('"')) fail("the array holds records, not numbers");
  code = code.substr(1, std::min<size_t>(code.find(code.front(), 1) - 1, 16));
  array.big_endian = code.starts_with('>');
  const std::string_view kind = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
  const auto* row = std::ranges::find(kNpyTypes, kind, &std::pair<std::string_view, ElementType>::first);
  if (row == kNpyTypes.end()) fail("the array's type is '{}'; an image needs integers or floats", printable(code));
  array.type = row->second;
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

ChannelOrder choose_channel_order(const std::vector<int64_t>& shape, const ImageReadOptions& options) {
  const auto sizes = std::span(shape).last(3);
  if ((sizes.front() == options.channels) != (sizes.back() == options.channels)) {
    return sizes.front() == options.channels ? ChannelOrder::kFirst : ChannelOrder::kLast;
  }
  if (options.order) return *options.order;
  if (const std::optional<ChannelOrder> likely = likely_channel_order(shape)) return *likely;
  throw AmbiguousArray(
      fmt::format("its shape ({}) may be H,W,C ({}) or C,H,W ({})", fmt::join(shape, ", "),
                  meaning_of_shape(shape, ChannelOrder::kLast), meaning_of_shape(shape, ChannelOrder::kFirst)),
      shape);
}

void read_npy_axes(const std::vector<int64_t>& shape, const ImageReadOptions& options, RawArray& array,
                   ImageDetails& details) {
  if (shape.size() < 2 || shape.size() > 4) {
    fail("the array's shape is ({}); an image is shaped H,W or H,W,C or C,H,W, alone or in a batch of one",
         fmt::join(shape, ", "));
  }
  details.order.batch = shape.size() == 4;
  if (details.order.batch && shape[0] != 1) {
    fail("the array's shape is ({}), a batch of {} images; save one of them", fmt::join(shape, ", "), shape[0]);
  }
  details.channel_axis = shape.size() > 2;
  std::span<const int64_t> sides = shape;
  if (details.channel_axis) {
    const auto sizes = sides.last(3);
    // No order would mend these, so they are refused without a question.
    if (std::ranges::min(sizes) < 1) fail("the array's shape is ({}), so it has no pixels", fmt::join(shape, ", "));
    details.order.channels = choose_channel_order(shape, options);
    array.channels_first = details.order.channels == ChannelOrder::kFirst;
    array.channels = array.channels_first ? sizes.front() : sizes.back();
    sides = array.channels_first ? sizes.last(2) : sizes.first(2);
  }
  array.height = sides[0];
  array.width = sides[1];
}

// Empty for the everyday H,W,C, and where the order was known.
std::string npy_order_note(const std::vector<int64_t>& shape, const RawArray& array, const ImageReadOptions& options) {
  constexpr int64_t kMostColours = 4;
  const bool everyday = !array.channels_first && array.channels <= kMostColours && array.height > kMostColours;
  if (shape.size() == 2 || everyday || options.order || options.channels != 0) return "";
  return fmt::format("its shape ({}) was read as {}: {}", fmt::join(shape, ", "),
                     array.channels_first ? "C,H,W" : "H,W,C",
                     meaning_of_shape(shape, array.channels_first ? ChannelOrder::kFirst : ChannelOrder::kLast));
}

}  // namespace

Image decode_npy(std::string_view bytes, ImageDetails& details, const ImageReadOptions& options) {
  if (bytes.size() < 12) fail("the .npy file is cut short in its header");
  const size_t header_start = bytes[6] == 1 ? 10 : 12;
  size_t header_size = 0;
  for (size_t i = header_start; i-- > 8;) header_size = header_size << 8 | static_cast<uint8_t>(bytes[i]);
  if (header_size > bytes.size() - header_start) fail("the .npy file is cut short in its header");
  const std::string_view header = bytes.substr(header_start, header_size);
  const std::string_view data = bytes.substr(header_start + header_size);

  RawArray array{.fortran_order = npy_field(header, "fortran_order").starts_with("True")};
  array.data = data.data();
  read_npy_type(header, array);
  const std::vector<int64_t> shape = read_npy_shape(header);
  read_npy_axes(shape, options, array, details);
  check_image_size(array.width, array.height, array.channels, ElementType::kUint8);
  const auto needed =
      static_cast<size_t>(array.width * array.height * array.channels * std::max(bits_of(array.type) / 8, 1));
  if (data.size() < needed) fail("the .npy file is cut short: it has {} of {} bytes of data", data.size(), needed);
  Image image = to_image(array, details.note);
  if (const std::string note = npy_order_note(shape, array, options); !note.empty()) {
    details.note += (details.note.empty() ? "" : "; ") + note;
  }
  return image;
}

std::string encode_npy(const Image& image, bool channel_axis, ArrayOrder order) {
  const bool planes = order.channels == ChannelOrder::kFirst;
  std::vector<int> shape{image.height(), image.width()};
  if (channel_axis || image.channels() > 1) shape.insert(planes ? shape.begin() : shape.end(), image.channels());
  if (order.batch) shape.insert(shape.begin(), 1);
  const auto* row = std::ranges::find(kNpyTypes, image.type(), &std::pair<std::string_view, ElementType>::second);
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   image.type() == ElementType::kUint8 ? '|' : '<', row->first, fmt::join(shape, ", "));
  // The data starts at byte 128, and a newline ends the header.
  header.resize(117, ' ');
  std::string bytes = std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n';
  const auto append = [&](const Image& part) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.byte_count());
  };
  if (!planes) append(image);
  for (int c = 0; planes && c < image.channels(); ++c) append(with_channels(image, std::array{c}));
  return bytes;
}

}  // namespace shapescope::codec
