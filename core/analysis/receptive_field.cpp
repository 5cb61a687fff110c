#include "core/analysis/receptive_field.h"

#include <cmath>
#include <set>

#include "core/analysis/axis_index.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

ReceptiveField field_after(const Inference& inference, const Link& link, ReceptiveField field) {
  if (link.kind == LinkKind::kWindow || link.kind == LinkKind::kSpread) {
    const WindowSpan& window = inference.window_of(link);
    const auto reach = static_cast<double>(window.reach());
    const auto stride = static_cast<double>(window.stride);
    const auto before = static_cast<double>(window.pad_before);
    const bool spreads = link.kind == LinkKind::kSpread;
    field.size += ((spreads ? std::ceil(reach / stride) : reach) - 1) * field.stride;
    field.start += (spreads ? std::ceil((before - reach + 1) / stride) : -before) * field.stride;
    field.stride *= spreads ? 1 / stride : stride;
  } else if (link.kind == LinkKind::kScaled) {
    const int64_t made = typical_value(inference.size(link.to)).value_or(0);
    if (made > 0)
      field.stride *=
          static_cast<double>(typical_value(inference.size(link.from)).value_or(made)) / static_cast<double>(made);
  }
  field.whole = field.whole || link.kind == LinkKind::kReduced;
  return field;
}

void unite(ReceptiveField& field, const ReceptiveField& other) {
  if (field.input.value == kNoValue) field = other;
  if (field.input != other.input) return;
  const double end = std::max(field.start + field.size, other.start + other.size);
  if (field.whole && !other.whole) field.stride = other.stride;
  field.start = std::min(field.start, other.start);
  field.size = end - field.start;
  field.whole = field.whole || other.whole;
}

}  // namespace

ReceptiveFields::ReceptiveFields(const Inference& inference) {
  const AxisIndex index(inference);
  std::vector<ReceptiveField> by_axis(index.size());
  for (const ValueId input : inference.model->main().inputs) {
    for (AxisRef axis{input, 0}; index.has(axis); ++axis.axis) by_axis[index[axis]].input = axis;
  }
  std::set<AxisRef> slid_over;
  for (const Link& link : inference.record.links) {
    if (!index.has(link) || link.kind == LinkKind::kRegrouped || link.kind == LinkKind::kSizeOnly) continue;
    const ReceptiveField& source = by_axis[index[link.from]];
    if (source.input.value == kNoValue) continue;
    if (link.window >= 0 && inference.window_of(link).kernel > 1) slid_over.insert(source.input);
    unite(by_axis[index[link.to]], field_after(inference, link, source));
  }
  for (ValueId value = 0; value < std::ssize(inference.tensors); ++value) {
    first_.push_back(fields_.size());
    for (AxisRef axis{value, 0}; index.has(axis); ++axis.axis) {
      if (!slid_over.contains(by_axis[index[axis]].input)) continue;
      fields_.emplace_back(by_axis[index[axis]]).axis = axis.axis;
    }
  }
  first_.push_back(fields_.size());
}

std::vector<ReceptiveField> ReceptiveFields::of(ValueId value) const {
  return {fields_.begin() + first_[value], fields_.begin() + first_[value + 1]};
}

std::string receptive_text(const Inference&, std::span<const ReceptiveField> fields) {
  if (fields.empty()) return "";
  if (std::ranges::all_of(fields, &ReceptiveField::whole)) return "whole input";
  std::vector<std::string> sizes;
  std::vector<std::string> strides;
  for (const ReceptiveField& field : fields) {
    sizes.push_back(field.whole ? "all" : fmt::format("{:g}", field.size));
    strides.push_back(fmt::format("{:g}", field.stride));
  }
  return fmt::format("{}, stride {}", join(sizes, "×"), join(strides, "×"));
}

}  // namespace shapescope
