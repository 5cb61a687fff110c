// The operators of ai.onnx that no other format has: signals, text, detection and packing.
#include <bit>
#include <cmath>

#include "core/formats/onnx/operators.h"
#include "core/ops/derivation.h"
#include "core/ops/listed.h"
#include "core/ops/source.h"

namespace shapescope::onnx {
namespace {

// Output 0 is operand 0 with another size on one axis.
void replace_axis(Derivation& why, size_t index, size_t axis, const Scalar& size, std::string_view what) {
  why.output(index)
      .keep(0, 0, axis)
      .add(size, what)
      .from({0, axis}, LinkKind::kScaled)
      .keep(0, axis + 1, why.shape(0).size());
}

Operation read_center_crop_pad(Node& node) {
  return OwnRule{node.function(), Family::kReshaping, [axes = node.integers("axes")](Derivation& why) {
                   const size_t rank = why.shape(0).size();
                   const std::vector<size_t> listed = why.axes(axes, rank);
                   const Scalars sizes = why.scalars(Argument::operand(1), "shape");
                   if (sizes.size() != (axes.empty() ? rank : axes.size()))
                     why.fail("there are {} sizes for {} axes", sizes.size(), axes.empty() ? rank : axes.size());
                   Output out = why.output();
                   for (size_t axis = 0; axis < rank; ++axis) {
                     const size_t i = axes.empty() ? axis : std::ranges::find(listed, axis) - listed.begin();
                     i < sizes.size() ? out.add(sizes[i], "the given size").from({0, axis}, LinkKind::kScaled)
                                      : out.keep(0, axis);
                   }
                 }};
}

Operation read_max_unpool(Node& node) {
  if (node.has_input(2)) return Fill{.shape = Argument::operand(2)};
  return OwnRule{node.function(), Family::kPooling,
                 [kernel = node.integers("kernel_shape"), strides = node.integers("strides"),
                  pads = node.integers("pads")](Derivation& why) {
                   const Shape& shape = why.shape(0, kernel.size() + 2);
                   Output out = why.output();
                   out.keep(0, 0, 2);
                   for (size_t i = 0; i < kernel.size(); ++i) {
                     const Dim stride = listed_or(strides, i, 1);
                     const Dim padding = Dim(listed_or(pads, i, 0)) + listed_or(pads, i + kernel.size(), 0);
                     out.add((shape[i + 2] - 1) * stride + kernel[i] - padding).from({0, i + 2}, LinkKind::kScaled);
                     out.formula("(n - 1) * s + k - p", {{"n", shape[i + 2], "input size"},
                                                         {"s", stride, "stride"},
                                                         {"k", kernel[i], "kernel"},
                                                         {"p", padding, "padding"}});
                   }
                 }};
}

Operation read_col2im(Node& node) {
  return OwnRule{
      node.function(), Family::kReshaping,
      [strides = node.integers("strides"), dilations = node.integers("dilations"),
       pads = node.integers("pads")](Derivation& why) {
        const Shape& shape = why.shape(0, 3);
        const Scalars image = why.scalars(Argument::operand(1), "image shape");
        const Scalars block = why.scalars(Argument::operand(2), "block shape");
        if (image.size() != block.size())
          why.fail("the image has {} axes and the block {}", image.size(), block.size());
        Dim elements = 1;
        Dim places = 1;
        for (size_t i = 0; i < block.size(); ++i) {
          const Dim side = block[i].whole().value_or(Dim::unknown({1, kNoGreatest}));
          const Dim padded =
              image[i].whole().value_or(Dim::unknown()) + listed_or(pads, i, 0) + listed_or(pads, i + block.size(), 0);
          elements = elements * side;
          places =
              places * (floor_div(padded - (side - 1) * listed_or(dilations, i, 1) - 1, listed_or(strides, i, 1)) + 1);
        }
        why.require(At{0, 1}, multiple_of(shape[1], elements), "axis 1 of {} is no multiple of the block's {} elements",
                    shape, elements);
        why.require(At{0, 2}, equal(shape[2], places), "the image has room for {} blocks, but axis 2 of {} has {}",
                    places, shape, shape[2]);
        Output out = why.output();
        out.keep(0, 0)
            .add(floor_div(shape[1], elements))
            .formula("n // b", {{"n", shape[1], "input size"}, {"b", elements, "elements of a block"}});
        for (const Scalar& side : image) out.add(side, "the image's size").role(AxisRole::kSpace);
      }};
}

Operation read_affine_grid(Node& node) {
  return OwnRule{node.function(), Family::kResize, [](Derivation& why) {
                   const Scalars sizes = why.scalars(Argument::operand(1), "size");
                   if (sizes.size() != 4 && sizes.size() != 5)
                     why.fail("the size must have 4 or 5 entries, not {}", sizes.size());
                   why.shape(0, 3);
                   Output out = why.output();
                   out.keep(0, 0);
                   for (const Scalar& size : std::span(sizes).subspan(2))
                     out.add(size, "the given size").role(AxisRole::kSpace);
                   out.add(sizes.size() - 2).because("one coordinate for each spatial axis");
                 }};
}

Operation read_compress(Node& node) {
  if (!node.has("axis")) return signature(node, Family::kIndexing, "_, [flags] -> [?n <= flags]");
  return OwnRule{
      node.function(), Family::kIndexing, [axis = node.integer("axis")](Derivation& why) {
        const size_t along = why.axis(axis, why.shape(0).size());
        const Dim most = min(why.size({0, along}), why.input(1).shape ? element_count(why.shape(1)) : Dim::unknown());
        replace_axis(why, 0, along, why.data_size({0, range_of(most).greatest}), "the slices that are chosen");
      }};
}

Operation read_unique(Node& node) {
  for (const size_t output : {1, 2, 3}) node.set_type(output, ElementType::kInt64);
  return OwnRule{
      node.function(), Family::kIndexing, [flat = !node.has("axis"), axis = node.integer("axis", 0)](Derivation& why) {
        const size_t along = flat ? 0 : why.axis(axis, why.shape(0).size());
        const Dim all = !why.input(0).shape ? Dim::unknown()
                        : flat              ? element_count(why.shape(0))
                                            : why.size({0, along});
        const Dim distinct = why.data_size({std::min<int64_t>(range_of(all).least, 1), range_of(all).greatest});
        for (size_t index = flat ? 0 : 1; index < 4; ++index)
          why.output(index)
              .add(index == 2 ? all : distinct)
              .because(index == 2 ? "all entries" : "the distinct entries");
        if (!flat) replace_axis(why, 0, along, distinct, "the distinct entries");
      }};
}

Operation read_suppression(Node& node) {
  node.set_type(0, ElementType::kInt64);
  return signature(node, Family::kIndexing,
                   "[N, boxes, 4], [N, classes, boxes] -> [?n <= N * classes * min(boxes, max(most, 0)), 3]",
                   {{"most", node.has_input(2) ? Argument::operand(2) : Argument{0}}});
}

Operation read_dft(Node& node) {
  const Argument axis =
      node.has_input(2) ? Argument::operand(2) : Argument{node.integer("axis", node.opset() < 20 ? 1 : -2)};
  return OwnRule{"dft", Family::kOther,
                 [axis, inverse = node.flag("inverse"), halved = node.flag("onesided")](Derivation& why) {
                   const Shape& shape = why.shape_of_at_least(0, 2);
                   const std::optional<int64_t> stated = why.scalar(axis, "axis").integer();
                   if (!stated) return why.unknown_sizes(0, shape.size());
                   const size_t along = why.axis(*stated, shape.size());
                   if (along + 1 == shape.size())
                     why.fail("the last axis holds real and imaginary parts, and cannot be transformed");
                   const bool to_real = inverse && halved;
                   const std::optional<Dim> given = why.has(1) ? why.scalar(Argument::operand(1), "length").whole()
                                                    : to_real  ? 2 * (shape[along] - 1)
                                                               : shape[along];
                   const Dim length = given ? *given : why.data_size();
                   const bool half = halved && !inverse;
                   why.output()
                       .keep(0, 0, along)
                       .add(half ? floor_div(length, 2) + 1 : length)
                       .from({0, along}, LinkKind::kScaled)
                       .formula(half ? "n // 2 + 1" : "n", {{"n", length, "length of the signal"}})
                       .keep(0, along + 1, shape.size() - 1)
                       .add(to_real ? 1 : 2)
                       .because("real and imaginary parts");
                 }};
}

Operation read_stft(Node& node) {
  const Argument frame = node.has_input(3)   ? Argument::operand(3)
                         : node.has_input(2) ? Argument::shape_of(2)
                                             : Argument::shape_of(0, 1);
  return signature(node, Family::kOther,
                   fmt::format("[N, T, ...], _, [frame] -> [N, (T - frame) // step + 1, {}, 2]; step >= 1, T >= frame",
                               node.flag("onesided", true) ? "frame // 2 + 1" : "frame"),
                   {{"frame", frame}, {"step", Argument::operand(1)}});
}

Operation read_mel_matrix(Node& node) {
  node.set_type(0, node.type("output_datatype", ElementType::kFloat32));
  return signature(node, Family::kConstant, " -> [length // 2 + 1, bins]",
                   {{"bins", Argument::operand(0)}, {"length", Argument::operand(1)}});
}

Operation read_multinomial(Node& node) {
  node.set_type(0, node.type("dtype", ElementType::kInt32));
  return signature(node, Family::kOther, "[N, classes] -> [N, samples]",
                   {{"samples", {node.integer("sample_size", 1)}}});
}

Operation read_tf_idf(Node& node) {
  node.set_type(0, ElementType::kFloat32);
  const Integers places = node.integers("ngram_indexes");
  return signature(node, Family::kOther, "[..., _] -> [..., last + 1]",
                   {{"last", {places.empty() ? -1 : std::ranges::max(places)}}});
}

Operation read_image_decoder(Node& node) {
  return signature(node, Family::kOther, node.text("pixel_format") == "Grayscale" ? " -> [?, ?, 1]" : " -> [?, ?, 3]");
}

Operation read_pack(Node& node) {
  const ElementType word = node.type("output_type", ElementType::kUint8);
  node.set_type(0, word);
  const int64_t group = node.integer("group_size", 1);
  const int64_t radix = node.integer("radix", 2);
  if (group < 1 || group > 63 || radix < 2 || std::log2(static_cast<double>(radix)) * static_cast<double>(group) > 63)
    throw BadNode("its groups do not fit 63 bits");
  uint64_t codes = 1;
  for (int64_t i = 0; i < group; ++i) codes *= radix;
  const int64_t width = node.integer("bits", std::bit_width(codes - 1));
  return OwnRule{"pack", Family::kQuantization, [=, axis = node.integer("axis", -1)](Derivation& why) {
                   const size_t along = why.axis(axis, why.shape(0).size());
                   replace_axis(why, 0, along, ceil_div(ceil_div(why.size({0, along}), group) * width, bits_of(word)),
                                "the words that the codes fill");
                 }};
}

Operation read_unpack(Node& node) {
  node.set_type(0, ElementType::kUint8);
  return OwnRule{"unpack", Family::kQuantization, [axis = node.integer("axis", -1)](Derivation& why) {
                   replace_axis(why, 0, why.axis(axis, why.shape(0).size()), why.scalar(Argument::operand(1), "count"),
                                "the given count");
                 }};
}

// An experiment that ONNX dropped, and that its runtime still runs.
Operation read_crop(Node& node) {
  const Integers border = node.integers("border");
  if (border.size() != 4) throw BadNode(fmt::format("the border must have 4 sizes, not {}", border.size()));
  std::vector<Pattern::Constant> constants{
      {"left", {border[0]}}, {"top", {border[1]}}, {"right", {border[2]}}, {"bottom", {border[3]}}};
  if (node.length("scale") == 0)
    return signature(node, Family::kIndexing, "[N, C, H, W] -> [N, C, H - top - bottom, W - left - right]", constants);
  constants.insert(constants.end(), {{"h", node.integers("scale")}, {"w", node.integers("scale"), 1}});
  return signature(node, Family::kIndexing,
                   "[N, C, H, W] -> [N, C, h, w]; H >= top + max(h, bottom), W >= left + max(w, right)", constants);
}

constexpr OperatorRow kSpecialOperators[] = {
    {"Crop", read_crop},
    {"CenterCropPad", read_center_crop_pad},
    {"MaxUnpool", read_max_unpool},
    {"Col2Im", read_col2im},
    {"AffineGrid", read_affine_grid},
    {"Compress", read_compress},
    {"Unique", read_unique},
    {"NonMaxSuppression", read_suppression},
    {"Det", [](Node& node) -> Operation { return signature(node, Family::kLinear, "[..., M, M] -> [...]"); }},
    {"Multinomial", read_multinomial},
    {"DFT", read_dft},
    {"STFT", read_stft},
    {"MelWeightMatrix", read_mel_matrix},
    {"BlackmanWindow HammingWindow HannWindow",
     [](Node& node) -> Operation {
       return Fill{.shape = Argument::operand(0), .type = node.type("output_datatype", ElementType::kFloat32)};
     }},
    {"StringNormalizer",
     [](Node& node) -> Operation {
       return signature(node, Family::kOther,
                        node.length("stopwords") > 0 ? "[..., words] -> [..., ?n <= words]" : "[...] -> [...]");
     }},
    {"StringSplit",
     [](Node& node) -> Operation {
       node.set_type(1, ElementType::kInt64);
       return signature(node, Family::kOther, "[...] -> [..., ?], [...]");
     }},
    {"TfIdfVectorizer", read_tf_idf},
    {"ImageDecoder", read_image_decoder},
    {"Pack", read_pack},
    {"Unpack", read_unpack},
    {"DequantizePacked",
     [](Node& node) -> Operation {
       return Fill{.shape = node.integers("shape"), .type = node.type("output_dtype", ElementType::kFloat32)};
     }},
};

}  // namespace

OperatorTable special_operators() { return kSpecialOperators; }

}  // namespace shapescope::onnx
