#include "core/layout/arithmetic.h"

#include <fmt/format.h>

#include "core/support/text.h"

namespace shapescope {
namespace {

// A sum of named coordinates times their strides, written both ways.
class StrideSum {
 public:
  void add(const std::string& name, int64_t coordinate, int64_t stride) {
    const std::string times = stride == 1 ? "" : fmt::format("×{}", stride);
    names_.push_back(name + times);
    numbers_.push_back(std::to_string(coordinate) + times);
    total_ += coordinate * stride;
  }
  IndexStep step(const std::string& name) const {
    return {name, join(names_, " + "), numbers_.size() > 1 ? join(numbers_, " + ") : "", std::to_string(total_)};
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> numbers_;
  int64_t total_ = 0;
};

// Adds the steps that cut logical coordinates into the stored axis's parts, and returns the name of its coordinate.
std::string add_axis_steps(const Placement& placement, size_t stored_axis, std::span<const Placement::Digit> digits,
                           std::span<const int64_t> element, std::vector<IndexStep>& steps) {
  StrideSum fused;
  int64_t stride = placement.stored_shape()[stored_axis];
  for (const Placement::Digit& digit : digits) {
    const AxisPart& part = digit.part;
    const bool present = part.axis < element.size();
    const int64_t position = present ? element[part.axis] : 0;
    if (part.cut == AxisPart::Cut::kBlock || part.cut == AxisPart::Cut::kWithinBlock) {
      const std::string cut = fmt::format(" {} {}", part.cut == AxisPart::Cut::kBlock ? "//" : "%", part.block);
      steps.push_back({lower_case(part.name), (present ? lower_case(placement.logical_names()[part.axis]) : "r") + cut,
                       std::to_string(position) + cut, std::to_string(part.coordinate_of(position))});
    }
    fused.add(lower_case(part.name), part.coordinate_of(position), stride /= digit.size);
  }
  if (digits.size() == 1) return lower_case(digits.front().part.name);
  steps.push_back(fused.step("tile"));
  return steps.back().name;
}

}  // namespace

std::string IndexStep::line() const {
  return fmt::format("{} = {} = {}{}", name, formula, worked.empty() ? "" : worked + " = ", value);
}

std::vector<IndexStep> index_arithmetic(const Placement& placement, std::span<const int64_t> element) {
  const int64_t offset = placement.offset_of(element);
  const std::vector<int64_t> index = placement.stored_index_at(offset);
  std::vector<IndexStep> steps;
  std::vector<std::string> names;
  StrideSum sum;
  std::span<const Placement::Digit> digits = placement.digits();
  for (size_t axis = 0; axis < index.size(); ++axis) {
    const size_t parts = placement.stored_axes()[axis].size();
    names.push_back(add_axis_steps(placement, axis, digits.first(parts), element, steps));
    sum.add(names.back(), index[axis], digits[parts - 1].stride);
    digits = digits.subspan(parts);
  }
  steps.push_back({"index", "(" + join(names, ", ") + ")", "", index_text(index)});
  steps.push_back(sum.step("offset"));
  const int64_t width = placement.element_bytes();
  steps.push_back(
      {"byte", fmt::format("offset×{}", width), fmt::format("{}×{}", offset, width), std::to_string(offset * width)});
  return steps;
}

std::string padding_reason(const Placement& placement, int64_t offset) {
  const std::vector<int64_t> index = placement.spelled_index_at(offset);
  if (index.back() != 0) return fmt::format("It would be row {}, but a vector has only one row.", index.back());
  for (size_t axis = 0; axis + 1 < index.size(); ++axis) {
    const std::string& name = placement.logical_names()[axis];
    const int64_t size = placement.logical_shape()[axis];
    if (index[axis] >= size) {
      return fmt::format("It would be {} = {}, but {} is only {}: the last block is filled up with zeros.",
                         lower_case(name), index[axis], name, size);
    }
  }
  return "It is off the diagonal: only places where co equals c0 hold a value.";
}

std::string index_text(std::span<const int64_t> index) { return fmt::format("({})", fmt::join(index, ", ")); }

std::string sizes_text(std::span<const int64_t> sizes) { return fmt::format("{}", fmt::join(sizes, "×")); }

std::string stored_axis_names(const Placement& placement) {
  std::vector<std::string> names;
  for (const StoredAxis& axis : placement.stored_axes()) names.push_back(name_of(axis));
  return join(names, ", ");
}

}  // namespace shapescope
