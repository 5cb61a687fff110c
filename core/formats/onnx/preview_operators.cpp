// The operators of ai.onnx.preview and ai.onnx.preview.training.
#include "core/formats/onnx/operators.h"
#include "core/ops/derivation.h"

namespace shapescope::onnx {
namespace {

void copy_operand(Derivation& why, size_t index, size_t operand) {
  why.set_type(index, why.input(operand).type);
  if (why.input(operand).shape) why.output(index).keep_all(operand);
}

// After the rate and the step come the tensors, their gradients and their states. All but the gradients come out again.
Operation read_optimizer(Node& node) {
  return OwnRule{node.function(), Family::kOther, [lists = node.op() == "Adam" ? 4U : 3U](Derivation& why) {
                   const size_t count = (std::max<size_t>(why.input_count(), 2) - 2) / lists;
                   for (size_t index = 0; index < why.output_count(); ++index)
                     copy_operand(why, index, 2 + index + (index < count ? 0 : count));
                 }};
}

Operation read_gradient(Node& node) {
  return OwnRule{node.function(), Family::kOther, [](Derivation& why) {
                   for (size_t index = 0; index < why.output_count(); ++index) copy_operand(why, index, index);
                 }};
}

constexpr OperatorRow kPreviewOperators[] = {
    {"FlexAttention",
     [](Node& node) -> Operation {
       return signature(
           node, Family::kAttention,
           "[N, heads, T, E], [N, kv_heads, S, E], [N, kv_heads, S, V] -> [N, heads, T, V]; heads % kv_heads == 0", {},
           "N * heads * T * S * (E + V)");
     }},
};

constexpr OperatorRow kTrainingOperators[] = {{"Adagrad Adam Momentum", read_optimizer}, {"Gradient", read_gradient}};

}  // namespace

OperatorTable preview_operators() { return kPreviewOperators; }

OperatorTable training_operators() { return kTrainingOperators; }

}  // namespace shapescope::onnx
