"""Writes the ONNX samples into assets/models, and ONNX Runtime's shapes for them into tests/data/onnx."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from onnx_graph import Graph, open_session, runtime_tensors

ROOT = Path(__file__).resolve().parents[2]


def conv(g: Graph, name: str, x: str, given: int, made: int, kernel: int = 3, stride: int = 1, pad: int = 1) -> str:
    weights = g.weight(f"{name}.weight", made, given, kernel, kernel), g.weight(f"{name}.bias", made)
    return g.add("Conv", name, x, *weights, kernel_shape=[kernel] * 2, strides=[stride] * 2, pads=[pad] * 4)


def pool(g: Graph, name: str, x: str) -> str:
    return g.add("MaxPool", name, x, kernel_shape=[2, 2], strides=[2, 2])


def dense(g: Graph, name: str, x: str, given: int, made: int) -> str:
    return g.add("Gemm", name, x, g.weight(f"{name}.weight", made, given), g.weight(f"{name}.bias", made), transB=1)


def project(g: Graph, name: str, x: str, given: int, made: int) -> str:
    return g.add("MatMul", name, x, g.weight(f"{name}.weight", given, made))


def lenet(g: Graph) -> str:
    x = g.input("image", ["N", 1, 32, 32])
    for stage, (given, made) in enumerate([(1, 6), (6, 16)], 1):
        x = conv(g, f"conv{stage}", x, given, made, kernel=5, pad=0)
        x = pool(g, f"pool{stage}", g.add("Relu", f"relu{stage}", x))
    x = g.add("Relu", "relu3", dense(g, "fc1", g.add("Flatten", "flatten", x), 400, 120))
    x = g.add("Relu", "relu4", dense(g, "fc2", x, 120, 84))
    return g.add("Softmax", "softmax", dense(g, "fc3", x, 84, 10))


def resnet(g: Graph) -> str:
    x = g.add("Relu", "stem/relu", conv(g, "stem/conv", g.input("image", ["N", 3, "H", "W"]), 3, 64, 7, 2, 3))
    x = g.add("MaxPool", "stem/pool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    given = 64
    for stage, made in enumerate([64, 128, 256, 512], 1):
        for block in (1, 2):
            name, stride = f"stage{stage}/block{block}", 1 if given == made else 2
            y = g.add("Relu", f"{name}/relu1", conv(g, f"{name}/conv1", x, given, made, stride=stride))
            y = conv(g, f"{name}/conv2", y, made, made)
            skip = x if given == made else conv(g, f"{name}/shortcut", x, given, made, 1, 2, 0)
            x, given = g.add("Relu", f"{name}/relu2", g.add("Add", f"{name}/add", y, skip)), made
    x = g.add("Flatten", "head/flatten", g.add("GlobalAveragePool", "head/pool", x))
    return dense(g, "head/fc", x, 512, 1000)


def unet(g: Graph) -> str:
    def block(name: str, x: str, given: int, made: int) -> str:
        x = g.add("Relu", f"{name}/relu1", conv(g, f"{name}/conv1", x, given, made))
        return g.add("Relu", f"{name}/relu2", conv(g, f"{name}/conv2", x, made, made))

    x, skips = g.input("image", ["N", 3, "H", "W"]), []
    for level, (given, made) in enumerate([(3, 8), (8, 16), (16, 32), (32, 64)], 1):
        skips.append(block(f"down{level}", x, given, made))
        x = pool(g, f"pool{level}", skips[-1])
    x = block("bottom", x, 64, 128)
    for level, made in zip((4, 3, 2, 1), (64, 32, 16, 8), strict=True):
        weight = g.weight(f"up{level}/enlarge.weight", 2 * made, made, 2, 2)
        x = g.add("ConvTranspose", f"up{level}/enlarge", x, weight, kernel_shape=[2, 2], strides=[2, 2])
        x = block(f"up{level}", g.add("Concat", f"up{level}/concat", x, skips.pop(), axis=1), 2 * made, made)
    return conv(g, "classes", x, 8, 2, kernel=1, pad=0)


def lstm(g: Graph) -> str:
    tokens = g.input("tokens", ["N", "T"], TensorProto.INT64)
    x = g.add("Gather", "embedding", g.weight("embedding.weight", 1000, 32), tokens)
    x = g.add("Transpose", "time_first", x, perm=[1, 0, 2])
    weights = g.weight("lstm.input", 2, 256, 32), g.weight("lstm.recurrent", 2, 256, 64), g.weight("lstm.bias", 2, 512)
    x = g.add("LSTM", "lstm", x, *weights, hidden_size=64, direction="bidirectional")
    x = g.add("Transpose", "batch_first", x, perm=[2, 0, 1, 3])
    x = g.add("Reshape", "join_directions", x, g.constant([0, 0, -1]))
    return g.add("Softmax", "tags", project(g, "scores", x, 128, 12))


def transformer(g: Graph) -> str:
    def norm(name: str, x: str) -> str:
        return g.add("LayerNormalization", name, x, g.weight(f"{name}.scale", 64), g.weight(f"{name}.bias", 64))

    def heads(name: str, x: str, order: list[int]) -> str:
        x = g.add("Reshape", f"{name}/heads", project(g, f"{name}/project", x, 64, 64), g.constant([0, 0, 4, 16]))
        return g.add("Transpose", f"{name}/transpose", x, perm=order)

    tokens = g.input("tokens", ["N", "S"], TensorProto.INT64)
    length = g.add("Gather", "embed/length", g.add("Shape", "embed/shape", tokens), g.constant(1))
    places = g.add("Range", "embed/count", g.constant(0), length, g.constant(1))
    words = g.add("Gather", "embed/words", g.weight("words", 1000, 64), tokens)
    x = g.add("Add", "embed/add", words, g.add("Gather", "embed/positions", g.weight("positions", 128, 64), places))
    y = norm("attention/norm", x)
    query, key = heads("attention/query", y, [0, 2, 1, 3]), heads("attention/key", y, [0, 2, 3, 1])
    value = heads("attention/value", y, [0, 2, 1, 3])
    y = g.add("Div", "attention/scale", g.add("MatMul", "attention/scores", query, key), g.constant(4, np.float32))
    y = g.add("MatMul", "attention/mix", g.add("Softmax", "attention/softmax", y), value)
    y = g.add("Transpose", "attention/transpose", y, perm=[0, 2, 1, 3])
    y = project(g, "attention/out", g.add("Reshape", "attention/merge", y, g.constant([0, 0, 64])), 64, 64)
    x = g.add("Add", "attention/add", x, y)
    y = g.add("Relu", "mlp/relu", project(g, "mlp/widen", norm("mlp/norm", x), 64, 256))
    return g.add("Add", "mlp/add", x, project(g, "mlp/narrow", y, 256, 64))


def broken_import(g: Graph) -> str:
    """A feature pyramid exported at a size that its strides do not divide."""
    x = g.add("Relu", "relu1", conv(g, "conv1", g.input("image", [1, 3, 150, 150]), 3, 16, stride=2))
    fine = g.add("Relu", "relu2", conv(g, "conv2", x, 16, 32))
    coarse = g.add("Relu", "relu3", conv(g, "conv3", pool(g, "pool", fine), 32, 32))
    coarse = g.add("Resize", "enlarge", coarse, "", g.constant([1, 1, 2, 2], np.float32), mode="linear")
    return conv(g, "heatmap", g.add("Add", "merge", fine, coarse), 32, 17, kernel=1, pad=0)


SAMPLES: dict[Callable[[Graph], str], list[int]] = {
    lenet: [2, 1, 32, 32],
    resnet: [1, 3, 65, 97],
    unet: [1, 3, 48, 32],
    lstm: [3, 7],
    transformer: [2, 9],
    broken_import: [1, 3, 148, 152],
}


def main() -> None:
    expected = {}
    for build, sizes in SAMPLES.items():
        graph = Graph()
        model = graph.model([build(graph)])
        onnx.save(model, ROOT / f"assets/models/{build.__name__}.onnx")
        given = model.graph.input[0]
        given.type.tensor_type.ClearField("shape")
        feed = np.zeros(sizes, onnx.helper.tensor_dtype_to_np_dtype(given.type.tensor_type.elem_type))
        tensors = runtime_tensors(open_session(model), {given.name: feed})
        expected[build.__name__] = {"input": sizes, "tensors": {name: t.shape for name, t in tensors.items()}}
    (ROOT / "tests/data/onnx").mkdir(exist_ok=True)
    (ROOT / "tests/data/onnx/samples.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
