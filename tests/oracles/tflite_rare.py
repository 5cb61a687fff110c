"""Writes tests/data/tflite/rare.*: uses of single operators that converters seldom write."""

from typing import Any

import numpy as np
from tflite_cases import case, k, w, write_cases, x

SAME, VALID = 0, 1


def add_cases() -> None:
    for count in (25, 29, 41, 49, 100):
        step = np.float32(1) / np.float32(count)
        case("RANGE", k(0, "float32"), k(1, "float32"), k(step, "float32"))
    for ends in ((0.1, 0.7, 0.1), (1.0, 0.1, -0.3), (0.5, 0.25, 0.125)):
        case("RANGE", *(k(end, "float32") for end in ends))
    for whole_ends in ((3, 3, 1), (5, 3, 1), (3, 5, -1), (5, 3, -1)):
        case("RANGE", *map(k, whole_ends), out="int32")

    case("FULLY_CONNECTED", x(3, 4), x(5, 4), options="FullyConnected")
    case("FULLY_CONNECTED", x(2, 3, 4), x(5, 4), options="FullyConnected", keepNumDims=True)
    case("SCATTER_ND", x(2, 1, dtype="int32"), x(2, 3), k([5, 3]))
    case("SELECT", x(2, 3, dtype="bool"), x(2, 1), x(2, 3), varied=False)
    case("REVERSE_SEQUENCE", x(3, 2, 4), k([1, 1]), options="ReverseSequence", seqDim=0, batchDim=1)
    case("EMBEDDING_LOOKUP", x(2, 4, dtype="int32"), w(7, 3), varied=False)
    case("RESIZE_BILINEAR", x(1, 4, 3), k([8, 6]), options="ResizeBilinear", varied=False)
    strides: dict[str, Any] = {"strideD": 1, "strideH": 1, "strideW": 1}
    case("CONV_3D", x(1, 2, 2, 2, 6), w(1, 1, 1, 3, 4), options="Conv3D", varied=False, **strides)

    for padding, height, width in ((SAME, 6, 8), (VALID, 5, 7)):
        window: dict[str, Any] = {"padding": padding, "strideH": 2, "strideW": 2}
        for batch, rows, filters in ((1, height, 2), (2, height, 2), (1, height + 1, 2), (1, height, 3)):
            image = x(batch, rows, width, 4)
            case("TRANSPOSE_CONV", k([1, 12, 16, 2]), w(filters, 3, 3, 4), image, options="TransposeConv", **window)
        clip = x(1, 2, height, width, 4)
        case("CONV_3D_TRANSPOSE", k([1, 2, 12, 16, 2]), w(1, 3, 3, 2, 4), clip, options="Conv3D", strideD=1, **window)

    for samples, size, stride in ((400, 100, 50), (100, 100, 50), (400, 64, 100), (9, 2, 1)):
        case("AudioSpectrogram", x(samples, 1), window_size=size, stride=stride, magnitude_squared=True)
    bands: dict[str, Any] = {"filterbank_channel_count": 40, "upper_frequency_limit": 4000, "lower_frequency_limit": 20}
    case("Mfcc", x(1, 7, 65), k(16000), dct_coefficient_count=10, **bands)


if __name__ == "__main__":
    add_cases()
    write_cases("rare")
