"""Changes the rank or one size of each operand of valid nodes, and asks ONNX Runtime what comes out.

Writes them all as one graph, tests/data/onnx/operands.onnx. A node's name is the runtime's answer: the shapes of
its outputs, or "refused".
"""

import os
import pickle
import signal
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx_graph import open_session
from onnx_operand_nodes import MICROSOFT, STANDARD, Node

DOMAINS = {"": "", "ms": "com.microsoft", "ml": "ai.onnx.ml"}
OPSETS = {"": 24, "com.microsoft": 1, "ai.onnx.ml": 3}
REFUSED = "refused"
# Changes on which shapescope is known to differ, as "operand:shape".
LEFT_OUT = {
    # The runtime runs these, against the operator's own description.
    "ms.GatedRMSNorm": "1:",
    "ms.SkipLayerNormalization": "0:3,3,4 1:3,3,4",
    "ms.WordConvEmbedding": "0:1,2,5",
    # It refuses these for the values in an operand.
    "ms.GroupQueryAttention": "0:2,4,128",
    "ms.VarlenCausalConvWithState": "0:6,4",
    "ms.VarlenNGramHashMapping": "0:6 3:4",
    # It refuses these for their shapes, which shapescope lets pass.
    "ml.TreeEnsembleRegressor": "0:3",
    "ms.AttnLSTM": "0:5,2,4 1:1,8,8",
    "ms.CausalConvWithState": "1:5,1,3",
    "ms.MatMulIntegerToFloat": "2:2",
    "ms.MatMulNBits": "3:3,2",
    "ms.QGemm": "4: 5:",
    "ms.RotaryEmbedding": "0:2,3,9",
    "ms.MRotaryEmbedding": "0:2,2,3,7",
}


def changed(array: np.ndarray) -> Iterator[np.ndarray]:
    yield array[np.newaxis]
    if array.ndim == 0:
        yield np.stack([array, array])
    else:
        yield array[0, ...]
    for axis, size in enumerate(array.shape):
        yield np.take(array, [*range(size), size - 1], axis)


def variants(valid: Node) -> Iterator[tuple[str, Node]]:
    yield valid.op, valid
    for index, operand in enumerate(valid.inputs):
        for array in changed(operand) if operand is not None else ():
            inputs = (*valid.inputs[:index], array, *valid.inputs[index + 1 :])
            yield f"{valid.op} {index}:{','.join(map(str, array.shape))}", replace(valid, inputs=inputs)


def model_of(nodes: Sequence[tuple[str, Node]]) -> onnx.ModelProto:
    """Operands are stored, and equal ones are shared."""
    stored: dict[tuple[str, tuple[int, ...], str], onnx.TensorProto] = {}

    def name_of(array: np.ndarray | None) -> str:
        if array is None:
            return ""
        key = (array.dtype.str, array.shape, str(array.tolist()))
        return stored.setdefault(key, numpy_helper.from_array(array, f"c{len(stored)}")).name

    made = []
    for index, (name, node) in enumerate(nodes):
        prefix, _, op = node.op.rpartition(".")
        outputs = [f"{index}.{output}" for output in range(node.outputs)]
        inputs = [name_of(array) for array in node.inputs]
        made.append(helper.make_node(op, inputs, outputs, name, domain=DOMAINS[prefix] or None, **node.attributes))
    graph = helper.make_graph(made, "main", [], [], list(stored.values()))
    opsets = [helper.make_opsetid(*entry) for entry in OPSETS.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def answer(node: Node) -> str:
    model = model_of([("node", node)])
    if node.op in ("MaxRoiPool", "Multinomial", "RoiAlign"):  # the runtime lacks their latest versions
        model.opset_import[0].version = 21
    try:
        results = open_session(model).run(None, {})
    except Exception as error:  # the runtime's errors share no narrower class
        return f"{REFUSED} {error}"
    return " ".join("x".join(map(str, result.shape)) or "scalar" for result in results)


def answers(nodes: Sequence[Node]) -> list[str | None]:
    """None where the runtime crashes, which is why it runs in a child process."""
    found: list[str | None] = []
    while len(found) < len(nodes):
        reading, writing = os.pipe()
        if os.fork() == 0:
            with os.fdopen(writing, "wb", 0) as pipe:
                for node in nodes[len(found) :]:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 2)
                    pickle.dump(answer(node), pipe)
            os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as source:
            while source.peek(1):
                found.append(pickle.load(source))
        os.wait()
        if len(found) < len(nodes):
            found.append(None)
    return found


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    nodes = [entry for valid in STANDARD + MICROSOFT for entry in variants(valid)]
    named = []
    for (label, node), said in zip(nodes, answers([node for _, node in nodes]), strict=True):
        refused = said is None or said.startswith(REFUSED)
        if refused and label == node.op:
            raise SystemExit(f"the runtime refuses the valid {label}: {said}")
        if said is not None and label.partition(" ")[2] not in LEFT_OUT.get(node.op, "").split():
            named.append((REFUSED if refused else said, node))
    onnx.save(model_of(named), Path(__file__).resolve().parents[1] / "data/onnx/operands.onnx")
    print(f"{len(named)} of {len(nodes)} nodes, {sum(name == REFUSED for name, _ in named)} of them refused")


if __name__ == "__main__":
    main()
