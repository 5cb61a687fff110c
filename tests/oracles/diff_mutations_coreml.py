"""The layers and operations of tests/data/coreml, each alone and with one parameter changed.

Core ML runs only on Apple's systems, so every parameter is taken to change the output but those in WITHOUT_EFFECT.
"""

import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from coremltools.proto import Model_pb2
from diff_mutations import Mutation, other_values

FOLDER = Path(__file__).resolve().parents[1] / "data/coreml"
# Patterns for "layer.parameter" where a change may do nothing: a bias, which is a weight; a parameter that another one
# overrides; a choice among axes of size 1; a bound that is never reached.
WITHOUT_EFFECT = "|".join(
    [
        r".*\.(hasBias\w*|validate_indices|pad|customPadding\w*|dilation(Factor|Width)|cellClipThreshold|num_?[sS]plits)",
        r"reduce\w*\.(axes|reduceAll|keep_dims)|reduceProd\.keepDims|argMax\.removeDim|(squeeze|expand_?[dD]ims)\..*",
        r"slice\w*\.(end\w*|beginMasks|strides|squeezeMasks)|reshape_like\.ends|scatter\.(indices|updates)",
        r"pooling\.(kernelSize|stride)|batchedMatmul\.transposeB",
    ]
)
WEIGHTS = r"weight\w*|\w*bias\w*|gamma|beta|mean|variance|peephole\w*"
WORDS = """same valid custom reflect replicate constant add update reverse relu sigmoid TANH_APPROXIMATION EXACT nearest
    bilinear border zeros DEFAULT ALIGN_CORNERS""".split()


def fields_of(message: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.message_type is None:
            if field.enum_type is not None:
                others = [each.number for each in field.enum_type.values if each.number != value]
            else:
                others = list(other_values(value if isinstance(value, (int, float, str, bytes)) else list(value)))
            yield (*path, field.name), others[:1]
        elif (
            hasattr(value, "DESCRIPTOR") and field.message_type.name != "WeightParams" and message.HasField(field.name)
        ):
            yield from fields_of(value, (*path, field.name))


def network_mutations(model: Any) -> Iterator[Mutation]:
    layers = list(model.neuralNetwork.layers)
    for index, layer in enumerate(layers):
        kind = layer.WhichOneof("layer")
        if kind in ("branch", "loop", "custom") or not layer.output:
            continue
        needed, kept = set(layer.input), [layer]
        for earlier in reversed(layers[:index]):
            if needed & set(earlier.output):
                needed |= set(earlier.input)
                kept.insert(0, earlier)
        alone = Model_pb2.Model(specificationVersion=model.specificationVersion)
        alone.description.input.extend(each for each in model.description.input if each.name in needed)
        for name in layer.output:
            alone.description.output.add(name=name).type.multiArrayType.dataType = 65568
        alone.neuralNetwork.arrayInputShapeMapping = model.neuralNetwork.arrayInputShapeMapping
        alone.neuralNetwork.imageInputShapeMapping = model.neuralNetwork.imageInputShapeMapping
        alone.neuralNetwork.layers.extend(kept)
        for path, others in fields_of(getattr(layer, kind)):
            for other in others:
                mutant = copy.deepcopy(alone)
                owner = getattr(mutant.neuralNetwork.layers[-1], kind)
                for name in path[:-1]:
                    owner = getattr(owner, name)
                try:
                    if isinstance(other, list):
                        getattr(owner, path[-1])[:] = other
                    else:
                        setattr(owner, path[-1], other)
                except ValueError:  # a negative size
                    continue
                yield Mutation(".".join([kind, *path]), serialized(alone), serialized(mutant))


def serialized(model: Any) -> bytes:
    return bytes(model.SerializeToString(deterministic=True))


def change_constant(value: Any) -> bool:
    tensor = value.immediateValue.tensor
    kind = tensor.WhichOneof("value") if value.HasField("immediateValue") else None
    if kind is None:
        return False
    values = getattr(tensor, kind).values
    if kind == "bytes":
        if value.type.tensorType.dataType != 10 or not 0 < len(values) <= 32:
            return False
        tensor.bytes.values = (np.frombuffer(values, np.float16) * np.float16(0.5) + np.float16(0.3)).tobytes()
    elif kind == "strings" and len(values) == 1 and values[0] in WORDS:
        place = WORDS.index(values[0])
        values[0] = WORDS[place - 1 if place % 2 else place + 1]
    elif kind != "strings" and 0 < len(values) <= 16:
        values[-1] = next(other_values(values[-1]))
    else:
        return False
    return True


def program_mutations(model: Any) -> Iterator[Mutation]:
    def block_of(own: Any) -> Any:
        function = own.mlProgram.functions["main"]
        return function.block_specializations[function.opset]

    def names_read(operation: Any) -> set[str]:
        return {binding.name for argument in operation.inputs.values() for binding in argument.arguments}

    operations = list(block_of(model).operations)
    for index, operation in enumerate(operations):
        if operation.type.startswith("const") or operation.blocks or not operation.outputs:
            continue
        needed, kept = names_read(operation), [operation]
        for earlier in reversed(operations[:index]):
            if needed & {each.name for each in earlier.outputs}:
                needed |= names_read(earlier)
                kept.insert(0, earlier)
        alone = Model_pb2.Model(specificationVersion=model.specificationVersion)
        alone.description.input.extend(each for each in model.description.input if each.name in needed)
        source, function = model.mlProgram.functions["main"], alone.mlProgram.functions["main"]
        function.opset = source.opset
        function.inputs.extend(each for each in source.inputs if each.name in needed)
        block_of(alone).operations.extend(kept)
        for each in block_of(alone).operations:
            each.attributes.pop("name", None)
        for output in operation.outputs:
            block_of(alone).outputs.append(output.name)
            alone.description.output.add(name=output.name).type.multiArrayType.dataType = 65568
        for parameter in sorted(operation.inputs):
            has_weights = (
                re.search("conv|linear$|norm|lstm|gru|rnn", operation.type) and operation.type != "local_response_norm"
            )
            if parameter == "x" or (has_weights and re.fullmatch(WEIGHTS, parameter)):
                continue
            mutant = copy.deepcopy(alone)
            *before, last = block_of(mutant).operations
            binding = last.inputs[parameter].arguments[0]
            makers = [each for each in before if each.type == "const" and each.outputs[0].name == binding.name]
            if change_constant(makers[0].attributes["val"] if makers else binding.value):
                yield Mutation(f"{operation.type}.{parameter}", serialized(alone), serialized(mutant))


def mutations() -> Iterator[Mutation]:
    for path in sorted(FOLDER.rglob("*.mlmodel")):
        model = Model_pb2.Model.FromString(path.read_bytes())
        is_program = model.WhichOneof("Type") == "mlProgram" and "main" in model.mlProgram.functions
        for mutation in program_mutations(model) if is_program else network_mutations(model):
            if mutation.mutant != mutation.original and not re.fullmatch(WITHOUT_EFFECT, mutation.setting):
                yield mutation
