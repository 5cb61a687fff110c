"""Writes the ML Programs in tests/data/coreml, and a neural network that the converter makes from one.

NAME.shapes has a line for each variable: its name, then the sizes that coremltools infers for it. Needs coremltools.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import get_new_symbol, types

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/coreml"
IMAGE = (1, 4, 10, 12)


def floats(*shape: int) -> Any:
    return np.zeros(shape, np.float32)


def apply(names: str, **parameters: Any) -> list[Any]:
    return [getattr(mb, name)(**parameters) for name in names.split()]


def elementwise(x: Any) -> list[Any]:
    mask = mb.greater(x=x, y=0.0)
    statistics = {"gamma": floats(4), "beta": floats(4)}
    return [
        *apply("abs acos asin atan atanh ceil cos cosh erf exp exp2 floor inverse log round rsqrt sign sin", x=x),
        *apply("sinh sqrt square tan tanh identity gelu relu relu6 sigmoid silu softmax softplus softsign", x=x),
        *apply("argsort band_part cumsum reverse l2_norm", x=x),
        *apply("threshold elu leaky_relu thresholded_relu", x=x, alpha=0.25),
        *apply("clip clamped_relu linear_activation scaled_tanh sigmoid_hard", x=x, alpha=0.25, beta=0.5),
        *apply("add sub mul real_div floor_div mod pow maximum minimum", x=floats(3, 1, 1, 1), y=x),
        *apply("equal not_equal greater_equal less less_equal", x=x, y=floats(1)),
        *apply("logical_and logical_or logical_xor", x=mask, y=mask),
        mb.logical_not(x=mask),
        mb.cast(x=x, dtype="int32"),
        mb.select(cond=mask, a=x, b=floats(2, 1, 1, 1)),
        mb.prelu(x=x, alpha=floats(4)),
        mb.softplus_parametric(x=x, alpha=floats(4), beta=floats(4)),
        mb.batch_norm(x=x, mean=floats(4), variance=floats(4), epsilon=0.125, name="batch_norm", **statistics),
        mb.instance_norm(x=x, **statistics),
        mb.layer_norm(x=x, axes=[1], **statistics),
        mb.layer_norm(x=x, axes=[2, 3], gamma=floats(10, 12)),
        mb.local_response_norm(x=x, size=3),
        *apply("reduce_l1_norm reduce_l2_norm reduce_log_sum reduce_log_sum_exp reduce_max", x=x, axes=[1, -1]),
        *apply("reduce_mean reduce_min reduce_prod reduce_sum reduce_sum_square", x=x, keep_dims=True),
        *apply("reduce_argmax reduce_argmin", x=x, axis=2),
    ]


def rearranging(x: Any) -> list[Any]:
    sizes = mb.shape(x=x)
    width = mb.slice_by_index(x=sizes, begin=[3], end=[4], squeeze_mask=[True])
    pair = np.array([0, 1], np.int32)
    elements: Any = np.zeros((1, 2, 10, 12), np.int32)
    picked, rows = mb.gather(x=x, indices=pair, axis=1), mb.gather_nd(x=x, indices=pair[None])
    to_batch = mb.space_to_batch(x=x, block_shape=[2, 2], paddings=[[1, 1], [0, 4]])
    return [
        mb.concat(values=[x, picked], axis=1),
        mb.concat(values=[x, x], axis=-1, interleave=True),
        mb.stack(values=[x, x], axis=1),
        *mb.split(x=x, split_sizes=[3, 7], axis=2),
        *mb.split(x=x, num_splits=2, axis=1),
        *mb.topk(x=x, k=3, axis=2),
        mb.tile(x=x, reps=[2, 1, 3, 1]),
        mb.flatten2d(x=x, axis=2),
        mb.pad(x=x, pad=[1, 2, 3, 4], mode="replicate"),
        mb.one_hot(indices=mb.cast(x=rows, dtype="int32"), one_hot_vector_size=5, axis=1),
        mb.range_1d(start=1, end=width, step=5),
        mb.fill(shape=sizes, value=1.0),
        *apply("random_bernoulli random_normal random_uniform", shape=sizes),
        mb.random_categorical(x=rows, size=7),
        mb.reshape(x=x, shape=mb.concat(values=[mb.expand_dims(x=width, axes=[0]), [-1]], axis=0)),
        mb.reshape(x=x, shape=[0, 0, 2, -1]),
        mb.expand_dims(x=x, axes=[-1]),
        mb.squeeze(x=x, axes=[0]),
        mb.transpose(x=x, perm=[0, 3, 1, 2]),
        *apply("depth_to_space space_to_depth", x=x, block_size=2),
        mb.pixel_shuffle(x=x, upscale_factor=2),
        mb.batch_to_space(x=to_batch, block_shape=[2, 2], crops=[[0, 1], [2, 0]]),
        mb.reverse_sequence(x=x, lengths=[2], seq_axis=1),
        mb.slice_by_index(x=x, begin=[0, 1, -2, 0], end=[1, 0, 2, 9], stride=[1, 1, -2, 4], end_mask=[False, True] * 2),
        mb.slice_by_size(x=x, begin=[0, 1, 2, 3], size=[1, -1, 4, 5]),
        mb.sliding_windows(x=x, axis=2, size=4, stride=3),
        mb.gather_along_axis(x=x, indices=elements, axis=1),
        mb.scatter(data=x, indices=pair, updates=picked, axis=1),
        mb.scatter_along_axis(data=x, indices=elements, updates=picked, axis=1),
        mb.scatter_nd(data=x, indices=pair[None], updates=rows),
    ]


def with_weights(x: Any) -> list[Any]:
    window = {"kernel_sizes": [3, 2], "strides": [2, 3], "pad_type": "custom", "pad": [1, 1, 0, 0]}
    state = floats(2, 3)

    def steps(function: Any) -> Any:
        """The converter fails if two recurrent layers share an input."""
        return mb.reshape(x=function(x=x), shape=[40, 2, 6])

    def cell(gates: int, suffix: str = "") -> dict[str, Any]:
        return {f"weight_ih{suffix}": floats(3 * gates, 6), f"weight_hh{suffix}": floats(3 * gates, 3)}

    both = {"initial_h": floats(2, 6), "initial_c": floats(2, 6), "direction": "bidirectional"}
    return [
        mb.conv(x=x, weight=floats(6, 2, 3, 3), groups=2, pad_type="custom", pad=[1, 2, 0, 3], name="conv"),
        mb.conv(x=steps(mb.sin), weight=floats(5, 2, 3), strides=[4], pad_type="same"),
        mb.conv_transpose(x=x, weight=floats(4, 3, 3, 3), strides=[2, 3], groups=2),
        *apply("avg_pool l2_pool max_pool", x=x, **window),
        mb.max_pool(x=x, kernel_sizes=[3, 3], strides=[2, 2], pad_type="custom", pad=[1] * 4, ceil_mode=True),
        mb.linear(x=steps(mb.sin), weight=floats(5, 6), bias=floats(5)),
        mb.matmul(x=x, y=x, transpose_x=True),
        mb.einsum(values=(x, mb.transpose(x=x, perm=[0, 3, 2, 1])), equation="nchw,nwhu->nchu"),
        *mb.rnn(x=steps(mb.cos), initial_h=state, direction="reverse", **cell(1)),
        *mb.gru(x=steps(mb.tan), initial_h=state, output_sequence=True, **cell(3)),
        *mb.lstm(x=steps(mb.exp), output_sequence=True, **both, **cell(4), **cell(4, "_back")),
        mb.crop(x=x, crop_height=[1, 2], crop_width=[3, 4]),
        mb.crop_resize(x=x, roi=floats(3, 1, 4, 1, 1), target_height=5, target_width=7),
        mb.resize_bilinear(x=x, target_size_height=5, target_size_width=7, sampling_mode="OFFSET_CORNERS"),
        mb.upsample_bilinear(x=x, scale_factor_height=1.25, scale_factor_width=0.5, align_corners=False, name="up"),
        mb.upsample_nearest_neighbor(x=x, scale_factor_height=2, scale_factor_width=3),
        *mb.non_maximum_suppression(
            boxes=mb.reshape(x=x, shape=[1, 120, 4]),
            scores=mb.reshape(x=x, shape=[1, 120, 4]),
            iou_threshold=0.5,
            score_threshold=0.5,
            max_boxes=9,
        ),
    ]


def control(x: Any) -> list[Any]:
    is_bright = mb.greater(x=mb.reduce_mean(x=x), y=0.5)
    chosen = mb.cond(pred=is_bright, _true_fn=lambda: mb.relu(x=x), _false_fn=lambda: mb.tanh(x=x))
    looped = mb.while_loop(
        _cond=lambda count, _: mb.less(x=count, y=3.0),
        _body=lambda count, y: (mb.add(x=count, y=1.0), mb.sin(x=y)),
        loop_vars=(mb.reduce_max(x=x), x),
    )
    return [chosen, *looped]


def convertible(x: Any) -> list[Any]:
    """What neural networks can do too."""
    return [*elementwise(x), *rearranging(x), *with_weights(x), *control(x)]


def ios15(x: Any) -> list[Any]:
    sampling = {"sampling_mode": "bilinear", "padding_mode": "constant", "padding_value": 0.0, "align_corners": True}
    sampling["coordinates_mode"] = "normalized_minus_one_to_one"
    items = mb.list_write(ls=mb.make_list(init_length=2, elem_shape=IMAGE), index=0, value=x)
    items = mb.list_scatter(ls=items, indices=[1], value=mb.expand_dims(x=x, axes=[0]))
    return [
        *convertible(x),
        mb.non_zero(x=x),
        mb.max_pool(x=x, kernel_sizes=[2, 2], strides=[11, 3], pad_type="custom", pad=[1, 1, 0, 0], ceil_mode=True),
        mb.resize_nearest_neighbor(x=x, target_size_height=5, target_size_width=7),
        mb.affine(x=x, transform_matrix=floats(1, 6), output_height=5, output_width=7, **sampling),
        mb.resample(x=x, coordinates=floats(1, 2, 3, 2), **sampling),
        mb.list_read(ls=items, index=1),
        mb.list_gather(ls=items, indices=[0, 1, 0]),
        mb.list_length(ls=items),
    ]


def ios17(x: Any) -> list[Any]:
    packed = {"quantized_data": np.zeros((5, 4, 3, 3), np.int8), "zero_point": np.int8(0), "scale": 0.5, "axis": 0}
    table = {"indices": np.zeros(3, np.uint8), "lut": floats(2), "shape": np.array([2, 12], np.uint32)}
    boxes = mb.reshape(x=x, shape=[1, 4, 120])
    return [
        mb.conv(x=x, weight=mb.constexpr_affine_dequantize(**packed), strides=[3, 3], pad_type="same_lower"),
        mb.linear(x=x, weight=mb.constexpr_lut_to_dense(**table)),
        mb.dequantize(input=mb.quantize(input=x, scale=0.5, output_dtype="int8"), scale=0.5),
        mb.fill_like(ref_tensor=x, value=1.0),
        mb.pixel_unshuffle(x=x, downscale_factor=np.uint32(2)),
        mb.reshape_like(x=x, ref_tensors=[x, x], begins=[2, 0], ends=[0, 2], end_masks=[True, False]),
        mb.reshape(x=x, shape=[-1, 0]),
        mb.resize(x=x, shape=[0, 7], resized_dims=np.uint32(2), sampling_mode="UNALIGN_CORNERS"),
        mb.crop_resize(x=x, boxes=floats(3, 4), box_indices=[0, 0, 0], target_height=5, target_width=7),
        mb.gather(x=x, indices=np.zeros((1, 3), np.int32), axis=2, batch_dims=1),
        *mb.non_maximum_suppression(boxes=boxes, scores=boxes, iou_threshold=0.5, max_boxes=9),
    ]


def ios18(x: Any, cache: Any) -> list[Any]:
    written = mb.slice_update(x=mb.read_state(input=cache), update=mb.cast(x=x, dtype="fp16"), begin=[0] * 4, end=IMAGE)
    keys = mb.cast(x=mb.coreml_update_state(state=cache, value=written), dtype="fp32")
    query = mb.slice_by_size(x=x, begin=[0] * 4, size=[-1, -1, 3, -1])
    # From 10 elements on, these amounts go to the weight file.
    padded = mb.pad(x=mb.expand_dims(x=x, axes=[0]), pad=np.arange(10, dtype=np.int32), name="padded")
    return [mb.scaled_dot_product_attention(query=query, key=keys, value=keys, name="attended"), padded]


def rare(x: Any) -> list[Any]:
    none: Any = np.zeros(0, np.int32)
    sizes = mb.shape(x=x)
    place = {"indices": np.array([1], np.int32), "updates": np.array([3], np.int32)}
    changed = [
        *(mb.scatter(data=sizes, mode=mode, **place) for mode in ("update", "add", "sub", "mul", "max", "min")),
        mb.scatter_along_axis(data=sizes, mode="update", **place),
        mb.scatter_nd(data=sizes, indices=place["indices"][None], updates=place["updates"], mode="update"),
    ]
    return [
        *apply("reduce_sum reduce_max", x=x, axes=none),
        mb.reduce_mean(x=x, axes=none, keep_dims=True),
        mb.squeeze(x=x, axes=none),
        mb.slice_by_size(x=x, begin=[0, -3, -4, 1], size=[1, 2, 4, -1]),
        mb.slice_by_size(x=x, begin=mb.sub(x=sizes, y=[1, 8, 12, 3]), size=[1, 2, 2, 3]),
        *(mb.fill(shape=each, value=1.0, name=f"filled_{i}") for i, each in enumerate(changed)),
    ]


def save(name: str, body: Callable[..., list[Any]], target: Any, *more_inputs: Any, **options: Any) -> None:
    is_network = target == ct.target.iOS14
    specs = [mb.TensorSpec(IMAGE), *more_inputs]
    program = mb.program(input_specs=specs, opset_version=ct.target.iOS15 if is_network else target)(body)
    if not is_network:
        options |= {"pass_pipeline": ct.PassPipeline.EMPTY, "compute_precision": ct.precision.FLOAT32}
    model = ct.convert(program, minimum_deployment_target=target, skip_model_load=True, **options)
    spec = model.get_spec()
    spec.description.ClearField("metadata")
    blobs = {blob for layer in spec.neuralNetwork.layers for blob in layer.output}
    lines = []
    for operation in model._mil_program.functions["main"].operations:
        for result in operation.outputs:
            wanted = result.name in blobs if is_network else not operation.op_type.startswith(("const", "coreml_"))
            if (
                wanted
                and not types.is_list(result.sym_type)
                and all(isinstance(n, int | np.integer) for n in result.shape)
            ):
                lines.append(" ".join(map(str, [result.name, *(result.shape or [1] * is_network)])) + "\n")
    (FOLDER / f"{name}.shapes").write_text("".join(lines))
    if is_network:
        (FOLDER / f"{name}.mlmodel").write_bytes(spec.SerializeToString(deterministic=True))
    else:
        write_package(FOLDER / f"{name}.mlpackage", spec, model.weights_dir if target == ct.target.iOS18 else None)


def write_package(package: Path, spec: Any, weights: str | None) -> None:
    """With fixed identifiers, so that the files change only when the models do."""
    shutil.rmtree(package, ignore_errors=True)
    inside = package / "Data/com.apple.CoreML"
    inside.mkdir(parents=True)
    (inside / "model.mlmodel").write_bytes(spec.SerializeToString(deterministic=True))
    if weights:
        shutil.copytree(weights, inside / "weights")
    items = {"root": {"name": "model.mlmodel", "path": "com.apple.CoreML/model.mlmodel"}}
    manifest = {"fileFormatVersion": "1.0.0", "itemInfoEntries": items, "rootModelIdentifier": "root"}
    (package / "Manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def flexible_classifier() -> None:
    @mb.program(input_specs=[mb.TensorSpec((1, 3, get_new_symbol(), get_new_symbol()))])
    def program(image: Any) -> Any:
        features = mb.conv(x=image, weight=floats(2, 3, 3, 3), strides=[2, 2], name="features")
        return mb.softmax(x=mb.reduce_mean(x=features, axes=[2, 3]), name="scores")

    sizes = ct.EnumeratedShapes([(1, 3, 32, 48), (1, 3, 64, 96)])
    inputs, labels = [ct.ImageType("image", sizes)], ct.ClassifierConfig(["cat", "dog"])
    spec = ct.convert(program, inputs=inputs, classifier_config=labels, skip_model_load=True).get_spec()
    spec.description.ClearField("metadata")
    write_package(FOLDER / "classifier.mlpackage", spec, None)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    save("converted", convertible, ct.target.iOS14)
    save("ios15", ios15, ct.target.iOS15)
    save("ios17", ios17, ct.target.iOS17)
    save("ios18", ios18, ct.target.iOS18, mb.StateTensorSpec(IMAGE, dtype=types.fp16))
    save("rare", rare, ct.target.iOS16)
    flexible_classifier()
