// What ONNX Runtime's optimizer writes.
#include "core/formats/onnx/operators.h"
#include "core/ops/channel_blocks.h"
#include "core/ops/derivation.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"
#include "core/ops/matrices.h"
#include "core/ops/normalize.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/source.h"
#include "core/ops/special_products.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::onnx {
namespace {

void add_fused_activation(Node& node) {
  using enum Unary;
  constexpr std::pair<std::string_view, Unary> kFused[] = {{"Relu", kRelu},
                                                           {"Clip", kClip},
                                                           {"LeakyRelu", kLeakyRelu},
                                                           {"Sigmoid", kSigmoid},
                                                           {"HardSigmoid", kHardSigmoid},
                                                           {"HardSwish", kHardSwish},
                                                           {"Tanh", kTanh},
                                                           {"ScaledTanh", kScaledTanh},
                                                           {"Elu", kElu},
                                                           {"Softplus", kSoftplus},
                                                           {"Softsign", kSoftsign},
                                                           {"ThresholdedRelu", kThresholdedRelu},
                                                           {"ParametricSoftplus", kParametricSoftplus}};
  const std::string name = node.text("activation");
  if (name.empty()) return;
  const std::vector<double> numbers =
      node.has("activation_params") ? node.attribute("activation_params")->reals() : std::vector<double>();
  const auto known = ranges::find(kFused, name, &std::pair<std::string_view, Unary>::first);
  if (known == std::end(kFused)) node.mark_shape_only();
  node.then(Map{known == std::end(kFused) ? kind_named<Unary>(lower_case(name)) : known->second,
                numbers.empty() ? node.real("activation_alpha", 0) : numbers[0],
                numbers.size() < 2 ? node.real("activation_beta", 0) : numbers[1]});
}

Operation read_fused_conv(Node& node) {
  Convolution convolution = convolution_of(node);
  if (node.op().starts_with("Nhwc")) convolution.order = ImageOrder::kChannelsLast;
  if (node.op() == "NhwcConv") convolution.weights = Convolution::Weights::kOutKernelIn;
  node.use({0, 1, 2});
  if (node.has_input(3)) node.then(Elementwise{Binary::kAdd}, {3});
  add_fused_activation(node);
  return convolution;
}

Operation read_fused_matmul(Node& node) {
  if (node.flag("transBatchA")) node.prepare(0, TransposeBatch{});
  if (node.flag("transBatchB")) node.prepare(1, TransposeBatch{});
  if (node.op() != "FusedGemm" && node.real("alpha", 1) != 1) node.then(Map{Unary::kAffine, node.real("alpha", 1)});
  add_fused_activation(node);
  if (node.op() == "GemmFastGelu") node.then(Map{Unary::kGeluTanh});
  if (node.op() != "FusedGemm") return MatMul{node.flag("transA"), node.flag("transB")};
  return MatMul{node.flag("transA"), node.flag("transB"), true, node.real("alpha", 1), node.real("beta", 1)};
}

Operation read_biased(Node& node) {
  const std::string_view op = node.op();
  if (!node.has_input(1)) return Map{Unary::kGeluTanh};
  node.use({0, 1});
  op == "BiasAdd" ? node.then(Elementwise{Binary::kAdd}, {2})
                  : node.then(Map{op == "BiasGelu" ? Unary::kGelu : Unary::kGeluTanh});
  return Elementwise{Binary::kAdd};
}

// Inputs: two terms, the scale, the bias after (unless it is the simplified form), and a bias before.
// Outputs: the result, the mean, the reciprocal of the deviation, and the sum.
Operation read_skip_norm(Node& node) {
  const bool centers = node.op() == "SkipLayerNormalization";
  const Elementwise add{Binary::kAdd, Elementwise::Broadcast::kOntoFirst};
  ValueIds terms{node.input(0), node.input(1)};
  // The bias was taken from the dense layer that made the later term, and `diff` looks for it there.
  ValueId& later = terms[terms[1] > terms[0] ? 1 : 0];
  if (const ValueId bias = node.input(centers ? 4 : 3); bias != kNoValue) later = node.step(add, {later, bias});
  const ValueId sum = node.output(3) != kNoValue ? node.output(3) : node.inner_value();
  node.step(add, terms, {sum});
  node.use_values({sum, node.input(2), centers ? node.input(3) : kNoValue});
  for (const size_t statistic : {1, 2}) node.set_type(statistic, ElementType::kFloat32);
  if (!centers && node.output(1) != kNoValue) node.mark_shape_only();
  node.give(centers || node.output(1) != kNoValue ? ValueIds{node.output(0), node.output(1), node.output(2)}
                                                  : ValueIds{node.output(0), node.output(2)});
  return Normalize{.function = centers ? NormFunction::kLayer : NormFunction::kRms,
                   .axis = -1,
                   .epsilon = node.real("epsilon", 1e-12)};
}

Operation read_embedding_norm(Node& node) {
  node.set_type(0, ElementType::kFloat32);
  node.type_like(2, 2);
  node.set_type(1, ElementType::kInt32);
  return signature(
      node, Family::kIndexing,
      "[N, T], [N, T], [_, C], [positions, C], [_, C], [C], [C], [N, T] -> [N, T, C], [N], [N, T, C]; T <= positions");
}

Operation read_standard(Node& node) { return find_operator("", node.op())->translate(node); }

constexpr OperatorRow kMicrosoftOperators[] = {
    {"Gelu GatherND GridSample Trilu", read_standard},
    {"Range", [](Node& node) -> Operation { return node.has_input(2) ? Arange{} : Arange{.step = {1}}; }},
    {"Pad",
     [](Node& node) -> Operation {
       return Pad{.amounts = Argument::operand(1),
                  .in_pairs = false,
                  .mode = kind_named<PadMode>(node.text("mode", "constant")),
                  .constant = Argument::operand(2)};
     }},
    {"FusedConv NhwcConv NhwcFusedConv", read_fused_conv},
    {"NhwcMaxPool",
     [](Node& node) -> Operation {
       Pool pool = pool_of(node, PoolFunction::kMax);
       pool.order = ImageOrder::kChannelsLast;
       return pool;
     }},
    {"FusedGemm FusedMatMul FusedMatMulActivation GemmFastGelu TransposeMatMul", read_fused_matmul},
    {"BiasAdd BiasGelu FastGelu", read_biased},
    {"BiasDropout",
     [](Node& node) -> Operation {
       node.set_type(1, ElementType::kBool);
       return Map{Unary::kDropout};
     },
     kShapesOnly},
    {"Inverse", [](Node&) -> Operation { return MatrixInverse{}; }},
    {"BiasSoftmax MoE QMoE SampleOp",
     [](Node& node) -> Operation { return signature(node, Family::kOther, "[...] -> [...]"); }, kShapesOnly},
    {"BiasSplitGelu",
     [](Node& node) -> Operation {
       return signature(node, Family::kActivation, "[..., C], [C] -> [..., C // 2]; C % 2 == 0");
     },
     kShapesOnly},
    {"QuickGelu", [](Node& node) -> Operation { return swish_of(node, 1.702); }},
    {"GroupNorm",
     [](Node& node) -> Operation {
       if (node.flag("activation")) node.then(Map{Unary::kSilu});
       return Normalize{.function = NormFunction::kGroup,
                        .axis = node.flag("channels_last", true) ? -1 : 1,
                        .epsilon = node.real("epsilon", 1e-5),
                        .groups = node.integer("groups")};
     }},
    {"SkipGroupNorm",
     [](Node& node) -> Operation { return signature(node, Family::kNormalization, "[...] -> [...], [...]"); },
     kShapesOnly},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", read_skip_norm},
    {"QEmbedLayerNormalization", read_embedding_norm, kShapesOnly},
    {"ExpandDims", [](Node&) -> Operation { return Unsqueeze{Argument::operand(1)}; }},
};

// settle_blocked_layout() completes these.
constexpr OperatorRow kBlockedOperators[] = {
    {"AveragePool GlobalAveragePool GlobalMaxPool MaxPool", read_standard},
    {"Conv", read_fused_conv},
    {"Upsample",
     [](Node& node) -> Operation {
       return Resize{
           .scales = node.integers("scales"),
           .method = kind_named<ResizeMethod>(node.text("mode", "nearest")),
           .coordinates = kind_named<ResizeCoordinates>(node.text("coordinate_transformation_mode", "asymmetric")),
           .nearest_rounding = NearestRounding::kFloor};
     }},
    {"ReorderInput",
     [](Node& node) -> Operation {
       if (node.flag("channels_last")) node.prepare(0, Transpose{{0, 3, 1, 2}});
       return PadChannels{};
     }},
    {"ReorderOutput",
     [](Node& node) -> Operation {
       if (node.flag("channels_last")) node.then(Transpose{{0, 2, 3, 1}});
       return Slice{.starts = {0}, .ends = {node.integer("channels")}, .axes = {1}, .ends_are_sizes = true};
     }},
};

}  // namespace

OperatorTable microsoft_operators() { return kMicrosoftOperators; }

OperatorTable blocked_operators() { return kBlockedOperators; }

}  // namespace shapescope::onnx
