"""Shows how `shapes` grows on models with many symbols: a decoder with one for each cache input, and a mixture of
experts, where the data decide how many tokens each expert gets.

Usage: symbol_scaling.py SHAPESCOPE [--instructions]. Each doubling of a model should about double the figure, which is
CPU time or, with Valgrind, millions of instructions. Needs the onnx package.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from cpu_time import cpu_seconds
from onnx import TensorProto, helper, numpy_helper

WIDTH = 8
REPEATS = 3


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[str] = []
        self.constants = [numpy_helper.from_array(np.zeros((WIDTH, WIDTH), np.float32), "w")]

    def input(self, name: str, shape: list[int | str]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def integers(self, values: int | list[int]) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values, np.int64), f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, op: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, None, None, None, **attributes))
        return name

    def feed_forward(self, x: str, depth: int) -> str:
        for _ in range(depth):
            x = self.add("Relu", self.add("MatMul", x, "w"))
        return x

    def save(self, path: Path) -> None:
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in self.outputs]
        graph = helper.make_graph(self.nodes, "bench", self.inputs, outputs, self.constants)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def decoder(blocks: int) -> Graph:
    graph = Graph()
    x = graph.input("x", ["batch", "sequence", WIDTH])
    mask = graph.input("mask", ["batch", "sequence", "total"])
    for block in range(blocks):
        caches = [graph.input(f"{kind}{block}", ["batch", f"past_{kind}{block}", WIDTH]) for kind in ("keys", "values")]
        keys, values = (graph.add("Concat", cache, graph.add("MatMul", x, "w"), axis=1) for cache in caches)
        graph.outputs += [keys, values]
        scores = graph.add("MatMul", x, graph.add("Transpose", keys, perm=[0, 2, 1]))
        attended = graph.add("MatMul", graph.add("Softmax", graph.add("Add", scores, mask)), values)
        x = graph.add("Add", x, graph.feed_forward(attended, 24))
    graph.outputs.append(x)
    return graph


def mixture(experts: int) -> Graph:
    """Each expert's result lives until all are joined."""
    graph = Graph()
    x = graph.input("x", ["tokens", WIDTH])
    for _ in range(2):
        choice = graph.add("ArgMax", x, axis=1, keepdims=0)
        places, results = [], []
        for expert in range(experts):
            chosen = graph.add("NonZero", graph.add("Equal", choice, graph.integers(expert)))
            places.append(graph.add("Transpose", chosen))
            results.append(graph.feed_forward(graph.add("GatherND", x, places[-1]), 4))
        for place, result in zip(places, results, strict=True):
            x = graph.add("ScatterND", x, place, result)
    graph.outputs.append(x)
    return graph


def milliseconds(command: list[str]) -> float:
    return 1e3 * min(cpu_seconds(command) for _ in range(REPEATS))


def million_instructions(command: list[str]) -> float:
    counting = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    report = subprocess.run(counting + command, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", report)[0].replace(",", "")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--instructions", action="store_true")
    arguments = parser.parse_args()
    measure, unit = (million_instructions, "M") if arguments.instructions else (milliseconds, "ms")
    cases: list[tuple[Callable[[int], Graph], list[int], str]] = [
        (decoder, [8, 16, 32, 64], "--json"),
        (mixture, [64, 128, 256, 512], "--summary"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        for build, sizes, flag in cases:
            for size in sizes:
                build(size).save(path)
                inference = measure([arguments.program, "accepts", str(path)])
                report = measure([arguments.program, "shapes", str(path), flag])
                figures = f"accepts {inference:6.0f} {unit}, shapes {flag} {report:6.0f} {unit}"
                print(f"{build.__name__} of {size:3}: {figures}", flush=True)


if __name__ == "__main__":
    main()
