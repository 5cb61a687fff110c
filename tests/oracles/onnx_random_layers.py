"""Adds random layers to a graph. Most fit the tensors at hand; some are wrong on purpose."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper
from onnx_graph import Graph

FAR = 2**63 - 1


class Grower:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.graph = Graph(self.random.choice([18, 19, 21, 22]))
        self.shapes: dict[str, tuple[int, ...]] = {}  # of the float tensors so far
        self.x = "x"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.shapes[self.x]

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.graph.add(op, f"{op}{len(self.graph.nodes)}", *inputs, **attributes)

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def some(self, low: int, high: int, count: int) -> list[int]:
        return [self.random.randint(low, high) for _ in range(count)]

    def nearly(self, value: int) -> int:
        return value + (self.random.random() < 0.04)

    def axis(self) -> int:
        return self.nearly(self.random.randint(-len(self.shape), max(len(self.shape) - 1, 0)))

    def other(self) -> str:
        """An earlier tensor, more often one of the same rank."""
        alike = [name for name, shape in self.shapes.items() if len(shape) == len(self.shape)]
        return self.random.choice(alike if self.random.random() < 0.8 else list(self.shapes))

    def numbers(self, *values: int) -> str:
        return self.graph.constant(list(values))

    def size(self, depth: int = 2) -> str:
        """A one-element tensor, computed from sizes as exporters do."""
        if depth == 0:
            source = self.other()
            axis = self.random.randrange(max(len(self.shapes[source]), 1))
            return self.add("Gather", self.add("Shape", source), self.numbers(axis))
        inner, kind = self.size(self.random.randrange(depth)), self.random.randrange(6)
        if kind == 0:
            return self.add(self.pick("Add", "Sub", "Min", "Max"), inner, self.size(0))
        if kind == 1:
            real = self.add("Cast", inner, to=TensorProto.FLOAT)
            factor = self.graph.constant(self.pick(0.5, 1.5, 0.7, 3, 0.1, -2), np.float32)
            real = self.add(self.pick("Floor", "Ceil", "Identity"), self.add(self.pick("Mul", "Div"), real, factor))
            return self.add("Cast", real, to=TensorProto.INT64)
        if kind == 2:
            test = self.add(self.pick("Less", "Equal", "GreaterOrEqual"), inner, self.numbers(*self.some(1, 9, 1)))
            return self.add("Where", test, self.size(0), inner)
        op = self.pick("Add", "Sub", "Mul", "Div", "Mod", "Min")
        return self.add(op, inner, self.numbers(self.pick(1, 2, 2, 3, 4, -1, -3)))

    def window(self, dilates: bool = True) -> dict[str, Any]:
        count = max(len(self.shape) - 2, 1)
        kernel = self.some(1, 4, count)
        window: dict[str, Any] = {"kernel_shape": kernel, "strides": self.some(1, 3, count)}
        if self.random.random() < 0.3:
            return window | {"auto_pad": self.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
        window["pads"] = [self.random.randrange(side) for side in kernel * 2]
        return window | ({"dilations": self.some(1, 2, count)} if dilates else {})


def convolution(g: Grower) -> str:
    window, channels = g.window(), g.nearly(g.shape[1] if len(g.shape) > 1 else 1)
    groups = g.pick(1, 1, max(channels, 1))
    if g.random.random() < 0.6:
        sizes = [groups * 2, channels // groups, *window["kernel_shape"]]
        return g.add("Conv", g.x, g.graph.constant(np.zeros(sizes), np.float32), group=groups, **window)
    weights = g.graph.constant(np.zeros([channels, 2, *window["kernel_shape"]]), np.float32)
    extra = [g.random.randrange(stride) for stride in window["strides"]]
    return g.add("ConvTranspose", g.x, weights, group=groups, output_padding=extra, **window)


def pool(g: Grower) -> str:
    if g.random.random() < 0.1:
        return g.add("GlobalAveragePool", g.x)
    op = g.pick("MaxPool", "AveragePool")
    return g.add(op, g.x, ceil_mode=g.pick(0, 1), **g.window(op == "MaxPool"))


def pad(g: Grower) -> str:
    if g.random.random() < 0.3:
        return g.add("Pad", g.x, g.add("Concat", g.size(), g.size(), axis=0), "", g.numbers(g.axis()))
    mode = g.pick("constant", "constant", "reflect", "edge")
    return g.add("Pad", g.x, g.numbers(*g.some(-1 if mode == "constant" else 0, 2, 2 * len(g.shape))), mode=mode)


def cut(g: Grower) -> str:
    def end() -> str:
        return g.size() if g.random.random() < 0.3 else g.numbers(g.pick(FAR, -FAR, 0, *g.some(-9, 9, 4)))

    return g.add("Slice", g.x, end(), end(), g.numbers(g.axis()), g.numbers(g.pick(1, 1, 1, 2, 3, -1, -2)))


def resize(g: Grower) -> str:
    if g.random.random() < 0.3:
        return g.add("Resize", g.x, "", "", g.size(), axes=[g.axis()])
    scales = [g.pick(0.5, 2, 1.5, 0.7, 1 / 3, 1) if axis > 1 else 1 for axis in range(len(g.shape))]
    return g.add("Resize", g.x, "", g.graph.constant(scales, np.float32))


def regroup(g: Grower) -> str:
    kind, rank = g.random.randrange(7), len(g.shape)
    if kind == 0:
        return g.add("Reshape", g.x, g.numbers(*g.pick([0, -1], [-1], [0, 0, -1], [-1, 2], [0, 3, -1], [2, -1, 2])))
    if kind == 1:
        return g.add("Reshape", g.x, g.add("Concat", g.size(g.pick(0, 1)), g.numbers(-1), axis=0))
    if kind == 2:
        return g.add("Flatten", g.x, axis=g.axis())
    if kind == 3:
        return g.add("Transpose", g.x, **({"perm": g.random.sample(range(rank), rank)} if rank else {}))
    if kind == 4:
        return g.add("Squeeze", g.x, *g.pick([], [g.numbers(g.axis())]))
    if kind == 5:
        return g.add("Unsqueeze", g.x, g.numbers(g.axis()))
    return g.add(g.pick("DepthToSpace", "SpaceToDepth"), g.x, blocksize=2)


def combine(g: Grower) -> str:
    op = g.pick("Add", "Mul", "Max", "Concat", "Concat", "MatMul", "Einsum")
    attributes: dict[str, Any] = {"Concat": {"axis": g.axis()}, "Einsum": {"equation": "...ij,...kj->...ik"}}
    return g.add(op, g.x, g.other(), **attributes.get(op, {}))


def divide(g: Grower) -> str:
    if g.random.random() < 0.3:
        pieces = g.add("SplitToSequence", g.x, g.graph.constant(g.pick(1, 2, 3)), axis=g.axis())
        if g.random.random() < 0.5:
            return g.add("SequenceAt", pieces, g.graph.constant(g.pick(0, -1, 2)))
        return g.add("ConcatFromSequence", pieces, axis=g.axis(), new_axis=g.pick(0, 1))
    count = g.pick(2, 3)
    return g.pick(*g.graph.many("Split", f"Split{len(g.graph.nodes)}", [g.x], count, axis=g.axis(), num_outputs=count))


def collapse(g: Grower) -> str:
    if g.random.random() < 0.3:
        return g.graph.many("TopK", f"TopK{len(g.graph.nodes)}", [g.x, g.size(1)], 2, axis=g.axis())[0]
    return g.add(g.pick("ReduceSum", "ReduceMean"), g.x, g.numbers(g.axis()), keepdims=g.pick(0, 1))


def enlarge(g: Grower) -> str:
    kind = g.random.randrange(3)
    if kind == 0:
        return g.add("Tile", g.x, g.numbers(*g.some(1, 2, len(g.shape))))
    if kind == 1:
        return g.add("Expand", g.x, g.add("Shape", g.other()))
    return g.add("ConstantOfShape", g.add("Concat", g.size(), g.size(), axis=0))


def look_up(g: Grower) -> str:
    if g.random.random() < 0.2:
        return g.add("Cast", g.add("NonZero", g.x), to=TensorProto.FLOAT)
    limit = g.add("Squeeze", g.size())
    places = g.add("Range", g.graph.constant(g.pick(0, 0, 2, -1)), limit, g.graph.constant(g.pick(1, 1, 2, -1)))
    return g.add("Gather", g.x, places, axis=g.axis())


def control(g: Grower) -> str:
    name = f"inner{len(g.graph.nodes)}"

    def body(suffix: str, inputs: list[ValueInfoProto], first: str, axis: int, flags: list[ValueInfoProto]) -> Any:
        node = helper.make_node("Concat", [first, g.x], [name + suffix], axis=axis)
        result = helper.make_tensor_value_info(name + suffix, TensorProto.FLOAT, None)
        return helper.make_graph([node], name + suffix, inputs, [*flags, result])

    if g.random.random() < 0.5:
        test = g.add("Less", g.size(1), g.numbers(g.pick(3, 6, 9)))
        yes, no = body("yes", [], g.x, g.axis(), []), body("no", [], g.other(), g.axis(), [])
        return g.add("If", test, then_branch=yes, else_branch=no)
    step = helper.make_tensor_value_info(name + "step", TensorProto.INT64, [])
    flag = helper.make_tensor_value_info(name + "flag", TensorProto.BOOL, [])
    held = helper.make_tensor_value_info(name + "held", TensorProto.FLOAT, None)
    grown = body("next", [step, flag, held], held.name, g.axis(), [flag])
    return g.add("Loop", g.add("Squeeze", g.size(1)), "", g.x, body=grown)


LAYERS: list[Callable[[Grower], str]] = [
    *[convolution, pool, cut, regroup, combine] * 2,
    *[pad, resize, divide, collapse, enlarge, look_up, control],
]
