"""Writes tests/data/tflite/operators.*: a model for each operator, as TensorFlow's interpreter runs it."""

from typing import Any

import numpy as np
from tflite_cases import Operand, body, case, k, state, w, write_cases, x

SAME, VALID = 0, 1


def lstm_weights(inputs: int, units: int, outputs: int) -> list[Operand | None]:
    projection = [w(outputs, units), w(outputs)] if outputs != units else [None, None]
    return [*[w(units, inputs)] * 4, *[w(units, outputs)] * 4, *[None] * 3, *[w(units)] * 4, *projection]


def elementwise_cases() -> None:
    for op in """FLOOR LOGISTIC RELU RELU_N1_TO_1 RELU6 TANH EXP NEG SIN LOG SQRT RSQRT SQUARE ABS CEIL COS ELU ROUND
            HARD_SWISH GELU RELU_0_TO_1 SIGN LOG_SOFTMAX ZEROS_LIKE""".split():
        case(op, x(2, 3), varied=False)
    for op in "ADD MUL SUB DIV MAXIMUM MINIMUM POW FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE".split():
        case(op, x(2, 1, 3), x(4, 1))
    for op in "LESS GREATER GREATER_EQUAL LESS_EQUAL EQUAL NOT_EQUAL".split():
        case(op, x(2, 3), x(3), out="bool")
    for op in ("LOGICAL_OR", "LOGICAL_AND"):
        case(op, x(2, 3, dtype="bool"), x(3, dtype="bool"), out="bool")
    for op in ("BITWISE_XOR", "RIGHT_SHIFT"):
        case(op, x(2, 3, dtype="int32"), x(3, dtype="int32"), out="int32")
    for op in "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN".split():
        case(op, x(2, 3, 4), k([1, -1]), options="Reducer", keepDims=op == "SUM")
    for op in ("REDUCE_ANY", "REDUCE_ALL"):
        case(op, x(2, 3, dtype="bool"), k(0), options="Reducer", out="bool")
    for op in ("REAL", "IMAG", "COMPLEX_ABS"):
        case(op, x(2, 3, dtype="complex64"), varied=False)
    for op in ("PROD", "MAX", "SUM", "MIN"):
        case(f"UNSORTED_SEGMENT_{op}", x(4, 3), k([0, 2, 2, 1]), k(5))
    case("MEAN", x(2, 3, 4), k([2, -1, 2]), options="Reducer")
    case("SUM", x(2, 3), k(np.zeros(0)), options="Reducer")
    case("SEGMENT_SUM", x(4, 3), k([0, 1, 1, 2]))
    case("ARG_MAX", x(2, 3, 4), k(1), options="ArgMax", outputType=2, out="int32")
    case("ARG_MIN", x(2, 3, 4), k([-1]), options="ArgMin", outputType=4, out="int64")
    case("TOPK_V2", x(2, 4), k(4), out="float32 int32")
    case("ATAN2", x(2, 3), x(2, 3), varied=False)
    case("ADD_N", x(2, 3), x(2, 3), x(2, 3))
    case("PRELU", x(1, 4, 4, 3), w(1, 1, 3))
    case("LOGICAL_NOT", x(2, dtype="bool"), out="bool")
    case("LEAKY_RELU", x(2, 3), options="LeakyRelu", alpha=0.2)
    case("SOFTMAX", x(2, 3), options="Softmax", beta=0.5)
    case("SELECT", x(2, dtype="bool"), x(2, 3), x(2, 3))
    case("SELECT", x(2, 3, dtype="bool"), x(2, 3), x(2, 3), varied=False)
    case("SELECT_V2", x(3, dtype="bool"), x(2, 1), x(1, 3))
    case("CAST", x(2, 3), out="int32")
    case("BITCAST", x(2, 3), out="uint8")
    case("BITCAST", x(2, 4, dtype="uint8"))
    case("DEQUANTIZE", Operand((2, 3), "int8", scale=0.5))
    case("QUANTIZE", x(2, 3), out="int8")
    case("FAKE_QUANT", x(2, 3), options="FakeQuant", min=-1, max=1, numBits=8)
    case("L2_NORMALIZATION", x(2, 3), options="L2Norm")
    case("LOCAL_RESPONSE_NORMALIZATION", x(1, 2, 2, 6), options="LocalResponseNormalization", radius=2, bias=1)
    case("REVERSE_V2", x(2, 3, 4), k([1, 2]))
    case("REVERSE_SEQUENCE", x(2, 3), k([1, 1]), options="ReverseSequence", seqDim=1, varied=False)
    case("CUMSUM", x(2, 3), k(-1), options="Cumsum")
    case("BUCKETIZE", x(2, 3), options="Bucketize", boundaries=[0.0, 1.0], out="int32")


def layer_cases() -> None:
    for padding in (SAME, VALID):
        window: dict[str, Any] = {"padding": padding, "strideH": 2, "strideW": 3}
        case("CONV_2D", x(1, 9, 8, 3), w(4, 3, 2, 3), w(4), options="Conv2D", dilationHFactor=2, **window)
        case(
            "DEPTHWISE_CONV_2D",
            x(1, 9, 8, 3),
            w(1, 3, 2, 6),
            w(6),
            options="DepthwiseConv2D",
            depthMultiplier=2,
            **window,
        )
        case("CONV_3D", x(1, 5, 9, 8, 3), w(2, 3, 2, 3, 4), options="Conv3D", strideD=1, **window)
        for op in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"):
            case(op, x(1, 9, 8, 3), options="Pool2D", filterHeight=3, filterWidth=2, **window)
        extra = 1 if padding == VALID else 0
        case(
            "TRANSPOSE_CONV",
            k([1, 8 + extra, 9, 5]),
            w(5, 3, 3, 2),
            x(1, 4, 3, 2),
            w(5),
            options="TransposeConv",
            varied=False,
            **window,
        )
        case(
            "CONV_3D_TRANSPOSE",
            k([1, 2, 8 + extra, 9, 5]),
            w(1, 3, 3, 5, 2),
            x(1, 2, 4, 3, 2),
            options="Conv3D",
            strideD=1,
            varied=False,
            **window,
        )
    case(
        "CONV_2D", x(1, 5, 5, 6), w(4, 1, 1, 3), w(4), options="Conv2D", strideH=1, strideW=1, fusedActivationFunction=3
    )
    case("FULLY_CONNECTED", x(2, 3, 4), w(5, 6), None, options="FullyConnected")
    case("FULLY_CONNECTED", x(2, 3, 4), w(5, 4), w(5), options="FullyConnected", keepNumDims=True)
    case("BATCH_MATMUL", x(2, 1, 4, 3), x(5, 6, 4), options="BatchMatMul", adjX=True, adjY=True)
    case("RESIZE_BILINEAR", x(1, 4, 5, 3), k([7, 9]), options="ResizeBilinear", halfPixelCenters=True)
    case(
        "RESIZE_BILINEAR", x(1, 4, 5, 3), k([7, 9]), options="ResizeBilinear", halfPixelCenters=True, alignCorners=True
    )
    case("RESIZE_NEAREST_NEIGHBOR", x(1, 4, 5, 3), k([7, 9]), options="ResizeNearestNeighbor", alignCorners=True)
    rnn = [w(5, 4), w(5, 5), w(5), state(2, 5)]
    case("RNN", x(2, 4), *rnn, options="RNN")
    case("SVDF", x(2, 4), w(6, 4), w(6, 7), w(3), state(2, 42), options="SVDF", rank=2)
    case("LSTM", x(2, 4), *lstm_weights(4, 5, 3), state(2, 3), state(2, 5), options="LSTM")
    case(
        "LSTM",
        x(2, 4),
        state(2, 5),
        w(20, 9),
        w(20),
        state(2, 5),
        options="LSTM",
        kernelType=1,
        fusedActivationFunction=4,
        out="float32 " * 4,
        varied=False,
    )
    for time_major in (False, True):
        sequence = x(7, 2, 4) if time_major else x(2, 7, 4)
        lstm, states = lstm_weights(4, 5, 3), [state(2, 3), state(2, 5)]
        both: dict[str, Any] = {
            "timeMajor": time_major,
            "mergeOutputs": time_major,
            "out": "float32" if time_major else "float32 float32",
        }
        case("UNIDIRECTIONAL_SEQUENCE_RNN", sequence, *rnn, options="SequenceRNN", timeMajor=time_major)
        case(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            sequence,
            *lstm,
            *states,
            options="UnidirectionalSequenceLSTM",
            timeMajor=time_major,
        )
        case(
            "BIDIRECTIONAL_SEQUENCE_RNN",
            sequence,
            *rnn,
            *rnn,
            None,
            None,
            None,
            options="BidirectionalSequenceRNN",
            **both,
        )
        case(
            "BIDIRECTIONAL_SEQUENCE_LSTM",
            sequence,
            *lstm,
            *lstm,
            *states,
            *states,
            *[None] * 9,
            options="BidirectionalSequenceLSTM",
            **both,
        )
    for classes in (1, 2):
        case(
            "TFLite_Detection_PostProcess",
            x(1, 6, 4),
            x(1, 6, 4),
            w(6, 4),
            out="float32 " * 4,
            varied=classes == 1,
            max_detections=3,
            max_classes_per_detection=classes,
            num_classes=3,
            nms_score_threshold=0.5,
            nms_iou_threshold=0.5,
            y_scale=1.0,
            x_scale=1.0,
            h_scale=1.0,
            w_scale=1.0,
        )


def arranging_cases() -> None:
    case("CONCATENATION", x(2, 3, 4), x(2, 1, 4), options="Concatenation", axis=-2)
    case("PACK", x(2, 3), x(2, 3), options="Pack", valuesCount=2, axis=-1)
    case("UNPACK", x(4, 2, 3), options="Unpack", num=2, axis=1, out="float32 float32")
    case("SPLIT", k(-1), x(2, 6), options="Split", numSplits=3, out="float32 " * 3)
    case("SPLIT_V", x(2, 7), k([2, -1]), k(1), options="SplitV", numSplits=2, out="float32 float32")
    case("RESHAPE", x(2, 3, 4), k([-1, 8]))
    case("RESHAPE", x(2, 3, 4), options="Reshape", newShape=[4, -1])
    case("RESHAPE", x(1, 1), options="Reshape", newShape=[0])
    case("SQUEEZE", x(1, 3, 1), options="Squeeze")
    case("SQUEEZE", x(1, 3, 1), options="Squeeze", squeezeDims=[-1])
    case("EXPAND_DIMS", x(2, 3), k(-2))
    case("TRANSPOSE", x(2, 3, 4), k([2, 0, 1]))
    case("TRANSPOSE", x(2, 3, 4), k([-1, 0, 1]))
    case("DEPTH_TO_SPACE", x(1, 2, 3, 8), options="DepthToSpace", blockSize=2)
    case("SPACE_TO_DEPTH", x(1, 4, 6, 3), options="SpaceToDepth", blockSize=2)
    case("SPACE_TO_BATCH_ND", x(1, 5, 4, 3), k([2, 3]), k([[1, 0], [1, 1]]))
    case("BATCH_TO_SPACE_ND", x(4, 3, 2), k([2]), k([[1, 0]]))
    case("PAD", x(2, 3), k([[0, 1], [2, 3]]))
    case("PADV2", x(2, 3), k([[0, 1], [2, 3]], "int64"), k(1.5, "float32"))
    case("MIRROR_PAD", x(3, 4), k([[0, 1], [2, 2]]), options="MirrorPad", mode=1, varied=False)
    case("DILATE", x(3, 4), k([2, 3]), k(0, "float32"))
    case("SLICE", x(4, 5, 6), k([1, 0, 2]), k([2, -1, 4]))
    all_masks: list[dict[str, Any]] = [
        {},
        {"beginMask": 1, "endMask": 6},
        {"shrinkAxisMask": 1},
        {"newAxisMask": 2},
        {"ellipsisMask": 1},
    ]
    for masks in all_masks:
        case("STRIDED_SLICE", x(4, 5, 6), k([1, -1, 0]), k([3, 0, 9]), k([1, -2, 2]), options="StridedSlice", **masks)
    case("STRIDED_SLICE", x(4, 9), k([1, 2]), k([2, 5]), k([1, 2]), options="StridedSlice", offset=True, varied=False)
    case("TILE", x(2, 3), k([2, 3]))
    case("BROADCAST_TO", x(3, 1), k([2, 3, 4]))
    case("BROADCAST_ARGS", k([2, 1, 4]), k([3, 1]), out="int32")
    case("GATHER", x(2, 5, 3), x(2, 4, dtype="int32"), options="Gather", axis=1, batchDims=1)
    case("GATHER", x(2, 5, 3), k(4), options="Gather", axis=-2)
    case("GATHER_ND", x(4, 5, 3), x(6, 2, dtype="int32"))
    case("SCATTER_ND", k([[1], [3]]), x(2, 3), k([5, 3]), varied=False)
    case("SPARSE_TO_DENSE", k([[0, 1]]), k([3, 4]), x(1), k(0, "float32"), options="SparseToDense", varied=False)
    case("EMBEDDING_LOOKUP", x(4, dtype="int32"), w(7, 3, 2))
    case(
        "EMBEDDING_LOOKUP_SPARSE",
        k([1, 2]),
        k([[0, 0], [1, 0]]),
        k([3, 2]),
        w(2),
        x(4, 5),
        options="EmbeddingLookupSparse",
        varied=False,
    )
    case("HASHTABLE_LOOKUP", x(4, dtype="int32"), k([0, 1, 2]), w(3, 5), out="float32 uint8")
    for kind in (1, 2):
        case("LSH_PROJECTION", w(3, 2), x(5, dtype="int32"), options="LSHProjection", type=kind, out="int32")
    case("ONE_HOT", x(2, 3, dtype="int32"), k(5), k(1, "float32"), k(0, "float32"), options="OneHot", axis=1)
    case("SHAPE", x(2, 3), options="Shape", outType=2, out="int32")
    case("RANK", x(2, 3), out="int32")
    case("FILL", k([2, 3]), x())
    case("RANGE", k(1), k(12), k(3), out="int32")
    case("WHERE", x(2, 3, dtype="bool"), out="int64")
    case("UNIQUE", x(5), options="Unique", out="float32 int32")
    case("MATRIX_DIAG", x(2, 3))
    case("MATRIX_SET_DIAG", x(2, 3, 4), x(2, 3), varied=False)
    limits = [k(5), k(0.5, "float32"), k(0.0, "float32")]
    case("NON_MAX_SUPPRESSION_V4", x(3, 4), x(3), *limits, out="int32 int32")
    case("NON_MAX_SUPPRESSION_V5", x(3, 4), x(3), *limits, k(0.0, "float32"), out="int32 float32 int32")
    case("RFFT2D", x(2, 5, 7), k([4, 8]), out="complex64")
    case("RANDOM_UNIFORM", k([2, 3]), options="Random")
    case("RANDOM_STANDARD_NORMAL", k([2, 3]), options="Random")
    case("MULTINOMIAL", x(2, 3), k(5), options="Random", out="int64")
    case("SKIP_GRAM", x(1, dtype="string"), options="SkipGram", ngramSize=2, maxSkipSize=1, out="string")
    case("DYNAMIC_UPDATE_SLICE", x(4, 3), x(2, 3), k([1, 0]))


def stablehlo_cases() -> None:
    for op in ("ADD", "MULTIPLY", "MAXIMUM", "MINIMUM"):
        case(f"STABLEHLO_{op}", x(2, 3), x(2, 3), varied=False)
    zero, add = k(0, "float32"), body("STABLEHLO_ADD", x(1), x(1))
    case(
        "STABLEHLO_PAD",
        x(3, 4),
        zero,
        options="StablehloPad",
        edgePaddingLow=[1, -1],
        edgePaddingHigh=[0, 2],
        interiorPadding=[2, 0],
    )
    case(
        "STABLEHLO_GATHER",
        x(5, 4, 3),
        x(2, 6, 1, dtype="int64"),
        options="StablehloGather",
        offsetDims=[1, 3],
        collapsedSliceDims=[0],
        startIndexMap=[0],
        indexVectorDim=2,
        sliceSizes=[1, 2, 3],
        stored=[(1, 1, 1, 1)],  # the kernel takes its result's rank from the file
        varied=False,
    )
    case(
        "STABLEHLO_SCATTER",
        x(5, 3),
        k([[1], [2]], "int64"),
        x(2, 3),
        options="StablehloScatter",
        updateWindowDims=[1],
        insertedWindowDims=[0],
        scatterDimsToOperandDims=[0],
        indexVectorDim=1,
        updateComputationSubgraphIndex=1,
        bodies=[add],
        varied=False,
    )
    case(
        "STABLEHLO_REDUCE_WINDOW",
        x(7, 9),
        zero,
        options="StablehloReduceWindow",
        windowDimensions=[2, 3],
        windowStrides=[2, 1],
        baseDilations=[2, 1],
        windowDilations=[1, 2],
        padding=[1, 0, 0, 2],
        bodySubgraphIndex=1,
        bodies=[add],
    )
    case(
        "REDUCE_WINDOW",
        x(7, 9),
        zero,
        *(k(list_, "int64") for list_ in ([2, 3], [2, 1], [1, 2])),
        options="ReduceWindow",
        reduceFunction=1,
    )
    twice, padded = body("TILE", x(2, 3), k([2, 1])), body("PAD", x(2, 3), k([[0, 1], [1, 1]]))
    case(
        "STABLEHLO_COMPOSITE",
        x(2, 3),
        options="StableHLOComposite",
        name="twice",
        decompositionSubgraphIndex=1,
        compositeAttributes=[0],
        bodies=[twice],
    )
    for choice in (0, 1):
        case(
            "IF",
            k([choice], "bool"),
            x(2, 3),
            options="If",
            thenSubgraphIndex=1,
            elseSubgraphIndex=2,
            bodies=[twice, padded],
        )
        case(
            "STABLEHLO_CASE",
            k([choice]),
            x(2, 3),
            options="StablehloCase",
            branchSubgraphIndices=[1, 2],
            bodies=[twice, padded],
        )


if __name__ == "__main__":
    for add_cases in (elementwise_cases, layer_cases, arranging_cases, stablehlo_cases):
        add_cases()
    write_cases("operators")
