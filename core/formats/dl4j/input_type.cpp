#include "core/formats/dl4j/input_type.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/graph/bindings.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

constexpr auto kInputKinds = std::to_array<InputKindNames>({
    {InputKind::kFeedForward, "ff", "FF", "size", "784"},
    {InputKind::kRecurrent, "rnn", "RNN", "size and, if they are fixed, steps", "64"},
    {InputKind::kImage, "cnn", "CNN", "height, width, channels", "28, 28, 1"},
    {InputKind::kFlatImage, "cnnflat", "CNNFlat", "height, width, depth", "28, 28, 1"},
    {InputKind::kVolume, "cnn3d", "CNN3D", "depth, height, width, channels", "16, 28, 28, 1"},
});

// A sequence lists its features before its steps; the other kinds end with their channels.
size_t place_of_channels(InputKind kind) { return kind == InputKind::kRecurrent ? 0 : extent_letters(kind).size(); }

int64_t stated_size(const DimSpec& size, InputKind kind) {
  if (!size.range && kind != InputKind::kFlatImage) return 0;
  const int64_t number = size.is_fixed() ? size.range->least : 0;
  if (number < 1 || number > std::numeric_limits<int32_t>::max()) {
    fail("a size of {} must be a whole number from 1 to 2147483647, not '{}'", label_of(kind), to_string(size));
  }
  return number;
}

}  // namespace

std::span<const InputKindNames> input_kinds() { return kInputKinds; }

std::string_view label_of(InputKind kind) {
  const auto found = ranges::find(kInputKinds, kind, &InputKindNames::kind);
  return found == kInputKinds.end() ? "" : found->label;
}

InputKind kind_of_rank(size_t rank) {
  constexpr std::array kFromRankTwo = {InputKind::kFeedForward, InputKind::kRecurrent, InputKind::kImage,
                                       InputKind::kVolume};
  return rank >= 2 && rank <= 5 ? kFromRankTwo[rank - 2] : InputKind::kUnknown;
}

std::string_view extent_letters(InputKind kind) {
  constexpr std::array<std::string_view, 6> kLetters = {"", "", "T", "HW", "HW", "DHW"};
  return kLetters[static_cast<size_t>(kind)];
}

std::string axis_letters(InputKind kind, bool channels_last) {
  const std::string extents(kind == InputKind::kFlatImage ? "" : extent_letters(kind));
  return channels_last ? "N" + extents + "C" : "NC" + extents;
}

Integers InputType::sizes() const {
  if (kind == InputKind::kFlatImage) return {0, (Dim(channels) * extent(0) * extent(1)).value()};
  Integers all = {0};
  for (size_t i = 0; i < extent_letters(kind).size(); ++i) all.push_back(extent(i));
  all.insert(channels_last ? all.end() : all.begin() + 1, channels);
  return all;
}

InputType parse_input_type(std::string_view text) {
  text = trimmed(text);
  const size_t name_end = std::min(text.find_first_of(":("), text.size());
  const std::string name = lower_case(trimmed(text.substr(0, name_end)));
  const auto names = ranges::find(kInputKinds, name, &InputKindNames::name);
  if (names == kInputKinds.end()) {
    fail("'{}' is no input type; the kinds are ff, rnn, cnn, cnnflat and cnn3d, as in cnnflat:28,28,1",
         printable(text));
  }
  std::string_view list = text.substr(std::min(name_end + 1, text.size()));
  if (list.ends_with(')')) list.remove_suffix(1);
  Integers sizes;
  for (const DimSpec& size : parse_shape_spec(list)) sizes.push_back(stated_size(size, names->kind));
  if (names->kind == InputKind::kRecurrent && sizes.size() == 1) sizes.push_back(0);
  if (sizes.size() != extent_letters(names->kind).size() + 1) {
    fail("{} takes its {}, but '{}' gives {}", names->label, names->size_names, printable(text),
         counted(std::ssize(sizes), "size"));
  }
  const auto channels = sizes.begin() + static_cast<ptrdiff_t>(place_of_channels(names->kind));
  InputType type{.kind = names->kind, .channels = *channels};
  sizes.erase(channels);
  type.extents = std::move(sizes);
  return type;
}

std::string full_text(const InputType& type) {
  if (type.kind == InputKind::kUnknown) return "";
  const auto shown = [](int64_t size, char letter) { return size > 0 ? std::to_string(size) : std::string(1, letter); };
  std::vector<std::string> sizes;
  for (const char letter : extent_letters(type.kind)) sizes.push_back(shown(type.extent(sizes.size()), letter));
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(place_of_channels(type.kind)),
               shown(type.channels, type.holds_tokens ? 'T' : 'C'));
  return fmt::format("{}({})", label_of(type.kind), join(sizes, ", "));
}

std::string short_text(const InputType& type) {
  if (type.kind == InputKind::kFlatImage) return full_text(type);
  std::string label(label_of(type.kind));
  if (!type.channels_last || extent_letters(type.kind).empty()) return label;
  return label + ", " + (type.kind == InputKind::kRecurrent ? "NWC" : axis_letters(type.kind, true));
}

}  // namespace shapescope::dl4j
