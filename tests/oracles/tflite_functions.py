"""Converts TensorFlow functions that use tensor lists, Flex operators, computed sizes and several signatures.

Writes the models to functions.zip in tests/data/tflite, and their runs to functions.txt in the form that
tflite_cases.py describes, under the signatures' names. The shapes are those of TensorFlow's own run, since the
interpreter has no Flex delegate.
"""

import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tflite_cases import shapes_text

FOLDER = Path(__file__).parents[1] / "data/tflite"
Function = Callable[[Any], dict[str, Any]]


def recurrent(x: Any) -> dict[str, Any]:
    """As Keras writes a recurrent layer."""
    steps = tf.transpose(x, [1, 0, 2])
    length = tf.shape(steps)[0]
    inputs = tf.TensorArray(tf.float32, length).unstack(steps)

    def step(i: Any, state: Any, results: Any) -> Any:
        state = tf.tanh(state + inputs.read(i) @ tf.ones([3, 4]))
        return i + 1, state, results.write(i, state)

    start = (0, tf.zeros([tf.shape(x)[0], 4]), tf.TensorArray(tf.float32, length))
    _, last, results = tf.while_loop(lambda i, *_: i < length, step, start)
    return {"all": tf.transpose(results.stack(), [1, 0, 2]), "last": last}


def lists(x: Any) -> dict[str, Any]:
    ops, open_rank = tf.raw_ops, tf.constant(-1)
    read = {"element_shape": open_rank, "element_dtype": tf.float32}
    rows = ops.TensorListFromTensor(tensor=x, element_shape=open_rank)
    longer = ops.TensorListPushBack(input_handle=rows, tensor=x[0])
    shorter, popped = ops.TensorListPopBack(input_handle=rows, **read)
    placed = ops.TensorListScatterV2(tensor=x[:2], indices=[4, 1], element_shape=open_rank, num_elements=-1)
    return {
        "longer": ops.TensorListStack(input_handle=longer, **read),
        "shorter": ops.TensorListStack(input_handle=shorter, **read),
        "popped": popped,
        "placed": ops.TensorListStack(input_handle=placed, **read),
        "resized": ops.TensorListStack(input_handle=ops.TensorListResize(input_handle=rows, size=7), **read),
        "gathered": ops.TensorListGather(input_handle=rows, indices=[2, 0, 2], **read),
        "joined": ops.TensorListConcatV2(input_handle=rows, leading_dims=tf.zeros([0], tf.int64), **read)[0],
        "counted": tf.zeros([ops.TensorListLength(input_handle=longer)]),
    }


def growing_list(x: Any) -> dict[str, Any]:
    results = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    count = tf.shape(x)[1]
    _, results = tf.while_loop(lambda i, _: i < count, lambda i, to: (i + 1, to.write(i, x[:, i])), (0, results))
    return {"stacked": results.stack()}


def flex_operators(x: Any) -> dict[str, Any]:
    image, clip = x[tf.newaxis], x[tf.newaxis, :, :, :, tf.newaxis]
    wide = tf.cast(image, tf.float64)
    return {
        "erf": tf.math.erf(tf.roll(tf.math.cumprod(x), 1, 0)),
        "band": tf.linalg.band_part(x, 0, 1),
        "pooled": tf.nn.max_pool3d(clip, [2, 3, 1], [1, 2, 1], "VALID"),
        "averaged": tf.nn.avg_pool3d(clip, 2, [2, 1, 2], "SAME"),
        "crops": tf.image.crop_and_resize(image, tf.zeros([5, 4]), tf.zeros([5], tf.int32), [6, 7]),
        "convolved": tf.nn.bias_add(
            tf.nn.conv2d(wide, tf.ones([2, 3, 3, 5], tf.float64), [1, 2], "VALID"), tf.ones([5], tf.float64)
        ),
        "sliced": wide[..., 1:, 0],
        "turned": tf.transpose(wide, [3, 1, 0, 2]),
    }


def computed_sizes(x: Any) -> dict[str, Any]:
    sizes = tf.shape(x)
    scaled = tf.cast(tf.cast(sizes[:2], tf.float32) * [1.5, 0.75], tf.int32)
    return {
        "resized": tf.image.resize(x[tf.newaxis], scaled),
        "updated": tf.zeros(tf.tensor_scatter_nd_update(sizes, [[1]], [sizes[0] * 2])),
        "scattered": tf.zeros(tf.scatter_nd([[2], [0], [1], [0]], tf.concat([sizes, [1]], 0), [3])),
        "sparse": tf.zeros(tf.compat.v1.sparse_to_dense([0, 2], [4], sizes[:2], 2)),
        "greatest": tf.zeros(tf.math.unsorted_segment_max(sizes, [0, 0, 1], 2)),
        "counted": tf.range(3, sizes[1]),
    }


def detect(x: Any) -> dict[str, Any]:
    return {"boxes": tf.tile(x[:, :, :1], [1, 1, 4]), "scores": x[:, :, 0]}


def convert(signatures: dict[str, Any], halves: bool) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(tf.Module(), folder, signatures)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
        converter._experimental_lower_tensor_list_ops = False
        if halves:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.target_spec.supported_types = [tf.float16]
        return bytes(converter.convert())


def traced(function: Function, input_name: str = "x") -> Any:
    return tf.function(function).get_concrete_function(tf.TensorSpec([None, None, 3], name=input_name))


def with_signatures(repeats: int) -> bytes:
    signatures = {
        "detect": traced(detect, "image"),
        "flatten": traced(lambda x: {"flat": tf.reshape(x, [-1])}, "grid"),
        "repeat": traced(lambda x: {"repeated": tf.tile(x, [repeats, 1, 1])}, "rows"),
        "sum": traced(lambda x: {"total": tf.reduce_sum(x, 1)}, "rows"),
    }
    return convert(signatures, halves=False)


def outcome(function: Any, shape: list[int]) -> str:
    try:
        return shapes_text({name: list(result.shape) for name, result in function(np.ones(shape, np.float32)).items()})
    except tf.errors.InvalidArgumentError:
        return "fails"


def main() -> None:
    warnings.simplefilter("ignore")
    models, listing = {}, []
    for function in (recurrent, lists, growing_list, flex_operators, computed_sizes):
        name, graph = f"{function.__name__}.tflite", traced(function)
        models[name] = convert({"serving_default": graph}, halves=function is computed_sizes)
        for shape in ([4, 9, 3], [7, 4, 3], [2, 5, 3]):
            listing.append(f"{name} {shapes_text({'x': shape})} -> {outcome(graph, shape)}\n")
    models |= {"signatures.tflite": with_signatures(2), "signatures_longer.tflite": with_signatures(3)}
    with zipfile.ZipFile(FOLDER / "functions.zip", "w") as archive:
        for name, content in models.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    (FOLDER / "functions.txt").write_text("".join(listing))


if __name__ == "__main__":
    main()
