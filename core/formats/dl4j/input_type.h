#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/graph/model.h"

namespace shapescope::dl4j {

enum class InputKind : uint8_t { kUnknown, kFeedForward, kRecurrent, kImage, kFlatImage, kVolume };

struct InputKindNames {
  InputKind kind;
  std::string_view name;        // for --input-type: "cnnflat"
  std::string_view label;       // "CNNFlat"
  std::string_view size_names;  // "height, width, depth"
  std::string_view example;     // "28, 28, 1"
};

std::span<const InputKindNames> input_kinds();
std::string_view label_of(InputKind kind);
// Of an array that has nothing but its rank to go by.
InputKind kind_of_rank(size_t rank);
// The axes that are neither batch nor channels, as a flat image remembers them too: "", "T", "HW" or "DHW".
std::string_view extent_letters(InputKind kind);
// The array's axes: "NC", "NTC", "NCHW".
std::string axis_letters(InputKind kind, bool channels_last);

// What DL4J takes an array to be. Sizes are kept only for a network's inputs and for flat images; 0 is an open size.
struct InputType {
  InputKind kind = InputKind::kUnknown;
  bool channels_last = false;
  int64_t channels = 0;
  Integers extents;           // one for each of extent_letters(), or none
  bool holds_tokens = false;  // a matrix with one index for each time step

  int64_t extent(size_t index) const { return index < extents.size() ? extents[index] : 0; }
  int64_t channel_axis() const { return channels_last ? -1 : 1; }
  int64_t first_extent_axis() const { return channels_last ? 1 : 2; }
  // As axis_letters() spells them.
  std::string axes() const { return holds_tokens ? "NT" : axis_letters(kind, channels_last); }
  // The array's sizes, in the order of axes().
  Integers sizes() const;
};

// "cnnflat:28,28,1" or "CNNFlat(28, 28, 1)"; a name in place of a number leaves the size open. Throws Error.
InputType parse_input_type(std::string_view text);
// "CNNFlat(28, 28, 1)", "CNN(H, W, 3)".
std::string full_text(const InputType& type);
// Without the sizes that the shape shows anyway: "CNN", "RNN, NWC".
std::string short_text(const InputType& type);

}  // namespace shapescope::dl4j
