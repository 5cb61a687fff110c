"""Turns Python's arguments into the flags and arrays that the extension module takes."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict

from . import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "shapescope")
if sys.platform == "win32":
    PROGRAM += ".exe"
# HDF5 files are read in a child process, which must not be a fork of the interpreter.
_core.isolate_in_program(os.fsencode(PROGRAM))


class HasShape(Protocol):
    @property
    def shape(self) -> Any: ...


Flags: TypeAlias = list[tuple[str, str]]
Size: TypeAlias = int | str | range | None
Shape: TypeAlias = Sequence[Size] | str | HasShape
Inputs: TypeAlias = Mapping[str, Shape] | Shape


class Bindings(TypedDict, total=False):
    """The keywords that every function on models takes beside `inputs`."""

    dims: Mapping[str, int | range]
    input_types: Sequence[str]
    signature: str
    function: str
    ignore_declared: bool


def is_instance(value: object, module: str, name: str) -> bool:
    """Imports nothing: an object of a framework can only exist once the framework is loaded."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def path_bytes(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path cannot hold a null character")
    return encoded


def by_name(values: Any) -> dict[str, Any]:
    """A model's only input needs no name."""
    if values is None:
        return {}
    return dict(values) if isinstance(values, Mapping) else {"": values}


def size_text(size: Size) -> str:
    if isinstance(size, range):
        if size.step != 1 or not size:
            raise _core.Error(f"a range of sizes has a step of 1 and is not empty, unlike {size}")
        return f"{size.start}..{size.stop - 1}"
    if size is None or isinstance(size, str):
        return size or "?"
    try:
        return str(operator.index(size))
    except TypeError:
        raise TypeError(
            f"a size is an int, a name, a range or None, not {type(size).__name__}; several inputs go in a dict"
        ) from None


def shape_text(shape: Shape) -> str:
    if isinstance(shape, str):
        return shape
    sizes: Any = getattr(shape, "shape", shape)
    return f"[{', '.join(map(size_text, sizes))}]"


def flags_of(**options: object) -> Flags:
    """True is a switch, a list repeats its flag, and None and False leave theirs out."""
    flags = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                flags.append((name.replace("_", "-"), "" if value is True else str(value)))
    return flags


def listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def binding_flags(inputs: Inputs | None, bindings: Bindings) -> Flags:
    if unknown := sorted(bindings.keys() - Bindings.__optional_keys__):
        raise TypeError(f"unexpected keyword argument '{unknown[0]}'")
    return flags_of(
        input=[f"{name}={shape_text(shape)}" if name else shape_text(shape) for name, shape in by_name(inputs).items()],
        dim=[f"{name}={size_text(size)}" for name, size in bindings.get("dims", {}).items()],
        input_type=listed(bindings.get("input_types", [])),
        signature=bindings.get("signature"),
        function=bindings.get("function"),
        ignore_declared=bool(bindings.get("ignore_declared")),
    )


def as_array(value: Any) -> NDArray[Any]:
    """Row-major and in the machine's byte order; an array that is so already is not copied."""
    import numpy

    if is_instance(value, "torch", "Tensor"):
        value = (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy(force=True)
    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise _core.Error(f"an array must hold real numbers of at most 64 bits, not {array.dtype}")
    return numpy.require(array, array.dtype.newbyteorder("="), ["C_CONTIGUOUS", "ALIGNED"])


def typed_array(carried: Any, fed: Sequence[NDArray[Any]]) -> Any:
    """An array of the extension module in its own element type, or the narrowest of NumPy's that holds it."""
    import numpy

    if isinstance(carried, list):
        return [typed_array(item, fed) for item in carried]
    array, name = carried
    # A Reshape of an input is that input's memory, which a write to the result must not reach.
    if any(numpy.may_share_memory(array, given) for given in fed):
        array = array.copy()
    if name.startswith(("bfloat", "float4", "float6_", "float6e", "float8")):
        name = "float32"
    elif "int" in name and int(name.rpartition("t")[2]) < 8:
        name = name.rstrip("0123456789") + "8"
    return array.astype(name, copy=False)
