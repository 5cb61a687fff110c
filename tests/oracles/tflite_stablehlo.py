"""Writes tests/data/tflite/stablehlo.*: StableHLO's operators in TFLite models, as XLA runs them.

The interpreter has no kernel for most of these, so each case names the function of jax.lax that makes its operator.
"""

from typing import Any

import numpy as np
from jax import lax
from tflite_cases import Operand, body, case, k, write_cases, x

ZERO = k(0, "float32")


def hlo(name: str, reference: Any, *operands: Operand, **more: Any) -> None:
    """Settings go into the options that are named after the operator."""
    has_settings = more.keys() - {"out", "varied", "stored"}
    options = "Stablehlo" + name.title().replace("_", "") if has_settings else ""
    case(f"STABLEHLO_{name}", *operands, options=options, reference=reference, **more)


def elementwise_cases() -> None:
    unary = {"LOGISTIC": lax.logistic, "ABS": lax.abs, "COSINE": lax.cos, "EXPONENTIAL": lax.exp, "FLOOR": lax.floor}
    unary |= {"LOG": lax.log, "NEGATE": lax.neg, "RSQRT": lax.rsqrt, "TANH": lax.tanh, "CBRT": lax.cbrt}
    for name, function in unary.items():
        hlo(name, function, x(2, 3), varied=False)
    for name, binary in {"DIVIDE": lax.div, "POWER": lax.pow, "REMAINDER": lax.rem, "SUBTRACT": lax.sub}.items():
        hlo(name, binary, x(3, 4), x(3, 4))
    for name, binary in {"AND": lax.bitwise_and, "OR": lax.bitwise_or, "SHIFT_LEFT": lax.shift_left}.items():
        hlo(name, binary, x(3, 4, dtype="int32"), x(3, 4, dtype="int32"), out="int32")
    hlo("COMPARE", lax.lt, x(3, 4), x(3, 4), comparisonDirection=5, out="bool")
    hlo("SELECT", lax.select, x(3, 4, dtype="bool"), x(3, 4), x(3, 4))
    hlo("SELECT", lax.select, x(dtype="bool"), x(3, 4), x(3, 4))
    hlo("CLAMP", lax.clamp, ZERO, x(3, 4), x(3, 4))
    hlo("CONVERT", lambda a: lax.convert_element_type(a, np.int32), x(2, 3), out="int32")


def arranging_cases() -> None:
    hlo("RESHAPE", lambda a: lax.reshape(a, (4, 3)), x(2, 6), stored=[(4, 3)])
    hlo("IOTA", lambda: lax.broadcasted_iota(np.float32, (2, 5), 1), iotaDimension=1, stored=[(2, 5)])
    hlo("TRANSPOSE", lambda a: lax.transpose(a, (2, 0, 1)), x(2, 3, 4), permutation=[2, 0, 1])
    hlo("CONCATENATE", lambda *a: lax.concatenate(a, 1), x(2, 3), x(2, 4), dimension=1)
    hlo(
        "BROADCAST_IN_DIM",
        lambda a: lax.broadcast_in_dim(a, (2, 3, 4, 5), (1, 3)),
        x(3, 1),
        broadcastDimensions=[1, 3],
        stored=[(2, 3, 4, 5)],
    )
    hlo(
        "SLICE",
        lambda a: lax.slice(a, (1, 0), (6, 4), (2, 3)),
        x(6, 4),
        startIndices=[1, 0],
        limitIndices=[6, 4],
        strides=[2, 3],
    )
    hlo(
        "DYNAMIC_SLICE", lambda a, *starts: lax.dynamic_slice(a, starts, (2, 4)), x(5, 4), k(1), k(0), sliceSizes=[2, 4]
    )
    hlo(
        "DYNAMIC_UPDATE_SLICE",
        lambda a, b, *starts: lax.dynamic_update_slice(a, b, starts),
        x(5, 4),
        x(2, 4),
        k(1),
        k(0),
    )
    hlo(
        "PAD",
        lambda a, zero: lax.pad(a, zero, [(-2, 1, 1), (0, -3, 0)]),
        x(3, 4),
        ZERO,
        edgePaddingLow=[-2, 0],
        edgePaddingHigh=[1, -3],
        interiorPadding=[1, 0],
    )
    hlo(
        "GATHER",
        lambda a, at: lax.gather(a, at, lax.GatherDimensionNumbers((0, 2), (1,), (1, 0)), (2, 1, 3)),
        x(2, 4, 3),
        x(5, 2, dtype="int32"),
        offsetDims=[0, 2],
        collapsedSliceDims=[1],
        startIndexMap=[1, 0],
        indexVectorDim=1,
        sliceSizes=[2, 1, 3],
    )
    less = body("STABLEHLO_COMPARE", x(), x(), out="bool")
    hlo(
        "SORT",
        lambda *a: lax.sort(a, 0),
        x(3, 4),
        x(3, 4),
        dimension=0,
        comparatorSubgraphIndex=1,
        bodies=[less],
        out="float32 float32",
    )
    hlo(
        "RNG_BIT_GENERATOR",
        lambda key: lax.rng_bit_generator(key, (2, 3)),
        x(4, dtype="uint32"),
        algorithm=0,
        stored=[(4,), (2, 3)],
        out="uint32 uint32",
        varied=False,
    )


def convolution_case(
    image: Operand,
    kernel: Operand,
    layouts: tuple[str, str, str],
    groups: int = 1,
    batch_groups: int = 1,
    spread: int = 1,
) -> None:
    axes = lax.conv_dimension_numbers(image.shape, kernel.shape, layouts)
    window: Any = ([2, 1], [(1, 0), (-1, 2)], [spread, 1], [1, 2])
    hlo(
        "CONVOLUTION",
        lambda a, b: lax.conv_general_dilated(a, b, *window, axes, groups, batch_groups),
        image,
        kernel,
        windowStrides=window[0],
        padding=[amount for pair in window[1] for amount in pair],
        lhsDilation=window[2],
        rhsDilation=window[3],
        inputBatchDimension=axes.lhs_spec[0],
        inputFeatureDimension=axes.lhs_spec[1],
        inputSpatialDimensions=list(axes.lhs_spec[2:]),
        kernelOutputFeatureDimension=axes.rhs_spec[0],
        kernelInputFeatureDimension=axes.rhs_spec[1],
        kernelSpatialDimensions=list(axes.rhs_spec[2:]),
        outputBatchDimension=axes.out_spec[0],
        outputFeatureDimension=axes.out_spec[1],
        outputSpatialDimensions=list(axes.out_spec[2:]),
        featureGroupCount=groups,
        batchGroupCount=batch_groups,
    )


def computing_cases() -> None:
    convolution_case(x(2, 9, 8, 3), x(3, 2, 3, 4), ("NHWC", "HWIO", "NHWC"))
    convolution_case(x(2, 6, 9, 8), x(4, 3, 3, 2), ("NCHW", "OIHW", "HNWC"), groups=2, spread=3)
    convolution_case(x(6, 9, 8, 3), x(3, 2, 3, 9), ("NHWC", "HWIO", "NCHW"), batch_groups=3)
    convolution_case(x(3, 9, 8, 4), x(3, 3, 2, 4), ("CHWN", "IHWO", "HWNC"), batch_groups=2)
    hlo(
        "DOT_GENERAL",
        lambda a, b: lax.dot_general(a, b, (((0, 3), (2, 1)), ((2,), (0,)))),
        x(3, 4, 5, 6),
        x(5, 6, 3, 7),
        lhsContractingDimensions=[0, 3],
        rhsContractingDimensions=[2, 1],
        lhsBatchingDimensions=[2],
        rhsBatchingDimensions=[0],
    )
    add = body("STABLEHLO_ADD", x(), x())
    hlo(
        "REDUCE",
        lambda a, zero: lax.reduce(a, zero, lax.add, (2, 0)),
        x(2, 3, 4),
        ZERO,
        dimensions=[2, 0],
        bodySubgraphIndex=1,
        bodies=[add],
    )
    hlo(
        "REDUCE_WINDOW",
        lambda a, zero: lax.reduce_window(a, zero, lax.add, (3, 2), (2, 1), [(0, 1), (1, 1)], (1, 2), (2, 1)),
        x(4, 5),
        ZERO,
        windowDimensions=[3, 2],
        windowStrides=[2, 1],
        padding=[0, 1, 1, 1],
        baseDilations=[1, 2],
        windowDilations=[2, 1],
        bodySubgraphIndex=1,
        bodies=[add],
    )
    hlo(
        "WHILE",
        lambda a: lax.while_loop(lambda b: b[0] > 0, lax.neg, a),
        x(1),
        condSubgraphIndex=1,
        bodySubgraphIndex=2,
        varied=False,
        bodies=[body("STABLEHLO_CONVERT", x(1), out="bool"), body("STABLEHLO_NEGATE", x(1))],
    )


if __name__ == "__main__":
    for add_cases in (elementwise_cases, arranging_cases, computing_cases):
        add_cases()
    write_cases("stablehlo")
