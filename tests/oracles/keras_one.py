"""Writes tests/data/keras/keras1*, as Keras 1 saves and runs its layers.

Needs Keras 1.2.2, Theano 1.0.5, SciPy 1.2 and h5py 2.10, which run in Python 3.7. Set KERAS_BACKEND=theano, and
THEANO_FLAGS=cxx=,optimizer=None to do without a compiler.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import theano.ifelse  # noqa: F401  Keras 1 uses it without importing it.
from keras import backend
from keras import layers as L
from keras.models import Model, Sequential, model_from_json
from keras_runs import FOLDER, Shapes, report


def images(ordering: str) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """A name, the layers of a Sequential, and the shapes to run it on, with the channels last."""
    image = [(2, 7, 6, 3), (1, 8, 9, 3), (1, 7, 6, 2)]
    volume = [(1, 5, 6, 4, 2), (1, 6, 7, 5, 2)]
    for mode in ("valid", "same", "full"):
        yield f"convolution_{mode}", [L.Convolution2D(4, 3, 2, border_mode=mode, subsample=(2, 1))], image
    yield "atrous", [L.AtrousConvolution2D(4, 3, 2, atrous_rate=(2, 3), bias=False)], image
    made = (None, 15, 12, 4) if ordering == "tf" else (None, 4, 15, 12)
    yield "deconvolution", [L.Deconvolution2D(4, 3, 2, made, subsample=(2, 2))], image
    yield "local", [L.LocallyConnected2D(2, 3, 2, subsample=(2, 2))], image[:1]
    margins = [L.ZeroPadding2D((1, 2)), L.ZeroPadding2D((1, 2, 3, 0)), L.ZeroPadding2D({"left_pad": 1})]
    margins += [L.Cropping2D(((1, 0), (2, 1))), L.UpSampling2D((2, 1)), L.MaxPooling2D((3, 2), (1, 2))]
    yield "margins", margins, image[:2]
    yield "pooling", [L.AveragePooling2D((3, 3), (2, 2), "same"), L.GlobalMaxPooling2D()], image
    head = [L.BatchNormalization(axis=-1 if ordering == "tf" else 1), L.SpatialDropout2D(0.1), L.Flatten(), L.Dense(3)]
    yield "head", head, image
    solid = [L.Convolution3D(2, 2, 3, 1), L.ZeroPadding3D((1, 0, 2)), L.Cropping3D(), L.UpSampling3D((1, 2, 1))]
    yield "volume", [*solid, L.MaxPooling3D()], volume
    frames = [(2, 2, 5, 4, 3), (2, 3, 5, 4, 3)]
    yield "frames", [L.ConvLSTM2D(2, 3, 3, border_mode="same", return_sequences=True)], frames


def others() -> Iterator[tuple[str, list[Any], list[Any]]]:
    sequence = [(2, 9, 3), (1, 12, 3), (2, 9, 4)]
    vector = [(2, 5), (3, 4)]
    yield (
        "convolution_1",
        [L.Convolution1D(4, 3, subsample_length=2), L.AtrousConvolution1D(2, 2, atrous_rate=2)],
        sequence,
    )
    margins = [L.ZeroPadding1D(2), L.ZeroPadding1D((0, 1)), L.ZeroPadding1D({"right_pad": 3}), L.Cropping1D((1, 2))]
    yield "margins_1", [*margins, L.UpSampling1D(3), L.MaxPooling1D(3, 2), L.AveragePooling1D(2)], sequence
    yield "local_1", [L.LocallyConnected1D(2, 3), L.GlobalAveragePooling1D()], sequence[:1]
    for mode in ("cpu", "gpu"):
        cells = [cell(2, return_sequences=True, consume_less=mode) for cell in (L.LSTM, L.GRU, L.SimpleRNN)]
        yield f"recurrent_{mode}", [*cells, L.Bidirectional(L.GRU(3, consume_less=mode))], sequence[::2]
    yield "distributed", [L.TimeDistributedDense(4), L.TimeDistributed(L.Dense(2)), L.Permute((2, 1))], sequence[::2]
    yield (
        "dense",
        [L.Dense(4, bias=False), L.Highway(), L.MaxoutDense(3, 2), L.RepeatVector(2), L.Reshape((6,))],
        vector,
    )
    plain = [L.LeakyReLU(), L.ELU(), L.ThresholdedReLU(), L.GaussianNoise(0.1), L.Dropout(0.1), L.Masking()]
    yield "activations", [L.SReLU(), L.ParametricSoftplus(), L.PReLU(), *plain, L.BatchNormalization(mode=1)], vector
    yield "embedding", [L.Embedding(7, 3, input_length=5)], vector


def sequential(layers: list[Any], shape: tuple[int, ...]) -> Any:
    layers[0].batch_input_shape = (None, *shape[1:])
    layers[0].input_dtype = getattr(layers[0], "input_dtype", "float32")
    return Sequential(layers)


def merges() -> Iterator[tuple[str, Any, list[Any]]]:
    runs = [[(2, 3), (2, 4)], [(2, 3), (2, 5)]]
    for mode in ("sum", "mul", "ave", "max", "concat", "dot", "cos"):
        x, y = L.Input((3,), name="x"), L.Input((4,), name="y")
        yield f"merge_{mode}", Model([x, y], L.merge([L.Dense(4)(x), y], mode)), runs
    x, y = L.Input((3, 4), name="x"), L.Input((5, 4), name="y")
    yield "merge_matrices", Model([x, y], L.merge([x, y], "dot", dot_axes=2)), [[(2, 3, 4), (2, 5, 4)]]
    branches = [Sequential([L.Dense(2, input_dim=width, name=name)]) for name, width in [("left", 3), ("right", 4)]]
    yield "branches", Sequential([L.Merge(branches, "concat"), L.Dense(5)]), runs
    inner = Sequential([L.Dense(2, input_dim=3)])
    yield "nested", Sequential([inner, L.Dense(4)]), [[(2, 3)]]
    x = L.Input((3,), name="x")
    yield "shared", Model(x, L.merge([inner(x), inner(L.Dense(3)(x))], "concat")), [[(2, 3)]]


def run_model(name: str, built: Any, runs: list[Any]) -> str:
    model = model_from_json(built.to_json())
    function = backend.function([*model.inputs, backend.learning_phase()], model.outputs)

    def run(shapes: Shapes) -> Shapes:
        arrays = [np.ones(shape, model.inputs[index].dtype) for index, shape in enumerate(shapes)]
        return [result.shape for result in function([*arrays, 0])]

    return report(name, model, [f"#{index}" for index in range(len(model.inputs))], runs, run)


def channels_first(name: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    lead = 2 if name == "frames" else 1
    return (*shape[:lead], shape[-1], *shape[lead:-1])


def main() -> None:
    reports = []
    for ordering in ("th", "tf"):
        backend.set_image_dim_ordering(ordering)
        for name, layers, shapes in images(ordering):
            shapes = [channels_first(name, shape) for shape in shapes] if ordering == "th" else shapes
            reports.append(run_model(f"{name}_{ordering}", sequential(layers, shapes[0]), [[each] for each in shapes]))
    for name, layers, shapes in others():
        reports.append(run_model(name, sequential(layers, shapes[0]), [[each] for each in shapes]))
    reports += [run_model(*case) for case in merges()]
    (FOLDER / "keras1.runs").write_text("".join(reports))

    narrowed = L.Lambda(lambda t: t[:, :2], lambda shape: (shape[0], 2, *shape[2:]), name="takes_2")
    sequential([narrowed, L.Convolution2D(3, 2, 2, dim_ordering="th")], (1, 4, 5, 5)).save(FOLDER / "keras1_code.h5")


if __name__ == "__main__":
    main()
