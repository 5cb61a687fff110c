"""Checks `accepts` against ONNX Runtime on random graphs that compute indices from sizes, branch and loop.

Usage: onnx_accepted_sizes.py SHAPESCOPE [COUNT] [SEED]. No size that runs may be left out, an exact answer may hold no
size that fails, and a size that fails may not be called fine without a caveat.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

SIZES = range(1, 41)


class Graph:
    """Reads the vector x, of length T, and the bool flag."""

    def __init__(self, chance: random.Random, serials: Iterator[int]) -> None:
        self.chance = chance
        self.serials = serials
        self.nodes: list[onnx.NodeProto] = []

    def add(self, op: str, *inputs: str, **attributes: object) -> str:
        name = f"t{next(self.serials)}"
        node = helper.make_node(op, inputs, [name], name)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return name

    def integers(self, values: int | list[int]) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))

    def number(self) -> str:
        """A scalar that follows from T."""
        length = self.add("Size", "x")
        op = self.chance.choice(["", "", "Add", "Sub", "Div", "Min"])
        return self.add(op, length, self.integers(self.chance.randint(1, 9))) if op else length

    def positions(self) -> str:
        pick = self.chance.randint
        result = self.add("Range", self.integers(pick(0, 2)), self.number(), self.integers(pick(1, 2)))
        for _ in range(pick(0, 3)):
            op = self.chance.choice(["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Neg", "Slice", "Concat", "grid"])
            if op == "Neg":
                result = self.add(op, result)
            elif op == "Slice":
                result = self.add(op, result, self.integers([pick(-3, 3)]), self.integers([pick(-3, 30)]))
            elif op == "Concat":
                result = self.add(op, result, self.positions(), axis=0)
            elif op == "grid":
                column = self.add("Unsqueeze", result, self.integers([1]))
                other = self.chance.choice([result, column])
                grid = self.add(self.chance.choice(["Add", "Sub", "Max"]), column, other)
                result = self.add("Reshape", grid, self.integers([-1]))
            elif op in ("Div", "Mod", "Mul") or pick(0, 1):
                result = self.add(op, result, self.integers(pick(1, 12)))
            else:
                result = self.add(op, *self.chance.sample([result, self.number()], 2))
        return result

    def subgraph(self, depth: int, is_body: bool) -> onnx.GraphProto:
        inner = Graph(self.chance, self.serials)
        outputs = [helper.make_tensor_value_info(inner.demand(depth), TensorProto.FLOAT, [])]
        inputs = []
        if is_body:
            step, goes_on = (f"t{next(self.serials)}" for _ in range(2))
            inputs = [
                helper.make_tensor_value_info(step, TensorProto.INT64, []),
                helper.make_tensor_value_info(goes_on, TensorProto.BOOL, []),
            ]
            outputs.insert(0, helper.make_tensor_value_info(inner.add("Identity", goes_on), TensorProto.BOOL, []))
        return helper.make_graph(inner.nodes, "inner", inputs, outputs)

    def demand(self, depth: int) -> str:
        """A scalar, from layers that work only for some T."""
        pick = self.chance.randint
        kind = self.chance.choice(["index", "index", "pairs", "reshape"] + ["if", "if", "loop"] * depth)
        if kind == "index":
            table = self.add("ConstantOfShape", self.integers([pick(5, 40)])) if pick(0, 1) else "x"
            result = self.add("Gather", table, self.positions())
        elif kind == "pairs":
            rows = self.add("Unsqueeze", self.positions(), self.integers([1]))
            pairs = self.add("Concat", rows, self.add("Div", rows, self.integers(2)), axis=1)
            result = self.add("GatherND", self.add("ConstantOfShape", self.integers([30, pick(4, 20)])), pairs)
        elif kind == "reshape":
            result = self.add("Reshape", "x", self.integers([-1, pick(1, 4)]))
        elif kind == "if":
            flag = self.add("Less", self.number(), self.integers(pick(3, 20))) if pick(0, 1) else "flag"
            branches = [self.subgraph(depth - 1, False) for _ in range(2)]
            result = self.add("If", flag, then_branch=branches[0], else_branch=branches[1])
        else:
            steps = self.add("Div", self.number(), self.integers(pick(4, 12)))
            result = self.add("Loop", steps, "", body=self.subgraph(depth - 1, True))
        return self.add("ReduceSum", result, keepdims=0)


def write_model(seed: int, path: Path) -> None:
    graph = Graph(random.Random(seed), count())
    outputs = [helper.make_tensor_value_info(graph.demand(2 if seed % 2 else 0), TensorProto.FLOAT, [])]
    inputs = [
        helper.make_tensor_value_info("x", TensorProto.FLOAT, ["T"]),
        helper.make_tensor_value_info("flag", TensorProto.BOOL, []),
    ]
    whole = helper.make_graph(graph.nodes, "random", inputs, outputs)
    onnx.save(helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)


def runs_by_flag(path: Path) -> dict[int, list[bool]]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def runs(size: int, flag: bool) -> bool:
        try:
            session.run(None, {"x": np.zeros(size, np.float32), "flag": np.array(flag)})
        except Exception:  # noqa: BLE001 - the runtime's errors share no other base
            return False
        return True

    return {size: [runs(size, flag) for flag in (False, True)] for size in SIZES}


def verdict(program: str, path: Path, seed: int) -> str:
    def accepts(*flags: str) -> dict[str, Any]:
        done = subprocess.run([program, "accepts", str(path), "--json", *flags], capture_output=True, check=False)
        return dict(json.loads(done.stdout))

    truth = runs_by_flag(path)
    rule = accepts()["symbols"]["T"]
    for size, ran in truth.items():
        inside = rule["min"] <= size <= (size if rule["max"] is None else rule["max"])
        allowed = (inside and size % rule["period"] in rule["residues"]) or size in rule.get("also", [])
        if any(ran) and not allowed:
            return f"wrong: leaves out {size}"
        if allowed and rule["exact"] and not all(ran):
            return f"wrong: allows {size}"
    size = random.Random(seed).choice(SIZES)
    report = accepts("--dim", f"T={size}")
    if (any(truth[size]) and not report["any"]) or (report["any"] and not report["caveats"] and not all(truth[size])):
        return f"wrong: at {size}"
    return "exact" if rule["exact"] else "bound"


def main(program: str, how_many: str = "300", first_seed: str = "0") -> int:
    onnxruntime.set_default_logger_severity(4)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        for seed in range(int(first_seed), int(first_seed) + int(how_many)):
            write_model(seed, path)
            found = verdict(program, path, seed)
            tally[found.split(":")[0]] += 1
            if found.startswith("wrong"):
                print(f"seed {seed}: {found}")
    print(dict(tally))
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
