#include "core/formats/coreml/network_weights.h"

#include <algorithm>

#include "core/formats/coreml/weights.h"
#include "core/support/limits.h"
#include "core/tensor/quantization.h"

namespace shapescope::coreml {
namespace {

enum WeightsTag : Message::Tag { kFloats = 1, kHalves = 2, kQuantized = 30, kSignedBytes = 31, kQuantization = 40 };
enum QuantizationTag : Message::Tag { kBitCount = 1, kLinearSteps = 101, kPalette = 102 };

ElementType weight_type(Message weights) {
  const int64_t bits = weight_bits(weights);
  if (bits >= 16) return bits == 32 ? ElementType::kFloat32 : ElementType::kFloat16;
  if (weights.has(kSignedBytes)) return ElementType::kInt8;
  return parse_element_type(fmt::format("uint{}", bits)).value_or(ElementType::kUint8);
}

// No array for an empty list.
Array listed_floats(Message owner, Message::Tag tag) {
  const std::vector<double> numbers = owner.reals(tag);
  return numbers.empty() ? Array() : Array::of_reals(ElementType::kFloat32, {std::ssize(numbers)}, numbers);
}

}  // namespace

int64_t weight_bits(Message weights) {
  if (weights.has(kHalves)) return 16;
  if (weights.has(kSignedBytes)) return 8;
  return weights.has(kQuantized) ? std::clamp<int64_t>(weights.message(kQuantization).integer(kBitCount), 1, 8) : 32;
}

int64_t stored_weight_count(Message weights) {
  const size_t bytes = weights.message(kHalves).bulk().size() + weights.message(kQuantized).bulk().size() +
                       weights.message(kSignedBytes).bulk().size();
  return static_cast<int64_t>(bytes > 0 ? bytes * 8 / weight_bits(weights) : weights.real_count(kFloats));
}

Tensor tensor_of_weights(Message weights, const Integers& shape) {
  const ElementType type = weight_type(weights);
  if (!is_float(type) || !worth_folding(type, shape) || stored_weight_count(weights) > kMaxFoldedElements)
    return weight_tensor(type, shape);
  if (type == ElementType::kFloat16) return constant_tensor(type, shape, weights.message(kHalves).bulk());
  Scalars elements;
  for (const double number : weights.reals(kFloats)) elements.push_back(Scalar::real(number));
  return constant_tensor(type, shape, std::move(elements));
}

void locate_weights(ModelDraft& model, ValueId constant, Message weights, const Integers& shape, int64_t scaled_axis) {
  ModelBuilder& builder = model.builder;
  if (!model.file.source || builder.value(constant).constant->elements || stored_weight_count(weights) == 0) return;
  const ElementType type = weight_type(weights);
  if (type == ElementType::kFloat32)
    return builder.locate(constant, weight_in_list(model.file, weights, kFloats, type, shape));
  if (type == ElementType::kFloat16)
    return builder.locate(constant,
                          weight_in_bytes(model.file, weights.message(kHalves).bulk(), {.type = type, .sizes = shape}));

  const Message stated = weights.message(kQuantization);
  const auto bits = static_cast<int>(weight_bits(weights));
  WeightRef weight =
      weight_in_bytes(model.file, weights.message(type == ElementType::kInt8 ? kSignedBytes : kQuantized).bulk(),
                      {.type = type, .sizes = shape, .encoding = Encoding::kBigEndian, .bits = bits % 8});
  Quantization quantization{.scales = listed_floats(stated.message(kLinearSteps), 1),
                            .offsets = listed_floats(stated.message(kLinearSteps), 2),
                            .axis = scaled_axis,
                            .palette = listed_floats(stated.message(kPalette), 1)};
  if (!quantization.scales == !quantization.palette)
    weight.source = unreadable_bytes("quantized weights need either scales or a lookup table");
  builder.locate(constant, std::move(weight));
  builder.quantize(constant, std::move(quantization));
}

}  // namespace shapescope::coreml
