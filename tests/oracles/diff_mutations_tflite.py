"""The one-operator models of tests/data/tflite, each with one option or small constant changed, as LiteRT runs them."""

import copy
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from diff_mutations import Mutation, in_child, other_values, outputs_differ

FOLDER = Path(__file__).resolve().parents[1] / "data/tflite"
TYPES = {0: np.float32, 2: np.int32, 4: np.int64}
# Their floating-point constants are weights, whose values `diff` does not compare.
WEIGHTED = ("CONV", "FULLY_CONNECTED", "LSTM", "RNN", "SVDF", "MATMUL", "LOOKUP", "DOT_GENERAL", "Conv")


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def run(model: Any) -> Any:
    def work() -> Any:
        resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(model_content=packed(model), num_threads=1, experimental_op_resolver_type=resolver)
        interpreter.allocate_tensors()
        random = np.random.default_rng(0)
        for each in interpreter.get_input_details():
            is_float = np.dtype(each["dtype"]).kind in "fc"
            values = random.normal(0, 2, each["shape"]) if is_float else random.integers(0, 2, each["shape"])
            interpreter.set_tensor(each["index"], np.asarray(values, each["dtype"]))
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    return in_child(work)


def with_random_weights(model: Any) -> Any:
    """Weights of zeros would hide most changes."""
    random = np.random.default_rng(1)
    for tensor in model.subgraphs[0].tensors:
        data = model.buffers[tensor.buffer].data
        if tensor.type == 0 and data is not None and len(data) > 4:
            model.buffers[tensor.buffer].data = (random.integers(-4, 5, len(data) // 4) / 4).astype("f4").view("u1")
    return model


def mutants(model: Any, has_weights: bool) -> Iterator[tuple[str, Any]]:
    op = model.subgraphs[0].operators[-1]
    for union in ("builtinOptions", "builtinOptions2"):
        for name, value in vars(getattr(op, union)).items() if getattr(op, union) else []:
            if "ubgraph" in name:
                continue
            for other in other_values(value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value):
                mutant = copy.deepcopy(model)
                setattr(getattr(mutant.subgraphs[0].operators[-1], union), name, other)
                yield name, mutant
    for place, index in enumerate(op.inputs if op.inputs is not None else []):
        tensor = model.subgraphs[0].tensors[index]
        data = model.buffers[tensor.buffer].data
        if index < 0 or data is None or tensor.type not in TYPES or (has_weights and tensor.type == 0):
            continue
        values = np.frombuffer(bytes(data), TYPES[tensor.type])
        for other in other_values(values.tolist() if values.size <= 16 else []):
            mutant = copy.deepcopy(model)
            mutant.buffers[tensor.buffer].data = np.array(other, values.dtype).view(np.uint8)
            yield f"input{place}", mutant


def mutations() -> Iterator[Mutation]:
    for path in sorted(FOLDER.glob("*.zip")):
        archive = zipfile.ZipFile(path)
        for member in archive.namelist():
            if not member.endswith(".tflite"):
                continue
            op = member.split(".")[0]
            model = with_random_weights(schema.ModelT.InitFromPackedBuf(archive.read(member), 0))
            original = packed(model)
            expected = run(model)
            if expected is None or outputs_differ(expected, run(model)):
                continue
            done = set()
            for name, mutant in mutants(model, any(part in op for part in WEIGHTED)):
                result = None if name in done else run(mutant)
                if result is not None and outputs_differ(expected, result):
                    done.add(name)
                    yield Mutation(f"{op}.{name}", original, packed(mutant))
