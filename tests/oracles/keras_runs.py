"""Writes many small Keras models to one file in tests/data/keras, each with what it gave at several sizes.

    model NAME JSON
    weights [3,4] [4]
    run x=2,7 y=2,3 -> [2,4] [2,7]
    run x=2,5 y=2,3 -> fails

This module also runs in Python 3.7, for Keras 1.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

FOLDER = Path(__file__).resolve().parents[1] / "data/keras"
if TYPE_CHECKING:
    Shapes = Sequence[Sequence[int]]
else:
    Shapes = list
UNUSED = ("_initializer", "_regularizer", "_constraint", "compile_config", "registered_name")


def dims(shape: Iterable[Any]) -> str:
    return ",".join(map(str, shape))


def listed(shapes: Iterable[Any]) -> str:
    return "".join(f" [{dims(shape)}]" for shape in shapes)


def shortened(value: Any) -> Any:
    """Without the settings that only training reads, and with a Lambda's code left out."""
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items() if not key.endswith(UNUSED) and key != "code"}
    return [shortened(item) for item in value] if isinstance(value, list) else value


def report(
    name: str, model: Any, inputs: Sequence[str], runs: Iterable[Shapes], run: Callable[[Shapes], Shapes]
) -> str:
    """The first of the runs must work."""
    lines = [
        f"model {name} {json.dumps(shortened(json.loads(model.to_json())), separators=(',', ':'))}",
        "weights" + listed(weight.shape for weight in model.get_weights()),
    ]
    for index, shapes in enumerate(runs):
        try:
            result = listed(run(shapes))
        except Exception:  # Each backend has errors of its own.
            if index == 0:
                raise
            result = " fails"
        given = " ".join(f"{inputs[place]}={dims(shape)}" for place, shape in enumerate(shapes))
        lines.append(f"run {given} ->{result}")
    return "\n".join(lines) + "\n"
