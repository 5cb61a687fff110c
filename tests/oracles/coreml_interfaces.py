"""Writes the packages in tests/data/coreml with several functions, and with lists of shapes for several inputs."""

import tempfile
from typing import Any

import coremltools as ct
from coreml_programs import FOLDER, write_package
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import get_new_symbol

OPTIONS = {"minimum_deployment_target": ct.target.iOS18, "skip_model_load": True}


def write(name: str, spec: Any) -> None:
    spec.description.ClearField("metadata")
    spec.mlProgram.ClearField("attributes")
    write_package(FOLDER / f"{name}.mlpackage", spec, None)


def functions() -> None:
    @mb.program(input_specs=[mb.TensorSpec((1, 8, 4))], opset_version=ct.target.iOS18)
    def prompt(tokens: Any) -> Any:
        return mb.reduce_sum(x=tokens, axes=[2], name="scores")

    @mb.program(input_specs=[mb.TensorSpec((1, 1, 4))], opset_version=ct.target.iOS18)
    def extend(tokens: Any) -> Any:
        return mb.reduce_sum(x=tokens, axes=[2], name="scores")

    @mb.program(input_specs=[mb.TensorSpec((2, 6))], opset_version=ct.target.iOS18)
    def embed(features: Any) -> Any:
        return mb.transpose(x=features, perm=[1, 0], name="turned")

    with tempfile.TemporaryDirectory() as folder:
        descriptor = ct.utils.MultiFunctionDescriptor()
        for name, program in (("prompt", prompt), ("extend", extend), ("embed", embed)):
            ct.convert(program, **OPTIONS).save(f"{folder}/{name}.mlpackage")
            descriptor.add_function(f"{folder}/{name}.mlpackage", "main", name)
        descriptor.default_function_name = "extend"
        ct.utils.save_multifunction(descriptor, f"{folder}/all.mlpackage")
        write("functions", ct.utils.load_spec(f"{folder}/all.mlpackage"))


def paired_lists() -> None:
    specs = [mb.TensorSpec((1, get_new_symbol())) for _ in range(3)]

    @mb.program(input_specs=specs, opset_version=ct.target.iOS18)
    def program(ids: Any, mask: Any, memory: Any) -> Any:
        return mb.concat(values=[ids, mask, memory], axis=1, name="joined")

    lengths = {"ids": (4, 6, 6, 9), "mask": (4, 6, 6, 9), "memory": (20, 30, 40, 30)}
    inputs = [ct.TensorType(name, ct.EnumeratedShapes([(1, n) for n in each])) for name, each in lengths.items()]
    write("paired", ct.convert(program, inputs=inputs, **OPTIONS).get_spec())


if __name__ == "__main__":
    functions()
    paired_lists()
