"""Writes small ONNX files into tests/data/onnx: rule breakers, random graphs, and ONNX Runtime's shapes for them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnx_graph import Graph
from onnx_random_graphs import grow, run

FOLDER = Path(__file__).resolve().parents[1] / "data/onnx"
# A fixed sample, and the seeds at which onnx_random_graphs.py found each kind of fault.
SEEDS = [*range(24), 44, 47, 109, 463, 1241, 3656]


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


def main() -> None:
    (FOLDER / "random").mkdir(parents=True, exist_ok=True)
    files = {
        "disagreements": disagreements(),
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
