"""Writes the neural networks in tests/data/coreml with coremltools' builder, and the Core ML sample.

Core ML itself runs only on Apple's systems, so each blob's shape comes from the same computation in torch or NumPy.
NAME.shapes has a line for each blob: its name, then its sizes. Needs coremltools and torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from coremltools.models import datatypes
from coremltools.models.neural_network import NeuralNetworkBuilder, flexible_shape_utils
from coremltools.models.pipeline import Pipeline
from coremltools.proto import Model_pb2

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/data/coreml"
zeros = np.zeros


class Network:
    """A builder that also notes each blob's shape. A layer and its output share a name."""

    def __init__(self, inputs: dict[str, Sequence[int]], exact: bool, mode: str | None = None) -> None:
        features = [(name, datatypes.Array(*shape)) for name, shape in inputs.items()]
        self.builder = NeuralNetworkBuilder(
            features, [("y", None)], mode=mode, disable_rank5_shape_mapping=exact, use_float_arraytype=True
        )
        self.shapes: dict[str, Sequence[int]] = {}

    def add(self, kind: str, name: str, source: str | list[str] | None, result: Any, **settings: Any) -> None:
        """`result` is an array, or a list of them for the outputs NAME0, NAME1..."""
        if source is not None:
            settings["input_name" if isinstance(source, str) else "input_names"] = source
        if isinstance(result, list):
            settings["output_names"] = [f"{name}{i}" for i in range(len(result))]
            self.shapes.update({f"{name}{i}": part.shape or (1,) for i, part in enumerate(result)})
        else:
            settings["output_name"] = name
            self.shapes[name] = result.shape or (1,)
        getattr(self.builder, f"add_{kind}")(name=name, **settings)

    def convolve(self, name: str, source: str, result: Any, channels: tuple[int, int], **settings: Any) -> None:
        kernel, stride, groups = settings.pop("kernel", 3), settings.pop("stride", 1), settings.pop("groups", 1)
        weights = zeros((kernel, kernel, channels[0], channels[1] // (groups if settings.get("is_deconv") else 1)))
        sizes = {"height": kernel, "width": kernel, "stride_height": stride, "stride_width": stride, "groups": groups}
        filters = {"kernel_channels": channels[0], "output_channels": channels[1], "W": weights}
        settings.setdefault("border_mode", "same")
        self.add(
            "convolution", name, source, result, b=zeros(channels[1]), has_bias=True, **sizes, **filters, **settings
        )

    def save(self, name: str) -> None:
        save(name, self.builder.spec, self.shapes)


def save(name: str, spec: Any, shapes: dict[str, Sequence[int]]) -> None:
    (FOLDER / f"{name}.mlmodel").write_bytes(spec.SerializeToString(deterministic=True))
    lines = [" ".join(map(str, [blob, *shape])) + "\n" for blob, shape in shapes.items()]
    (FOLDER / f"{name}.shapes").write_text("".join(lines))


def make_image(feature: Any, height: int, width: int) -> None:
    image = feature.type.imageType
    image.height, image.width, image.colorSpace = height, width, image.BGR


def add_windows(net: Network, x: torch.Tensor) -> None:
    image = x[0]
    padded = F.pad(image, (0, 3, 1, 2))
    pads = {"padding_top": 1, "padding_bottom": 2, "padding_right": 3, "border_mode": "valid"}
    valid = F.conv2d(padded, torch.zeros(6, 2, 3, 3), stride=2, dilation=(2, 1), groups=2)[None]
    net.convolve("valid", "x", valid, (2, 6), stride=2, groups=2, dilation_factors=[2, 1], **pads)
    net.convolve("same", "x", F.conv2d(image, torch.zeros(2, 4, 3, 3), stride=2, padding=1)[None], (4, 2), stride=2)
    spread = F.conv_transpose2d(image, torch.zeros(4, 1, 3, 3), stride=2, groups=2)[None]
    net.convolve("deconvolution", "x", spread, (4, 2), stride=2, groups=2, is_deconv=True, border_mode="valid")
    window = {"height": 3, "width": 3, "stride_height": 2, "stride_width": 2}
    net.add("pooling", "pool", "x", F.max_pool2d(image, 3, 2)[None], layer_type="MAX", padding_type="VALID", **window)
    rounded_up = F.avg_pool2d(image, 3, 2, 1, ceil_mode=True)[None]
    last = {f"padding_{side}": 1 for side in ("top", "bottom", "left", "right")} | {"exclude_pad_area": False}
    net.add(
        "pooling", "last", "x", rounded_up, layer_type="AVERAGE", padding_type="INCLUDE_LAST_PIXEL", **window, **last
    )
    whole = x.mean((3, 4), keepdim=True)
    net.add("pooling", "global", "x", whole, layer_type="AVERAGE", padding_type="VALID", is_global=True, **window)
    net.add("padding", "pad", "x", F.pad(x, (1, 2, 3, 4)), left=1, right=2, top=3, bottom=4, padding_type="reflection")
    net.add("crop", "crop", ["x"], x[..., 3:-4, 1:-2], left=1, right=2, top=3, bottom=4, offset=[0, 0])
    net.add("crop", "crop_like", ["pad", "x"], x, left=0, right=0, top=0, bottom=0, offset=[2, 1])
    scaled = F.interpolate(image, scale_factor=(2, 3))[None]
    net.add("upsample", "nearest", "x", scaled, scaling_factor_h=2, scaling_factor_w=3)
    centred = {"mode": "BILINEAR", "linear_upsample_mode": "ALIGN_CORNERS_FALSE"}
    scaled = F.interpolate(image, scale_factor=(1.25, 0.5))[None]
    net.add("upsample", "fractional", "x", scaled, scaling_factor_h=1.25, scaling_factor_w=0.5, **centred)
    size = {"target_height": 5, "target_width": 7}
    net.add("resize_bilinear", "resize", "x", F.interpolate(image, (5, 7))[None], mode="UPSAMPLE_MODE", **size)
    net.add("load_constant", "boxes", None, zeros((1, 1, 4, 1, 1)), constant_value=zeros(4), shape=[4, 1, 1])
    net.add("crop_resize", "patches", ["x", "boxes"], F.interpolate(image, (5, 7))[None], **size)


def add_recurrent(net: Network, steps: torch.Tensor) -> None:
    def weights(gates: int, suffix: str = "") -> dict[str, Any]:
        parts = {"W_h": zeros((3, 3)), "W_x": zeros((3, 4)), "b": zeros(3)}
        return {name + suffix: [part] * gates if gates > 1 else part for name, part in parts.items()}

    def rank5(*results: torch.Tensor) -> list[torch.Tensor]:
        return [result[..., None, None] for result in results]

    sizes = {"hidden_size": 3, "input_size": 4}
    y, h = torch.nn.RNN(4, 3)(steps)
    net.add("simple_rnn", "rnn", ["steps"], rank5(y, h), activation="TANH", output_all=True, **sizes, **weights(1))
    y, h = torch.nn.GRU(4, 3)(steps)
    net.add("gru", "gru", ["steps", "rnn1"], rank5(y[-1:], h), reverse_input=True, **sizes, **weights(3))
    y, (h, c) = torch.nn.LSTM(4, 3)(steps)
    net.add("unilstm", "lstm", ["steps"], rank5(y, h, c), output_all=True, **sizes, **weights(4))
    y, (h, c) = torch.nn.LSTM(4, 3, bidirectional=True)(steps)
    both = rank5(y, h[:1], c[:1], h[1:], c[1:])
    net.add("bidirlstm", "both", ["steps"], both, output_all=True, **sizes, **weights(4), **weights(4, "_back"))


def image_layers() -> None:
    """All 39 kinds of the first Core ML, on a batch of 2."""
    net, x = Network({"x": (4, 10, 12)}, exact=False), torch.zeros(1, 2, 4, 10, 12)
    add_windows(net, x)
    vector = x[..., :1, :1]
    dense = {"b": zeros(2), "output_channels": 2, "has_bias": True}
    two = F.linear(x.flatten(2), torch.zeros(2, 480))[..., None, None]
    net.add("inner_product", "y", "x", two, W=zeros((2, 480)), input_channels=480, **dense)
    net.add("elementwise", "dot", ["global", "global"], vector.sum(2, keepdim=True), mode="DOT")
    net.add("embedding", "embedding", "dot", two, W=zeros((2, 9)), input_dim=9, **dense)
    net.add("activation", "leaky", "x", x, non_linearity="LEAKYRELU", params=[0.25])
    net.add("activation", "prelu", "x", x, non_linearity="PRELU", params=zeros(4))
    statistics = {name: zeros(4) for name in ("gamma", "beta", "mean", "variance")}
    net.add("batchnorm", "batchnorm", "x", x, channels=4, epsilon=0.125, **statistics)
    for kind in ("mvn", "l2_normalize", "softmax"):
        net.add(kind, kind, "x", x)
    net.add("lrn", "lrn", "x", x, alpha=1, beta=1, local_size=3)
    net.add("unary", "unary", "x", x, mode="power", alpha=2, shift=1)
    net.add("scale", "scale", "x", x, W=zeros(4), b=zeros(4), has_bias=True, shape_scale=[4], shape_bias=[4])
    net.add("bias", "bias", "x", x, b=zeros(120), shape_bias=[1, 10, 12])
    for mode in ("ADD", "MULTIPLY", "AVE", "MAX", "MIN"):
        net.add("elementwise", mode.lower(), ["global", "x"], vector + x, mode=mode)
    net.add("reduce", "reduce", "x", x.sum(3, keepdim=True), axis="H", mode="sum")
    net.add("reshape", "reshape", "x", x.reshape(1, 2, 8, 3, 20), target_shape=(8, 3, 20), mode=1)
    net.add("reshape", "sequence", "x", x.reshape(5, 2, 96, 1, 1), target_shape=(5, 96, 1, 1), mode=0)
    net.add("flatten", "flatten", "x", x.flatten(2)[..., None, None], mode=1)
    net.add("permute", "permute", "x", x.permute(4, 1, 0, 2, 3), dim=(3, 0, 1, 2))
    net.add("elementwise", "concat", ["x", "bias"], torch.cat([x, x], 2), mode="CONCAT")
    net.add("elementwise", "longer", ["x", "bias"], torch.cat([x, x]), mode="SEQUENCE_CONCAT")
    net.add("split", "split", "x", list(x.chunk(2, 2)))
    net.add("sequence_repeat", "steps", "global", vector.repeat(5, 1, 1, 1, 1), nrep=5)
    net.add("reorganize_data", "to_depth", "x", F.pixel_unshuffle(x, 2), mode="SPACE_TO_DEPTH", block_size=2)
    net.add("reorganize_data", "to_space", "x", F.pixel_shuffle(x, 2), mode="DEPTH_TO_SPACE", block_size=2)
    net.add("slice", "slice", "x", x[..., 2:-1:3], axis="width", start_index=2, end_index=-1, stride=3)
    add_recurrent(net, torch.zeros(5, 2, 4))
    net.builder.add_custom("custom", ["x"], ["mystery"]).custom.className = "Mystery"
    net.save("image_layers")


def add_elementwise(net: Network, x: Any, row: Any) -> None:
    keeping = (
        "copy clip ceil floor sign round exp2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf gelu"
    )
    for kind in f"{keeping} matrix_band_part lower_triangular upper_triangular clamped_relu argsort".split():
        net.add(kind, kind, "x", x)
    for kind in "add subtract multiply divide floor_div mod pow min max".split():
        net.add(f"{kind}_broadcastable", kind, ["row", "x"], row + x)
    for kind in ("equal", "not_equal", "less_than", "greater_than"):
        net.add(kind, kind, ["row", "x"], row + x)
    net.add("less_than", "at_most", ["x"], x, use_less_than_equal=True)
    net.add("greater_than", "at_least", ["x"], x, use_greater_than_equal=True)
    for mode in ("AND", "OR", "XOR", "NOT"):
        net.add("logical", mode.lower(), ["x"] if mode == "NOT" else ["row", "x"], x, mode=mode)
    net.add("where_broadcastable", "where", ["row", "x", "row"], np.where(row, x, row))
    net.add("softmax_nd", "softmax", "x", x, axis=1)
    net.add("cumsum", "cumsum", ["x"], x, axis=1)
    net.add("reverse", "reverse", "x", x, reverse_dim=[True, False, True])
    net.add("reverse_sequence", "reverse_sequence", ["x", "pair"], x)
    scales = {"gamma": zeros((3, 4)), "beta": zeros((3, 4))}
    net.add("layer_normalization", "layer_norm", "x", x, normalized_shape=[3, 4], **scales)


def add_sized(net: Network, x: Any, row: Any) -> None:
    net.add("get_shape", "sizes", "x", np.array(x.shape))
    for kind in ("fill", "random_normal", "random_uniform", "random_bernoulli"):
        net.add(f"{kind}_like", f"{kind}_like", "x", x)
        net.add(f"{kind}_static", f"{kind}_static", None, zeros((5, 6)), output_shape=(5, 6))
        net.add(f"{kind}_dynamic", f"{kind}_dynamic", "sizes" if kind == "fill" else ["sizes"], x)
    for kind, source in (("broadcast_to", "row"), ("reshape", "transpose")):
        net.add(f"{kind}_like", f"{kind}_like", [source, "x"], x)
        net.add(f"{kind}_dynamic", f"{kind}_dynamic", [source, "sizes"], x)
    net.add("broadcast_to_static", "broadcast", "row", np.broadcast_to(row, (7, 4)), output_shape=(7, 4))
    net.add("reshape_static", "reshape", "x", x.reshape(-1, 2), output_shape=(-1, 2))
    net.add("rank_preserving_reshape", "same_rank", "x", x.reshape(2, 6, -1), output_shape=(0, 6, -1))
    net.add("range_static", "range_static", None, np.arange(1, 4, 0.5), start=1, end=4, step=0.5)
    net.add("reduce_prod", "count", "sizes", np.prod(x.shape), keepdims=False, reduce_all=True)
    net.add("range_dynamic", "range_dynamic", ["count"], np.arange(2, x.size, 5), start=2, step=5)
    net.add("categorical_distribution", "samples", "x", zeros((2, 3, 7)), num_samples=7)


def add_indexing(net: Network, x: Any, pair: Any) -> None:
    whole = {"begin_masks": [False, True, False], "end_masks": [True, False, False], "strides": [1, -1, 2]}
    net.add("slice_static", "slice", "x", x[1:, :0:-1, 0:3:2], begin_ids=[1, 0, 0], end_ids=[0, 0, 3], **whole)
    element = {"begin_masks": [False], "end_masks": [False], "strides": [1], "squeeze_masks": [True]}
    net.add("slice_static", "one", "pair", pair[1], begin_ids=[1], end_ids=[2], **element)
    net.add("load_constant_nd", "starts", None, zeros(3), constant_value=np.array([1, 1, 2]), shape=[3])
    net.add("slice_dynamic", "slice_dynamic", ["x", "starts", "sizes"], x[1:, 1:, 2:])
    net.add("slice_by_size", "slice_by_size", ["x", "one"], x[:, 1:3], axis=1, size=2)
    windows = np.lib.stride_tricks.sliding_window_view(x, 3, 2)[:, :, ::2]
    net.add("sliding_windows", "windows", "x", windows, axis=2, window_size=3, step=2)
    net.add("gather", "gather", ["x", "pair"], x.take(pair, 1), axis=1)
    net.add("gather_nd", "gather_nd", ["x", "pair"], x[tuple(pair)])
    net.add("gather_along_axis", "along", ["x", "gather"], np.take_along_axis(x, zeros((2, 2, 4), int), 1), axis=1)
    net.add("scatter", "scatter", ["x", "pair", "gather"], x, axis=1)
    net.add("scatter_nd", "scatter_nd", ["x", "pair", "gather_nd"], x)
    net.add("scatter_along_axis", "scatter_along", ["x", "gather", "gather"], x, axis=1)
    net.add("one_hot", "one_hot", ["pair"], np.eye(5)[pair].T, one_hot_vector_size=5, axis=0)
    net.add("expand_dims", "column", "pair", pair[:, None], axes=[-1])
    table = {"vocab_size": 9, "embedding_size": 5, "W": zeros((5, 9)), "b": zeros(5)}
    net.add("embedding_nd", "embedding", "column", zeros((9, 5))[pair], **table)
    net.builder.add_where_nonzero("non_zero", "x", "non_zero")
    net.add("nms", "nms", ["x", "x"], [zeros((2, 6, 4)), zeros((2, 6, 4)), zeros((2, 6)), zeros(2)], max_boxes=6)


def add_volumes(net: Network, volume: torch.Tensor) -> None:
    filters = {"input_channels": 2, "output_channels": 3, "depth": 2, "height": 3, "width": 1, "b": None}
    result = F.conv3d(F.pad(volume, (0, 2, 0, 0, 1, 0)), torch.zeros(3, 2, 2, 3, 1), stride=(1, 2, 1))
    pads = {"padding_mode": "custom", "padding_front": 1, "padding_right": 2, "stride_height": 2}
    net.add("convolution3d", "conv3d", "volume", result, W=zeros((3, 2, 2, 3, 1)), has_bias=False, **filters, **pads)
    window = {f"{what}_{axis}": 2 for what in ("kernel", "stride") for axis in ("depth", "height", "width")}
    pooled = F.max_pool3d(volume, 2, ceil_mode=True)
    net.add("pooling3d", "pool3d", "volume", pooled, pooling_type="MAX", padding_mode="same", **window)
    net.add("global_pooling3d", "global3d", "volume", F.adaptive_avg_pool3d(volume, 1), pooling_type="AVERAGE")


def general_layers() -> None:
    """The kinds of any rank, but for the four that steer control."""
    x, row, pair, volume = zeros((2, 3, 4)), zeros(4), zeros(2, int), torch.zeros(1, 2, 5, 7, 9)
    net = Network({"x": x.shape, "row": row.shape, "pair": pair.shape, "volume": volume.shape}, exact=True)
    add_elementwise(net, x, row)
    net.add("transpose", "transpose", "x", x.transpose(2, 0, 1), axes=(2, 0, 1))
    add_sized(net, x, row)
    add_indexing(net, x, pair)
    add_volumes(net, volume)
    for kind in "l1 l2 max min sum mean logsum sumsquare logsumexp".split():
        net.add(f"reduce_{kind}", f"reduce_{kind}", "x", x.sum((0, 2)), axes=[0, -1], keepdims=False)
    net.add("argmax", "argmax", "row", row.argmax(), axis=0, keepdims=False)
    net.add("argmin", "argmin", "x", x.argmin(1, keepdims=True), axis=1)
    net.add("topk", "top", ["x"], list(torch.zeros(x.shape).topk(2, 1)), k=2, axis=1)
    net.add("concat_nd", "concat", ["x", "gather"], np.concatenate([x, x[:, :2]], -2), axis=-2)
    net.add("stack", "stack", ["x", "copy"], np.stack([x, x], 1), axis=1)
    net.add("split_nd", "split", "x", np.split(x, [1], 2), axis=2, split_sizes=[1, 3])
    net.add("tile", "tile", "x", np.tile(x, (2, 3)), reps=[2, 3])
    net.add("squeeze", "squeeze", "argmin", x[:, 0], axes=[1])
    net.add("flatten_to_2d", "matrix", "x", x.reshape(6, 4), axis=-1)
    net.add("constant_pad", "pad", ["x"], np.pad(x, [(0, 1), (2, 0), (3, 4)]), pad_amounts=[0, 1, 2, 0, 3, 4])
    given = {"pad_to_given_output_size_mode": True, "pad_amounts": [0, 0, 9, 0, 0, 2]}
    net.add("constant_pad", "pad_to", ["x"], np.pad(x, [(0, 0), (6, 0), (0, 0)]), **given)
    net.add("batched_mat_mul", "product", ["x", "x"], x @ x.swapaxes(1, 2), transpose_b=True)
    net.add("batched_mat_mul", "with_vector", ["x", "row"], x @ row[:, None])
    weights = {"weight_matrix_rows": 4, "weight_matrix_columns": 5, "W": zeros((4, 5))}
    net.add("batched_mat_mul", "y", ["x"], x @ zeros((4, 5)), **weights)
    net.save("general_layers")


def control_layers() -> None:
    """`grown` gains a row on each of 3 steps; `open` does so until a break; the branch's sides agree on one axis."""
    net = Network({"x": (2, 3), "flag": (1,)}, exact=True)

    def inside(spec: Any) -> NeuralNetworkBuilder:
        return NeuralNetworkBuilder(nn_spec=spec, disable_rank5_shape_mapping=True)

    for name in ("grown", "open"):
        net.builder.add_copy(f"start_{name}", "x", name)
        body = inside(net.builder.add_loop(f"loop_{name}", max_iterations=3).loop.bodyNetwork)
        body.add_constant_pad(f"pad_{name}", [name], f"longer_{name}", pad_amounts=[0, 1, 0, 0])
        body.add_copy(f"keep_{name}", f"longer_{name}", name)
    leave = body.add_branch("leave", "flag").branch
    inside(leave.ifBranch).add_loop_break("stop")
    inside(leave.elseBranch).add_loop_continue("go_on")
    branch = net.builder.add_branch("choose", "flag").branch
    inside(branch.ifBranch).add_tile("wide", "x", "y", reps=[1, 2])
    inside(branch.elseBranch).add_copy("plain", "x", "y")
    net.builder.add_concat_nd("use", ["grown", "open"], "joined", axis=0)
    net.shapes["grown"] = (5, 3)
    net.save("control_layers")


def pipeline() -> None:
    """A rank-5 stage, then a pipeline of an exact stage and a scaler, then a rank-5 classifier."""
    first = Network({"image": (3, 8, 12)}, exact=False)
    first.convolve("y", "image", zeros((1, 1, 2, 4, 6)), (3, 2), stride=2)
    make_image(first.builder.spec.description.input[0], 8, 12)
    first.builder.spec.description.output[0].type.multiArrayType.shape.extend([2, 4, 6])
    second = Network({"y": (2, 4, 6)}, exact=True)
    second.add("reduce_mean", "means", "y", zeros(2), axes=[1, 2], keepdims=False)
    second.builder.spec.description.output[0].name = "means"
    scaler = Model_pb2.Model(specificationVersion=1)
    scaler.scaler.scaleValue.append(2)
    for features, name in ((scaler.description.input, "means"), (scaler.description.output, "scaled")):
        features.add(name=name).type.multiArrayType.shape.append(2)
    last = Network({"scaled": (2,)}, exact=False, mode="classifier")
    last.add("softmax", "scores", "scaled", zeros((1, 1, 2, 1, 1)))
    last.builder.spec.description.output[0].name = "odds"
    last.builder.set_class_labels(["cat", "dog"], "label", "scores")

    inner = Pipeline([("y", datatypes.Array(2, 4, 6))], [("scaled", datatypes.Array(2))])
    inner.spec.pipeline.models.extend([second.builder.spec, scaler])
    whole = Model_pb2.Model(specificationVersion=4)
    whole.description.input.extend(first.builder.spec.description.input)
    whole.description.output.extend(last.builder.spec.description.output)
    whole.pipelineClassifier.pipeline.models.extend([first.builder.spec, inner.spec, last.builder.spec])
    whole.pipelineClassifier.pipeline.names.extend(["features", "middle", "head"])
    save("pipeline", whole, first.shapes | second.shapes | last.shapes)


def sample() -> None:
    """A small image-to-image network with flexible sizes. Its weights are zeros."""
    net = Network({"photo": (3, 256, 256)}, exact=False)
    builder, any_shape = net.builder, zeros(1)
    source = "photo"
    for name, channels, stride in (("stem", (3, 4), 1), ("down1", (4, 8), 2), ("down2", (8, 8), 2)):
        net.convolve(f"{name}/conv", source, any_shape, channels, stride=stride)
        scales = {"gamma": zeros(channels[1]), "beta": zeros(channels[1]), "channels": channels[1]}
        instance = {"compute_mean_var": True, "instance_normalization": True}
        net.add("batchnorm", f"{name}/norm", f"{name}/conv", any_shape, **scales, **instance)
        source = f"{name}/relu"
        net.add("activation", source, f"{name}/norm", any_shape, non_linearity="RELU")
    for name, channels, skip, mode in (("up1", (8, 8), "down1", "NN"), ("up2", (8, 4), "stem", "BILINEAR")):
        net.add("upsample", f"{name}/upsample", source, any_shape, scaling_factor_h=2, scaling_factor_w=2, mode=mode)
        net.convolve(f"{name}/conv", f"{name}/upsample", any_shape, channels)
        source = f"{name}/add"
        net.add("elementwise", source, [f"{name}/conv", f"{skip}/relu"], any_shape, mode="ADD")
    net.convolve("stylized", source, any_shape, (4, 3), kernel=1)
    builder.set_pre_processing_parameters(
        ["photo"], True, red_bias=-1, green_bias=-1, blue_bias=-1, image_scale=2 / 255
    )
    builder.spec.description.output[0].name = "stylized"
    sizes = flexible_shape_utils.NeuralNetworkImageSizeRange((64, 1024), (64, 1024))
    flexible_shape_utils.update_image_size_range(builder.spec, "photo", sizes)
    (ROOT / "assets/models/style_transfer.mlmodel").write_bytes(builder.spec.SerializeToString(deterministic=True))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for write in (image_layers, general_layers, control_layers, pipeline, sample):
        write()
