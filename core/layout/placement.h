#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/layout/layout.h"

namespace shapescope {

// Holds before and after padding.
inline constexpr int64_t kMostLayoutElements = int64_t{1} << 40;
inline constexpr size_t kMostLayoutAxes = 64;

// Reads "1,3,224,224", "1x3x224x224" or "[1, 3, 224, 224]". `what` names the list in an Error.
std::vector<int64_t> parse_coordinates(std::string_view text, std::string_view what);

// Where each element of one tensor lies under a layout. It allocates nothing that grows with the tensor.
class Placement {
 public:
  // An axis part with this tensor's numbers. The offset is the sum of each digit's coordinate times its stride.
  struct Digit {
    AxisPart part;
    int64_t size = 1;
    int64_t stride = 1;
  };

  // `shape` is in the order of the plain layout `from`. Throws Error if the layouts, the shape and the type do not
  // fit each other, or past kMostLayoutElements.
  Placement(std::vector<int64_t> shape, const Layout& from, const Layout& to, ElementType type);

  const Layout& from() const { return *from_; }
  const Layout& to() const { return *to_; }
  ElementType type() const { return type_; }

  const std::vector<int64_t>& logical_shape() const { return logical_shape_; }
  const std::vector<std::string>& logical_names() const { return logical_names_; }
  int64_t logical_elements() const { return logical_elements_; }

  const std::vector<StoredAxis>& stored_axes() const { return stored_axes_; }
  const std::vector<int64_t>& stored_shape() const { return stored_shape_; }
  // Slowest first.
  const std::vector<Digit>& digits() const { return digits_; }
  int64_t elements() const { return elements_; }
  int64_t padding_elements() const { return elements_ - logical_elements_; }
  double padding_share() const { return static_cast<double>(padding_elements()) / static_cast<double>(elements_); }
  int64_t element_bytes() const { return bits_of(type_) / 8; }
  int64_t bytes() const { return elements_ * element_bytes(); }

  // In elements. Throws Error for an index outside the logical shape.
  int64_t offset_of(std::span<const int64_t> element) const;

  // These take an offset below elements().
  std::vector<int64_t> stored_index_at(int64_t offset) const;
  // The logical index of what lies there; nothing for padding.
  std::optional<std::vector<int64_t>> element_at(int64_t offset) const;
  // One coordinate of that index, without allocating.
  std::optional<int64_t> coordinate_at(int64_t offset, size_t axis) const;
  // The logical index that the offset's digits spell, which for padding is no element's. It has one more coordinate,
  // for the row axis that a vector lacks.
  std::vector<int64_t> spelled_index_at(int64_t offset) const;

 private:
  // Writes spelled_index_at() over zeros, and returns whether an element lies there.
  bool spell(int64_t offset, std::span<int64_t> index) const;

  const Layout* from_;
  const Layout* to_;
  ElementType type_;
  std::vector<int64_t> logical_shape_;
  std::vector<std::string> logical_names_;
  int64_t logical_elements_ = 1;
  std::vector<StoredAxis> stored_axes_;
  std::vector<int64_t> stored_shape_;
  std::vector<Digit> digits_;
  int64_t elements_ = 1;
};

}  // namespace shapescope
