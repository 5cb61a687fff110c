"""Writes small ONNX files into tests/data/onnx: rule breakers, random graphs, and ONNX Runtime's shapes for them."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx_graph import Graph, open_session, runtime_tensors
from onnx_random_graphs import grow, run

FOLDER = Path(__file__).resolve().parents[1] / "data/onnx"
# A fixed sample, and seeds at which onnx_random_graphs.py found a kind of fault.
SEEDS = [*range(24), 25, 44, 47, 56, 78, 109, 214, 463, 1241, 3656]


def disagreements() -> onnx.ModelProto:
    """Where the specification and the runtime differ."""
    g = Graph(19)
    line, ten = g.input("line", [1, 1, 11]), g.input("ten", [1, 1, 10])
    ends = [g.constant([value]) for value in (-1, 2**63 - 1, 2, -1)]
    pooled = g.add("MaxPool", "pool", line, kernel_shape=[2], strides=[2], pads=[1, 1], ceil_mode=1)
    scaled = g.add("Resize", "resize", ten, "", g.constant([1, 1, 0.7], np.float32))
    return g.model([g.add("Slice", "slice", line, *ends), pooled, scaled])


def odd_names() -> onnx.ModelProto:
    g = Graph()
    x = g.add("Relu", '=SUM(A1) "%s" |<b>\x1b[2J', g.input("in=put", ["batch size", -1]))
    return g.model([g.add("Relu", "after", g.add("Mystery", "custom", x))])


def function_call(recursive: bool) -> onnx.ModelProto:
    join = helper.make_node("Concat", ["a", "b"], ["joined"], "join")
    join.attribute.append(helper.make_attribute_ref("axis", onnx.AttributeProto.INT, ref_attr_name="along"))
    body = helper.make_node("Join", ["a", "b"], ["joined"], domain="local") if recursive else join
    g = Graph()
    model = g.model([g.add("Join", "call", g.input("x", [2, 3]), g.input("y", [2, "K"]), domain="local", along=1)])
    model.functions.append(helper.make_function("local", "Join", ["a", "b"], ["joined"], [body], model.opset_import))
    return model


def external_target(location: str) -> onnx.ModelProto:
    g = Graph()
    target = TensorProto(name="target", data_type=TensorProto.INT64, dims=[2], data_location=TensorProto.EXTERNAL)
    target.external_data.add(key="location", value=location)
    g.stored.append(target)
    return g.model([g.add("Reshape", "reshape", g.input("x", [12]), "target")])


def with_default() -> onnx.ModelProto:
    g = Graph()
    g.stored.append(numpy_helper.from_array(np.array([3, 4]), g.input("target", [2], TensorProto.INT64)))
    g.stored.append(numpy_helper.from_array(np.ones((4, 2), np.float32), g.input("weights", [4, "K"])))
    return g.model([g.add("MatMul", "dense", g.add("Reshape", "reshape", g.input("x", [12]), "target"), "weights")])


def unfolded() -> onnx.ModelProto:
    """Sizes that follow from other sizes in ways that are not folded, and one that the data decide."""
    g = Graph()
    x = g.input("x", ["N", 3])
    sizes = g.add("Shape", "sizes", x)
    longest = g.many("TopK", "longest", [sizes, g.constant([1])], 2)[0]
    found = g.add("ArgMax", "found", x, keepdims=0)
    return g.model([g.add("ConstantOfShape", "by_sizes", longest), g.add("ConstantOfShape", "by_data", found)])


def folding() -> onnx.ModelProto:
    """Each node is named for the values that the runtime gives."""
    g, rng = Graph(19), np.random.default_rng(0)

    def some(low: int, high: int, *sizes: int) -> str:
        return g.constant(rng.integers(low, high + 1, sizes))

    def add(op: str, *inputs: str, **attributes: Any) -> None:
        g.add(op, str(len(g.nodes)), g.constant(rng.permutation(12).reshape(3, 4)), *inputs, **attributes)

    for axis in (0, 1, -1):
        for exclusive, reverse in product((0, 1), repeat=2):
            add("CumSum", g.constant(axis), exclusive=exclusive, reverse=reverse)
        add("Gather", some(-3, 2, 2, 2), axis=axis)
        add("GatherElements", some(-3, 2, 2, 3), axis=axis)
    for mode, pads in product(("constant", "edge", "reflect", "wrap"), ([1, 2, 2, 0], [0, -1, 1, 2])):
        add("Pad", g.constant(pads), g.constant(7), mode=mode)
    add("GatherND", some(-3, 2, 2, 1))
    add("GatherND", some(-3, 2, 2, 2, 2))
    add("GatherND", some(-3, 2, 3, 1), batch_dims=1)
    for reduction in ("none", "add", "mul", "min", "max"):
        add("ScatterElements", g.constant([[3, -4], [1, 2]]), some(0, 9, 2, 2), axis=1, reduction=reduction)
        add("ScatterND", g.constant([[-1], [0]]), some(0, 9, 2, 4), reduction=reduction)
    model = g.model([])
    values = runtime_tensors(open_session(model), {})
    for node in model.graph.node:
        node.name = str(values[node.output[0]].ravel().tolist())
    return model


def main() -> None:
    (FOLDER / "random").mkdir(parents=True, exist_ok=True)
    files = {
        "disagreements": disagreements(),
        "with_default": with_default(),
        "unfolded": unfolded(),
        "folding": folding(),
        "odd_names": odd_names(),
        "function": function_call(False),
        "recursive_function": function_call(True),
        "external": external_target("target.bin"),
        "external_outside": external_target("../target.bin"),
    }
    expected: dict[str, list[Any]] = {}
    for seed in SEEDS:
        model, choices = grow(seed)
        runs = [
            {"input": sizes, "tensors": {name: tensor.shape for name, tensor in tensors.items()}}
            for sizes, tensors in zip(choices, run(model, choices), strict=True)
            if tensors is not None
        ]
        if runs:
            files[f"random/{seed}"], expected[str(seed)] = model, runs[:2]
    for name, model in files.items():
        onnx.save(model, FOLDER / f"{name}.onnx")
    (FOLDER / "random.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
