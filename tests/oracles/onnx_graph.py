"""A small builder of ONNX graphs, and a way to ask ONNX Runtime for every shape in one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

Sizes = Sequence[int | str]


class Graph:
    def __init__(self, opset: int = 17) -> None:
        self.opset = opset
        self.nodes: list[onnx.NodeProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.stored: list[TensorProto] = []

    def input(self, name: str, sizes: Sizes, element: int = TensorProto.FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, element, sizes))
        return name

    def weight(self, name: str, *sizes: int) -> str:
        """Its data lies in a file that does not exist, which keeps the model tiny."""
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=sizes, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="weights.bin")
        self.stored.append(tensor)
        return name

    def constant(self, values: Any, dtype: type = np.int64) -> str:
        self.stored.append(numpy_helper.from_array(np.array(values, dtype), f"constant{len(self.stored)}"))
        return self.stored[-1].name

    def many(self, op: str, name: str, inputs: Sequence[str], count: int, **attributes: Any) -> list[str]:
        outputs = [f"{name}:{index}" for index in range(count)]
        self.nodes.append(helper.make_node(op, inputs, outputs, name, **attributes))
        return outputs

    def add(self, op: str, name: str, *inputs: str, **attributes: Any) -> str:
        return self.many(op, name, inputs, 1, **attributes)[0]

    def model(self, outputs: Sequence[str]) -> onnx.ModelProto:
        results = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(self.nodes, "main", self.inputs, results, self.stored)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10, producer_name="shapescope")


def open_session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    """Every tensor is an output, nothing is optimised, and absent weights are zeros."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for tensor in copy.graph.initializer:
        if tensor.data_location == TensorProto.EXTERNAL:
            tensor.CopyFrom(numpy_helper.from_array(np.zeros(tensor.dims, np.float32), tensor.name))
    del copy.graph.output[:], copy.graph.value_info[:]
    copy.graph.output.extend(onnx.ValueInfoProto(name=name) for node in copy.graph.node for name in node.output if name)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(copy.SerializeToString(), options, ["CPUExecutionProvider"])


def runtime_tensors(session: onnxruntime.InferenceSession, feeds: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    results = zip(session.get_outputs(), session.run(None, dict(feeds)), strict=True)
    return {output.name: value for output, value in results if isinstance(value, np.ndarray)}


def evaluate(size: int | str | None, symbols: Mapping[str, int]) -> int | None:
    """A size from `shapescope shapes --json`; None where it is unknown or depends on the data."""
    if not isinstance(size, str):
        return size
    try:
        return int(eval(size, {"__builtins__": {}, "min": min, "max": max}, dict(symbols)))
    except NameError:
        return None
    except ZeroDivisionError:
        return -1
