#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/support/error.h"

// An array does not say which of its axes holds the channels.
namespace shapescope {

enum class ChannelOrder : uint8_t { kLast, kFirst };  // H,W,C and C,H,W

struct ArrayOrder {
  ChannelOrder channels = ChannelOrder::kLast;
  bool batch = false;  // an axis of size 1 comes before the others

  bool operator==(const ArrayOrder&) const = default;
};

// What the last three sizes mean in this order: "224×112 pixels with 3 channels".
std::string meaning_of_shape(std::span<const int64_t> sizes, ChannelOrder order);

// The order that the last three sizes leave little doubt about, if any.
std::optional<ChannelOrder> likely_channel_order(std::span<const int64_t> sizes);

// An array that the user has to be asked about.
class AmbiguousArray : public Error {
 public:
  AmbiguousArray(const std::string& message, std::vector<int64_t> shape) : Error(message), shape_(std::move(shape)) {}

  // With the batch axis, if there is one.
  const std::vector<int64_t>& shape() const { return shape_; }

 private:
  std::vector<int64_t> shape_;
};

}  // namespace shapescope
