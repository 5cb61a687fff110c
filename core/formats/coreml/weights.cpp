#include "core/formats/coreml/weights.h"

#include <algorithm>
#include <cmath>

#include "core/support/error.h"

namespace shapescope::coreml {
namespace {

class ComputedBytes final : public ByteSource {
 public:
  ComputedBytes(ElementType type, Integers sizes, std::function<Array()> compute)
      : type_(type), sizes_(std::move(sizes)), compute_(std::move(compute)) {}

  uint64_t size() const override { return static_cast<uint64_t>(count_of(sizes_)) * bits_of(type_) / 8; }

  void read(uint64_t offset, std::span<char> into) const override {
    const Array array = compute_().cast(type_);
    if (array.sizes() != sizes_) fail("a weight of {} unpacks to {}", shape_from(sizes_), shape_from(array.sizes()));
    if (offset > size() || into.size() > size() - offset) fail("a weight is read past its end");
    std::copy_n(array.bytes() + offset, into.size(), into.data());
  }

 private:
  ElementType type_;
  Integers sizes_;
  std::function<Array()> compute_;
};

Array decoded_list(std::string_view owner, Message::Tag tag, ElementType type, const Integers& sizes) try {
  std::vector<double> reals;
  Integers integers;
  for (protobuf::FieldCursor field(owner); field.next(tag);)
    is_float(type) ? field.append_reals(reals) : field.append_integers(integers);
  if (std::ssize(reals) + std::ssize(integers) != count_of(sizes))
    fail("the file lists {} values for a weight of {}", reals.size() + integers.size(), shape_from(sizes));
  return is_float(type) ? Array::of_reals(type, sizes, reals) : Array::of_integers(type, sizes, integers);
} catch (const protozero::exception&) {
  fail("the Core ML model is damaged: the values of a weight are not valid protobuf");
}

}  // namespace

bool fills_bytes(const WeightRef& form, uint64_t bytes) {
  double bits = form.bits > 0 ? form.bits : bits_of(form.type);
  for (const int64_t size : form.sizes) bits *= static_cast<double>(size);
  return std::ceil(bits / 8) == static_cast<double>(bytes);
}

WeightRef weight_in_bytes(const ModelFile& file, std::string_view bytes, WeightRef form) {
  if (!fills_bytes(form, bytes.size())) {
    form.source = unreadable_bytes(fmt::format("the file has {} bytes for a weight of {} {}", bytes.size(),
                                               name_of(form.type), shape_from(form.sizes)));
    return form;
  }
  form.source = file.source;
  form.offset = bytes.empty() ? 0 : bytes.data() - file.bytes.data();
  return form;
}

WeightRef weight_in_list(const ModelFile& file, Message owner, Message::Tag tag, ElementType type,
                         const Integers& sizes) {
  // Floats that are packed in one piece, as every writer has them, can be read in place.
  if (const WeightRef form{.type = ElementType::kFloat32, .sizes = sizes};
      is_float(type) && fills_bytes(form, owner.message(tag).bulk().size()))
    return weight_in_bytes(file, owner.message(tag).bulk(), form);
  const size_t size = owner.bulk().size();
  const uint64_t offset = size == 0 ? 0 : owner.bulk().data() - file.bytes.data();
  return computed_weight(type, sizes, [=, source = file.source] {
    std::string bytes(size, '\0');
    source->read(offset, bytes);
    return decoded_list(bytes, tag, type, sizes);
  });
}

WeightRef computed_weight(ElementType type, const Integers& sizes, std::function<Array()> compute) {
  constexpr ElementType kOfCarrier[] = {ElementType::kFloat32, ElementType::kFloat64, ElementType::kInt64};
  const ElementType carried = is_computable(type) ? kOfCarrier[static_cast<size_t>(carrier_of(type))] : type;
  return {
      .source = std::make_shared<ComputedBytes>(carried, sizes, std::move(compute)), .type = carried, .sizes = sizes};
}

}  // namespace shapescope::coreml
