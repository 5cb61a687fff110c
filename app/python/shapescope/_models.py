"""The functions on models.

A model is a path, a file's bytes, an onnx.ModelProto, an ExportedProgram, a Keras model or a torch.nn.Module. `inputs`
gives shapes by input name, or one shape for the only input; a size is a number, a name, a range or None.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _core
from ._calls import PROGRAM, Bindings, Inputs, as_array, binding_flags, by_name, flags_of, listed, typed_array
from ._results import AcceptedSizes, Comparison, Drawing, Explanation, ShapeError, ShapeReport, with_stop
from ._sources import Source, source_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def infer(
    model: object, inputs: Inputs | None, bindings: Bindings, *, weights: bool = False
) -> tuple[_core.Inference, str | None]:
    flags = binding_flags(inputs, bindings) + flags_of(file_weights=weights)
    source = source_of(model, inputs, bindings, weights=weights)
    return _core.infer(source.given, flags + source.flags), source.stopped


def whole_source(model: object, inputs: Inputs | None, bindings: Bindings, **options: Any) -> Source:
    """Running or comparing the first part of a module would answer another question."""
    source = source_of(model, inputs, bindings, **options)
    if source.stopped is not None:
        inference = _core.infer(source.given, binding_flags(inputs, bindings) + source.flags)
        ShapeReport(inference, source.stopped).raise_for_error()
    return source


def with_fed_shapes(inputs: Inputs | None, fed: Mapping[str, Any]) -> Inputs | None:
    merged = {**by_name(inputs), **fed}
    return merged.get("", merged) if len(merged) == 1 else merged


def shapes(model: object, inputs: Inputs | None = None, **bindings: Unpack[Bindings]) -> ShapeReport:
    """Infers every tensor's shape. A layer that fails is in the report, and raises nothing."""
    return ShapeReport(*infer(model, inputs, bindings))


def accepts(model: object, inputs: Inputs | None = None, **bindings: Unpack[Bindings]) -> AcceptedSizes:
    """Says which input sizes the model takes."""
    return AcceptedSizes(*infer(model, inputs, bindings))


def explain(model: object, layer: str, inputs: Inputs | None = None, **bindings: Unpack[Bindings]) -> Explanation:
    """Shows how one layer gets its shape, or what a module takes, holds and gives."""
    inference, stopped = infer(model, inputs, bindings)
    return Explanation(with_stop(inference.explanation(layer), stopped))


def draw(
    model: object,
    inputs: Inputs | None = None,
    *,
    view: Literal["graph", "blocks", "layer", "field"] = "graph",
    select: str | None = None,
    open: Literal["auto", "all", "none"] = "auto",
    expand: str | Sequence[str] = (),
    direction: Literal["down", "right"] = "down",
    theme: Literal["light", "dark"] = "light",
    width: int | None = None,
    transparent: bool = False,
    shape_arithmetic: bool = False,
    one_channel: bool = False,
    file_weights: bool = False,
    **bindings: Unpack[Bindings],
) -> Drawing:
    """Draws the model with its shapes, or the layer `select` at work. The keywords are the flags of `draw`."""
    inference, stopped = infer(model, inputs, bindings, weights=file_weights)
    if stopped is not None:
        warnings.warn(stopped, stacklevel=2)
    flags = flags_of(view=view, select=select, open=open, expand=listed(expand), direction=direction, theme=theme)
    flags += flags_of(width=width, transparent=transparent, shape_arithmetic=shape_arithmetic)
    return Drawing(inference, flags + flags_of(one_channel=one_channel, file_weights=file_weights))


def run(
    model: object,
    feeds: Mapping[str, ArrayLike] | ArrayLike | None = None,
    *,
    inputs: Inputs | None = None,
    tensors: str | Sequence[str] = (),
    all: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **bindings: Unpack[Bindings],
) -> dict[str, Any]:
    """The outputs as NumPy arrays, and the `tensors` named or `all` of them. Inputs that are not fed are random.

    Raises ShapeError if a layer fails at these sizes.
    """
    flags = binding_flags(inputs, bindings) + flags_of(tensor=listed(tensors), all=all, seed=seed, threads=threads)
    fed = {name: as_array(value) for name, value in by_name(feeds).items()}
    source = whole_source(model, with_fed_shapes(inputs, fed), bindings, weights=True)
    arrays, notes = _core.run(source.given, flags, list(fed.items()))
    if arrays is None:
        raise ShapeError(notes.strip())
    # Random values are a surprise only beside fed ones.
    if notes and fed:
        warnings.warn(notes.strip(), stacklevel=2)
    return {name: typed_array(carried, list(fed.values())) for name, carried in arrays.items()}


def diff(
    a: object,
    b: object,
    inputs: Inputs | None = None,
    *,
    feeds: Mapping[str, ArrayLike] | ArrayLike | None = None,
    ignore_weights: bool = False,
    accept: str | Sequence[str] = (),
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    **bindings: Unpack[Bindings],
) -> Comparison:
    """Finds the first layer at which two models differ, in any formats. Both are run if they have weights."""
    flags = binding_flags(inputs, bindings) + flags_of(ignore_weights=ignore_weights, accept=listed(accept))
    flags += flags_of(tolerance=tolerance, seed=seed, threads=threads)
    fed = {name: as_array(value) for name, value in by_name(feeds).items()}
    first, second = (
        whole_source(model, with_fed_shapes(inputs, fed), bindings, weights=not ignore_weights, label=label)
        for model, label in ((a, b"the first model"), (b, b"the second model"))
    )
    return Comparison(_core.diff(first.given, second.given, flags, list(fed.items())))


def show(model: object, inputs: Inputs | None = None, **bindings: Unpack[Bindings]) -> None:
    """Opens the window on the model, and returns when it is closed."""
    flags = binding_flags(inputs, bindings)
    source = source_of(model, inputs, bindings, weights=True)
    words = [f"--{name}={value}" if value else f"--{name}" for name, value in flags + source.flags]
    if source.stopped is not None:
        warnings.warn(source.stopped, stacklevel=2)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.abspath(os.fsdecode(source.name))
        if source.contents is not None:
            path = os.path.join(folder, "model" + source.suffix)
            with open(path, "wb") as file:
                file.write(source.contents)
        window = subprocess.run([PROGRAM, *words, path], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if window.returncode != 0:
        reason = window.stderr.decode(errors="replace").strip().removeprefix("shapescope: ")
        raise _core.Error(reason or f"the window ended with status {window.returncode}")
