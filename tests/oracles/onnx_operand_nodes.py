"""Valid nodes of operators that ask something of their operands."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import TensorProto, helper

Operand: TypeAlias = np.ndarray | None


@dataclass(frozen=True)
class Node:
    op: str  # "ms.Name" in com.microsoft, "ml.Name" in ai.onnx.ml
    inputs: tuple[Operand, ...]
    outputs: int
    attributes: dict[str, Any]


def node(op: str, *inputs: Operand, outputs: int = 1, **attributes: Any) -> Node:
    return Node(op, inputs, outputs, attributes)


def f(*sizes: int) -> np.ndarray:
    return np.ones(sizes, np.float32)


def u8(*sizes: int) -> np.ndarray:
    return np.ones(sizes, np.uint8)


def z32(*sizes: int) -> np.ndarray:
    return np.zeros(sizes, np.int32)


def z64(*sizes: int) -> np.ndarray:
    return np.zeros(sizes, np.int64)


def i32(values: Any) -> np.ndarray:
    return np.array(values, np.int32)


def i64(values: Any) -> np.ndarray:
    return np.array(values, np.int64)


def real(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


SCALED = (f(), u8())
IMAGE = f(2, 4, 6, 6)
TREE: dict[str, Any] = {
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_featureids": [2, 0, 0],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_values": [0.0] * 3,
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
    "target_treeids": [0, 0],
    "target_nodeids": [1, 2],
    "target_ids": [0, 0],
    "target_weights": [1.0, 2.0],
}

# fmt: off
STANDARD = [
    node("Reshape", f(2, 3), i64([3, 2])),
    node("Expand", f(2, 1), i64([2, 3])),
    node("Tile", f(2, 3), i64([2, 2])),
    node("Squeeze", f(2, 1), i64([1])),
    node("Unsqueeze", f(2), i64([1])),
    node("ConstantOfShape", i64([2, 3])),
    node("Slice", f(4, 5), i64([1]), i64([3]), i64([1]), i64([1])),
    node("Split", f(5), i64([2, 3]), outputs=2),
    node("Split", f(6), outputs=4, num_outputs=4),
    node("Pad", f(2, 3), i64([1, 1]), f(), i64([1])),
    node("Pad", f(2, 3), i64([0, 2, 0, 1]), mode="reflect"),
    node("CenterCropPad", f(4, 5), i64([2, 7])),
    node("DepthToSpace", IMAGE, blocksize=2),
    node("SpaceToDepth", IMAGE, blocksize=2),
    node("Transpose", f(2, 3), perm=[1, 0]),
    node("Concat", f(2, 3), f(2, 4), axis=1),
    node("Range", i64(0), i64(5), i64(2)),
    node("Clip", f(2, 3), f(), f()),
    node("Dropout", f(2, 3), real(0.5), np.array(False)),
    node("PRelu", f(2, 3), f(3)),
    node("Where", np.ones((2, 3), bool), f(3), f(2, 1)),
    node("CumSum", f(2, 3), i64(1)),
    node("TopK", f(2, 3), i64([2]), outputs=2),
    node("Trilu", f(2, 3), i64(1)),
    node("EyeLike", f(2, 3)),
    node("OneHot", z64(2), i64(3), f(2)),
    node("ReduceSum", f(2, 3), i64([1])),
    node("ArgMax", f(2, 3), axis=1),
    node("Softmax", f(2, 3), axis=1),
    node("Compress", f(2, 3), np.ones(3, bool), axis=1),
    node("Gather", f(2, 3), i64([2]), axis=1),
    node("GatherElements", f(2, 3), z64(2, 2), axis=1),
    node("GatherND", f(2, 3), z64(4, 2)),
    node("ScatterElements", f(2, 3), z64(2, 2), f(2, 2), axis=1),
    node("ScatterND", f(2, 3), z64(2, 1), f(2, 3)),
    node("ReverseSequence", f(4, 2), i64([1, 2])),
    node("TensorScatter", f(2, 5, 3), f(2, 2, 3), z64(2)),
    node("Conv", IMAGE, f(2, 4, 3, 3), f(2)),
    node("Conv", f(1, 2, 6), f(2, 2, 3), strides=[2], pads=[1, 1], dilations=[1]),
    node("ConvTranspose", IMAGE, f(4, 2, 3, 3), f(2)),
    node("ConvTranspose", f(1, 2, 4), f(2, 2, 3), strides=[2], output_shape=[10]),
    node("ConvInteger", u8(1, 2, 4, 4), u8(3, 2, 2, 2), u8(), u8()),
    node("QLinearConv", u8(1, 2, 4, 4), *SCALED, u8(3, 2, 2, 2), f(3), u8(3), *SCALED, z32(3)),
    node("DeformConv", f(1, 2, 4, 4), f(3, 2, 2, 2), f(1, 8, 3, 3), f(3), f(1, 4, 3, 3)),
    node("MaxPool", f(2, 2, 2), kernel_shape=[3], strides=[2]),
    node("MaxPool", f(2, 2, 7), kernel_shape=[3], strides=[2], dilations=[2], auto_pad="SAME_UPPER"),
    node("AveragePool", f(2, 2, 2), kernel_shape=[4], strides=[2], ceil_mode=1),
    node("LpPool", f(2, 2, 2), kernel_shape=[3], strides=[2]),
    node("GlobalMaxPool", f(2, 3, 4)),
    node("MaxUnpool", f(1, 1, 2, 2), z64(1, 1, 2, 2), i64([1, 1, 4, 4]), kernel_shape=[2, 2], strides=[2, 2]),
    node("MaxRoiPool", IMAGE, real([[0, 0, 0, 2, 2]]), pooled_shape=[2, 2]),
    node("RoiAlign", IMAGE, f(3, 4), z64(3)),
    node("Col2Im", f(1, 4, 4), i64([3, 3]), i64([2, 2])),
    node("Gemm", f(2, 3), f(3, 4), f(4)),
    node("MatMul", f(2, 3), f(3, 4)),
    node("MatMulInteger", u8(2, 3), u8(3, 4), u8(), u8(4)),
    node("QLinearMatMul", u8(2, 3), *SCALED, u8(3, 4), f(4), u8(4), *SCALED),
    node("Einsum", f(2, 3), f(3, 4), equation="ij,jk->ik"),
    node("Einsum", f(2, 2, 2, 3), f(2, 2, 3, 4), equation="...ij,...jk->...ik"),
    node("Det", f(2, 2)),
    node("LSTM", f(5, 2, 3), f(1, 8, 3), f(1, 8, 2), f(1, 16), i32([5, 5]), f(1, 2, 2), f(1, 2, 2), f(1, 6), outputs=3,
         hidden_size=2),
    node("GRU", f(5, 2, 3), f(2, 6, 3), f(2, 6, 2), f(2, 12), outputs=2, hidden_size=2, direction="bidirectional"),
    node("RNN", f(5, 2, 3), f(1, 2, 3), f(1, 2, 2), f(1, 4), hidden_size=2),
    node("Attention", f(2, 2, 3, 4), f(2, 2, 5, 4), f(2, 2, 5, 4), f(3, 7), f(2, 2, 2, 4), f(2, 2, 2, 4), outputs=3),
    node("Attention", f(2, 3, 8), f(2, 5, 8), f(2, 5, 8), f(2, 2, 3, 5), q_num_heads=2, kv_num_heads=2),
    node("RotaryEmbedding", f(2, 2, 3, 4), f(9, 2), f(9, 2), z64(2, 3)),
    node("RotaryEmbedding", f(2, 3, 8), f(2, 3, 2), f(2, 3, 2), num_heads=2),
    node("BatchNormalization", f(2, 3, 4), f(3), f(3), f(3), f(3)),
    node("InstanceNormalization", f(2, 3, 4), f(3), f(3)),
    node("GroupNormalization", f(2, 4, 3), f(4), f(4), num_groups=2),
    node("LayerNormalization", f(2, 3, 4), f(4), f(4), outputs=3),
    node("RMSNormalization", f(2, 3, 4), f(4)),
    node("LRN", IMAGE, size=3),
    node("QuantizeLinear", f(2, 3), f(3), u8(3)),
    node("DequantizeLinear", u8(2, 3), *SCALED),
    node("DequantizeLinear", u8(2, 5), f(2, 3), u8(2, 3), block_size=2),
    node("Resize", f(1, 1, 2, 3), None, real([1, 1, 2, 2])),
    node("Resize", f(2, 3), None, None, i64([5]), axes=[-1]),
    node("GridSample", IMAGE, f(2, 3, 5, 2)),
    node("AffineGrid", f(2, 2, 3), i64([2, 3, 4, 5])),
    node("NonMaxSuppression", f(1, 3, 4), f(1, 2, 3), i64([2]), real([0.5]), real([0])),
    node("DFT", f(2, 4, 1), i64(4), i64(1)),
    node("STFT", f(2, 16, 1), i64(4), f(8), i64(8)),
    node("MelWeightMatrix", i64(4), i64(16), i64(800), real(0), real(400)),
    node("HannWindow", i64(5)),
    node("Multinomial", f(2, 3)),
    node("NegativeLogLikelihoodLoss", f(2, 3), z64(2), f(3)),
    node("ml.Scaler", f(2, 3), scale=[1.0] * 3, offset=[0.0] * 3),
    node("ml.Normalizer", f(2, 3), norm="L1"),
    node("ml.LinearRegressor", f(2, 3), coefficients=[1.0] * 6, targets=2),
    node("ml.LinearClassifier", f(2, 3), outputs=2, coefficients=[1.0] * 9, intercepts=[0.0] * 3,
         classlabels_ints=[0, 1, 2]),
    node("ml.SVMRegressor", f(2, 3), coefficients=[1.0] * 2, support_vectors=[1.0] * 6, n_supports=2, rho=[0.0],
         kernel_params=[1.0, 0.0, 3.0]),
    node("ml.TreeEnsembleRegressor", f(2, 3), n_targets=1, **TREE),
]


def decoder() -> Any:
    """The least that the searches take for a GPT-2, with 5 words and one head of 2."""
    def typed(name: str, element: int, *sizes: int | str) -> Any:
        return helper.make_tensor_value_info(name, element, sizes)

    def table(name: str, *sizes: int) -> Any:
        return helper.make_tensor(name, TensorProto.FLOAT, sizes, [1.0] * int(np.prod(sizes)))

    inputs = [typed(name, TensorProto.INT32, "b", name) for name in ("input_ids", "position_ids", "attention_mask")]
    inputs.append(typed("past_0", TensorProto.FLOAT, 2, "b", 1, "p", 2))
    nodes = [
        helper.make_node("Gather", ["words", "input_ids"], ["logits"]),
        helper.make_node("Gather", ["keys", "input_ids"], ["found"]),
        helper.make_node("Transpose", ["found"], ["new"], perm=[2, 0, 3, 1, 4]),
        helper.make_node("Concat", ["past_0", "new"], ["present_0"], axis=3),
    ]
    outputs = [
        typed("logits", TensorProto.FLOAT, "b", "t", 5), typed("present_0", TensorProto.FLOAT, 2, "b", 1, "q", 2)]
    return helper.make_graph(nodes, "decoder", inputs, outputs, [table("words", 5, 5), table("keys", 5, 2, 1, 2)])


SEARCH: dict[str, Any] = {"decoder": decoder(), "eos_token_id": 4, "pad_token_id": 4, "vocab_size": 5}
HEADS: dict[str, Any] = {"num_heads": 4, "kv_num_heads": 2}
NGRAMS: dict[str, Any] = {"max_ngram_size": 3, "n_head_per_ngram": 2, "pad_id": 0}
CACHE = f(2, 2, 5, 8)

MICROSOFT = [
    node("ms.Attention", f(2, 3, 8), f(8, 24), f(24), z32(2, 5) + 1, f(2, 2, 2, 2, 4), outputs=2, num_heads=2),
    node("ms.Attention", f(2, 3, 8), f(8, 24), f(24), i32([3, 3]), None, f(2, 2, 3, 3), num_heads=2),
    node("ms.QAttention", u8(2, 3, 8), u8(8, 24), f(24), f(), f(), None, u8(), u8(), num_heads=2),
    node("ms.MultiHeadAttention", f(2, 3, 8), f(2, 3, 8), f(2, 3, 8), f(24), z32(2, 5) + 1, f(2, 2, 3, 5),
         f(2, 2, 2, 4), f(2, 2, 2, 4), outputs=3, num_heads=2),
    node("ms.DecoderMaskedMultiHeadAttention", f(2, 1, 8), f(2, 1, 8), f(2, 1, 8), None, None, f(2, 2, 6, 4),
         f(2, 2, 6, 4), i32([3]), outputs=3, num_heads=2, past_present_share_buffer=1),
    node("ms.DecoderMaskedMultiHeadAttention", f(2, 1, 8), f(2, 2, 5, 4), f(2, 2, 5, 4), num_heads=2),
    node("ms.GroupQueryAttention", f(2, 1, 32), f(2, 1, 16), f(2, 1, 16), CACHE, CACHE, i32([5, 5]), i32(6), None, None,
         None, f(2, 4, 1, 6), f(4), outputs=4, qk_output=1, **HEADS),
    node("ms.GroupQueryAttention", f(2, 3, 128), None, None, None, None, i32([2, 2]), i32(3), f(9, 8), f(9, 8),
         outputs=3, do_rotary=1, **HEADS),
    node("ms.LinearAttention", f(2, 3, 8), f(2, 3, 8), f(2, 3, 6), f(2, 2, 4, 3), f(2, 3, 2), f(2, 3, 2), outputs=2,
         q_num_heads=2, kv_num_heads=2),
    node("ms.LinearAttention", f(2, 3, 4), f(2, 3, 4), f(2, 3, 6), outputs=2, q_num_heads=1, kv_num_heads=2,
         update_rule="linear"),
    node("ms.LinearAttentionGate", f(2, 3, 4), f(4), f(4), f(2, 3, 4), outputs=2),
    node("ms.GatedDeltaNet", f(5, 2, 4), f(5, 2, 4), f(5, 4, 3), i32([0, 2, 5]), f(5, 4), f(5, 4), f(2, 4, 3, 4),
         outputs=2),
    node("ms.GatedDeltaNet", f(2, 5, 28), None, None, None, f(2, 5, 4), f(2, 5, 4), f(2, 4, 3, 4), outputs=2),
    node("ms.CausalConvWithState", f(2, 4, 5), f(4, 1, 3), f(4), f(2, 4, 4), outputs=2, dilation=2),
    node("ms.CausalConvWithState", f(2, 5, 2, 2), f(4, 1, 3), None, f(2, 2, 2, 2), outputs=2, channels_last=1),
    node("ms.VarlenCausalConvWithState", f(5, 4), f(4, 1, 3), i32([0, 2, 5]), f(4), f(2, 4, 2), outputs=2),
    node("ms.AttnLSTM", f(5, 2, 3), f(1, 8, 7), f(1, 8, 2), f(1, 16), i32([5, 5]), None, None, None, f(1, 2, 6),
         f(1, 4, 6), f(1, 6), f(2, 3, 4), outputs=3, hidden_size=2),
    node("ms.DynamicQuantizeLSTM", f(5, 2, 3), u8(1, 3, 8), u8(1, 2, 8), f(1, 16), None, None, None, None, f(1), u8(1),
         f(1), u8(1), hidden_size=2),
    node("ms.RotaryEmbedding", f(2, 3, 8), z64(2, 3), f(9, 2), f(9, 2)),
    node("ms.MRotaryEmbedding", f(2, 2, 3, 6), z64(3, 2, 3), f(9, 3), f(9, 3), mrope_section=[1, 1, 1]),
    node("ms.BeamSearch", z32(2, 3), i32([7]), i32([1]), i32([3]), i32([2]), f(1), f(1), outputs=3, **SEARCH),
    node("ms.GreedySearch", z32(2, 3), i32([7]), **SEARCH),
    node("ms.Sampling", z32(2, 3), i32([7]), **SEARCH),
    node("ms.BifurcationDetector", z64(4), z64(2), z64(1), outputs=2),
    node("ms.NGramRepeatBlock", z64(2, 3), f(2, 5), ngram_size=2),
    node("ms.NGramHashMapping", z64(2, 5), z64(3) + 1, z64(4) + 7, z64(2, 2), outputs=2, **NGRAMS),
    node("ms.VarlenNGramHashMapping", z64(5), z64(3) + 1, z64(4) + 7, i32([0, 2, 5]), outputs=2, **NGRAMS),
    node("ms.MurmurHash3", z32(2, 3)),
    node("ms.Tokenizer", np.array(["a b", "c"], object), mark=0, mincharnum=1, pad_value="#", separators=[" "]),
    node("ms.WordConvEmbedding", z32(2, 5) + 1, f(4, 1, 2, 3), f(4), f(6, 3)),
    node("ms.Unique", f(4), outputs=3),
    node("ms.GatherND", f(2, 3), z64(4, 1)),
    node("ms.GatherBlockQuantized", u8(4, 16), z64(2), f(4, 2), block_size=16),
    node("ms.EmbedLayerNormalization", z32(2, 3), z32(2, 3), f(5, 4), f(6, 4), f(2, 4), f(4), f(4), z32(2, 3),
         outputs=2),
    node("ms.SkipLayerNormalization", f(2, 3, 4), f(2, 3, 4), f(4), f(4), f(4)),
    node("ms.BranchwiseRMSNorm", f(2, 3, 4), f(3, 4)),
    node("ms.GatedRMSNorm", f(2, 8), f(4), f(2, 8)),
    node("ms.GatedAdd", f(2, 4), f(2, 4), f(2, 1)),
    node("ms.EngramGate", f(2, 3, 2, 4), f(2, 3, 2, 4), f(2, 3, 4), f(2, 4), f(2, 4), f(2, 4), outputs=2),
    node("ms.ScaledSiLU", f(2, 3), f()),
    node("ms.HyperConnectionPreMix", f(2, 3, 4), f(2, 3)),
    node("ms.HyperConnectionPreMix", f(2, 12), f(2, 3), num_branches=3),
    node("ms.HyperConnectionPostMix", f(2, 3, 4), f(2, 4), f(2, 3), f(2, 3, 3)),
    node("ms.MoEGroupRouter", f(2, 3, 4), f(4), top_k=2),
    node("ms.MoE", f(3, 4), f(3, 2), f(2, 6, 4), f(2, 6), f(2, 4, 6), f(2, 4)),
    node("ms.BiasGelu", f(2, 3), f(3)),
    node("ms.FastGelu", f(2, 3), f(3)),
    node("ms.Inverse", real(np.eye(2))),
    node("ms.CDist", f(2, 3), f(4, 3), metric="euclidean"),
    node("ms.DynamicTimeWarping", f(3, 4)),
    node("ms.CropAndResize", IMAGE, f(3, 4), z32(3), i32([2, 5])),
    node("ms.ConvTransposeWithDynamicPads", IMAGE, f(4, 2, 3, 3), i64([1, 0, 1, 0]), f(2)),
    node("ms.MaxpoolWithMask", IMAGE, z32(2, 4, 6, 6) + 1, kernel_shape=[2, 2]),
    node("ms.UnfoldTensor", f(2, 7, 3), dim=1, size=3, step=2),
    node("ms.Pad", f(2, 3), i64([0, 1, 0, 2]), f(1)),
    node("ms.Range", i64(1), i64(5)),
    node("ms.ExpandDims", f(2, 3), i32(1)),
    node("ms.SampleOp", f(2, 3)),
    node("ms.FusedConv", IMAGE, f(2, 4, 3, 3), f(2), f(2, 2, 4, 4), activation="Relu"),
    node("ms.MatMulInteger16", np.ones((2, 3), np.int16), np.ones((3, 4), np.int16)),
    node("ms.MatMulNBits", f(2, 32), u8(3, 2, 8), f(3, 2), u8(3, 1), None, f(3), K=32, N=3, block_size=16),
    node("ms.DynamicQuantizeMatMul", f(2, 3), u8(3, 4), f(4), u8(4), f(4)),
    node("ms.MatMulIntegerToFloat", u8(2, 3), u8(3, 4), f(), f(4), u8(), u8(4), f(4)),
    node("ms.QGemm", u8(2, 3), *SCALED, u8(3, 4), f(4), u8(4), z32(4), *SCALED),
    node("ms.QLinearAdd", u8(2, 3), *SCALED, u8(3), *SCALED, *SCALED),
    node("ms.QLinearSigmoid", u8(2, 3), *SCALED, *SCALED),
    node("ms.QLinearConcat", *SCALED, u8(2, 3), *SCALED, u8(2, 4), *SCALED, axis=1),
    node("ms.QLinearAveragePool", u8(1, 2, 2), *SCALED, *SCALED, kernel_shape=[3], strides=[2]),
]
# fmt: on
