"""Writes a group of Keras layers to tests/data/keras as one model, with what it gave when it was run.

NAME.txt holds the model's parameter count and its weights' shapes, then for each run its inputs' shapes and its
outputs' types and shapes. No shape comes from Keras's own inference. This module also runs in Python 3.7, for
Keras 2.2.
"""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from keras_runs import FOLDER, dims, listed

# The batch, then each open axis in turn.
RUNS = [(2, 12, 16, 8), (3, 19, 13, 11)]


class Inputs:
    """Makes an input the first time that it is asked for."""

    SHAPES = {
        "image": (None, None, 4),
        "rgb": (None, None, 3),
        "planes": (4, None, None),
        "fixed": (6, 8, 4),
        "volume": (None, None, None, 2),
        "video": (None, 6, 8, 2),
        "sequence": (None, 6),
        "memory": (7, 6),
        "vector": (6,),
        "sound": (None,),
        "ids": (None,),
        "label": (1,),
        "tag": (1,),
        "square": (6, 6),
    }

    def __init__(self, library: Any) -> None:
        self.library = library
        self.made: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in self.made:
            dtype = "int32" if name in ("ids", "label") else "float32"
            self.made[name] = self.library.Input(self.SHAPES[name], name=name, dtype=dtype)
        return self.made[name]


def report(library: Any, model: Any, names: list[str]) -> str:
    lines = [f"parameters {model.count_params()}", "weights" + listed(weight.shape for weight in model.weights)]
    for sizes in RUNS:
        lines.append("run")
        arrays = []
        for index, name in enumerate(names):
            open_sizes = iter(sizes)
            shape = [size or next(open_sizes) for size in (None, *Inputs.SHAPES[name])]
            array = np.ones(shape, tf.as_dtype(model.inputs[index].dtype).name)
            # A matrix of ones has no inverse.
            arrays.append(array + np.eye(6, dtype="float32") if name == "square" else array)
            lines.append(f"input {name}={dims(shape)}")
        if tf.executing_eagerly():
            results = model([tf.constant(array) for array in arrays], training=False)
        else:
            results = library.backend.function(model.inputs, model.outputs)(arrays)
        for result in tf.nest.flatten(results):
            lines.append(f"output {tf.as_dtype(result.dtype).name} [{dims(result.shape)}]")
    return "\n".join(lines) + "\n"


def members_of(model: Any) -> dict[str, bytes]:
    """What a .keras archive holds beside the weights. The Keras of graph mode writes only the JSON."""
    if not tf.executing_eagerly():
        return {"metadata.json": b"{}", "config.json": model.to_json().encode()}
    with tempfile.TemporaryDirectory() as scratch:
        model.save(f"{scratch}/model.keras")
        with zipfile.ZipFile(f"{scratch}/model.keras") as saved:
            return {member: saved.read(member) for member in ("metadata.json", "config.json")}


def write_group(library: Any, prefix: str, group: Callable[[Any, Inputs], list[Any]]) -> None:
    library.backend.clear_session()
    inputs = Inputs(library)
    outputs = tf.nest.flatten(group(library, inputs))
    model = library.Model(list(inputs.made.values()), outputs)
    name = group.__name__ if group.__name__.startswith(prefix) else f"{prefix}_{group.__name__}"
    (FOLDER / f"{name}.txt").write_text(report(library, model, list(inputs.made)))
    with zipfile.ZipFile(FOLDER / f"{name}.keras", "w") as archive:
        for member, content in members_of(model).items():
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
