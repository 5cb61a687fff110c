"""Writes tests/data/keras/*_calls.runs, with the less usual ways to call a layer, and *_code.*, with Lambda layers.

Needs tensorflow, keras and tf-keras. A model runs without its own check of the input, as shapescope takes it.
"""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from keras_runs import FOLDER, Shapes, report, shortened

NAMES = ["x", "y", "z"]
# A name, the declared shapes, the function of the inputs, and the shapes to run it on.
Case = tuple[str, list[Any], Callable[..., Any], list[Any]]
SEQUENCE = (None, None, 4)
IMAGE = (None, None, None, 2)


def ones(*shape: int) -> Any:
    return tf.ones(shape)


def fractions(x: Any) -> Any:
    step = 1.0 / tf.cast(tf.shape(x)[1], "float32")
    return [tf.range(0.0, 1.0, step), tf.range(-0.3, 0.7, step), tf.range(0.1, 1.1, step)]


def constants(k: Any) -> Iterator[Case]:
    L = k.layers
    runs = [[(2, 3, 4)], [(2, 5, 4)], [(3, 3, 4)], [(1, 1, 4)]]
    one = [(2, None, 4)]
    yield "concatenate_between", one, lambda x: L.Concatenate(1)([x, ones(2, 2, 4), x]), runs
    yield "multiply", [(None, 3, 1)], lambda x: L.Multiply()([x, ones(1, 3, 2)]), [[(2, 3, 1)], [(2, 4, 1)]]
    yield "attention_query", one, lambda x: L.Attention()([ones(1, 2, 4), x]), runs
    yield "heads_query", one, lambda x: L.MultiHeadAttention(2, 3)(ones(2, 2, 4), x), runs[:3]
    yield "heads_value", one, lambda x: L.MultiHeadAttention(2, 3)(x, ones(2, 2, 3)), runs[:3]
    yield "heads_mask", one, lambda x: L.MultiHeadAttention(2, 3)(x, x, attention_mask=ones(1, 3, 3)), runs[:3]
    if k is keras:
        yield "state", one, lambda x: L.GRU(2)(x, initial_state=ones(2, 2)), runs[:3]
        yield "states", one, lambda x: L.LSTM(2)(x, [ones(2, 2), ones(2, 2)]), runs[:3]
        yield "add_array", one, lambda x: L.Add()([x, np.ones((2, 4), "float32")]), runs
    else:
        yield "concatenate_first", one, lambda x: L.Concatenate(1)([ones(2, 1, 4), x]), runs
        yield "add_lower_rank", one, lambda x: L.Add()([ones(2, 4), x]), runs
        yield "dot", one, lambda x: L.Dot(2)([ones(2, 1, 4), x]), runs[:3]
        yield "fractions", [(None, None, 4)], fractions, [[(1, n, 4)] for n in (7, 25, 41, 47, 49, 55, 61)]


def masks(k: Any) -> Iterator[Case]:
    L = k.layers

    def truth(tensor: Any) -> Any:
        return tensor > 0

    masked = [SEQUENCE, (None, None)]
    runs = [[(2, 5, 4), (2, 5)], [(3, 1, 4), (3, 1)], [(2, 5, 4), (2, 3)], [(2, 5, 4), (3, 5)]]
    runs += [[(2, 5, 4), (2, 7)], [(2, 5, 4), (1, 5)], [(2, 5, 4), (2, 1)]]
    recurrent = {
        "lstm": lambda: L.LSTM(3, return_sequences=True),
        "gru": lambda: L.GRU(3),
        "both": lambda: L.Bidirectional(L.SimpleRNN(3), "sum"),
    }
    for name, make in recurrent.items():
        yield f"mask_{name}", masked, lambda x, y, make=make: make()(x, mask=truth(y)), runs
        if k is keras:
            yield f"mask_{name}_third", masked, lambda x, y, make=make: make()(x, None, truth(y)), runs
    yield "mask_mean", masked, lambda x, y: L.GlobalAveragePooling1D()(x, truth(y)), runs
    yield "mask_keys", masked, lambda x, y: L.Attention()([x, x], [None, truth(y)]), runs
    yield "mask_softmax", [(None, 1), (None, None)], lambda x, y: L.Softmax()(x, truth(y)), [[(2, 1), (2, 1)]]
    if k is keras:
        yield "mask_steps", masked, lambda x, y: L.TimeDistributed(L.Flatten())(x, None, truth(y)), runs
    pairs = [SEQUENCE, SEQUENCE, (None, None, None)]
    crossed = [[(2, 5, 4), (2, 3, 4), mask] for mask in [(2, 5, 3), (1, 1, 3), (2, 5, 1), (2, 3, 5), (3, 5, 3)]]
    crossed += [[(2, 5, 4), (1, 3, 4), (2, 5, 3)], [(1, 5, 4), (2, 3, 4), (1, 5, 3)]]
    yield "mask_pairs", pairs, lambda x, y, z: L.MultiHeadAttention(2, 3)(x, y, attention_mask=z), crossed
    if k is keras:
        yield "mask_groups", pairs, lambda x, y, z: L.GroupQueryAttention(2, 4, 2)(x, y, attention_mask=z), crossed
    memories = [[(2, 5, 4), (2, 3, 4)], [(2, 5, 4), (1, 3, 4)], [(1, 5, 4), (3, 3, 4)], [(2, 5, 4), (3, 3, 4)]]
    for layer in (L.Attention, L.AdditiveAttention):
        yield (
            layer.__name__,
            pairs[:2],
            lambda x, y, layer=layer: layer()([x, y], return_attention_scores=True),
            memories,
        )


def nested(k: Any) -> Iterator[Case]:
    L = k.layers

    def pair(structure: Callable[[Any, Any], Any]) -> Any:
        second, first = k.Input((None, 4), name="second"), k.Input((None, 4), name="first")
        return k.Model(structure(second, first), L.Attention()([second, first]))

    def dense(shape: tuple[int, ...]) -> Any:
        given = k.Input(shape)
        return k.Model(given, L.Dense(2)(given))

    def stack(shape: tuple[int, ...]) -> Any:
        return k.Sequential([k.Input(shape), L.Dense(2)])

    for make in (dense, stack):
        yield f"{make.__name__}_drops", [(None, 3, 1)], lambda x, make=make: make((3,))(x), [[(2, 3, 1)], [(2, 3, 2)]]
        yield f"{make.__name__}_gains", [(None, 3)], lambda x, make=make: make((3, 1))(x), [[(2, 3)]]
    two = [SEQUENCE, SEQUENCE]
    runs = [[(2, 5, 4), (2, 3, 4)]]
    yield "by_name", two, lambda x, y: pair(lambda *both: list(both))({"first": x, "second": y}), runs
    yield "by_key", two, lambda x, y: pair(lambda a, b: {"b": a, "a": b})({"a": x, "b": y}), runs
    yield "extra_key", two, lambda x, y: pair(lambda a, b: {"b": a, "c": b})({"a": y, "b": x, "c": y}), runs
    yield "constant_input", two[:1], lambda x: pair(lambda *both: list(both))([ones(1, 2, 4), x]), [[(2, 5, 4)]]
    if k is keras:
        yield "inner_keys", two, lambda x, y: pair(lambda a, b: {"k": [a], "m": b})({"a": y, "k": [x], "m": y}), runs
    distributed = L.TimeDistributed
    yield "twice_distributed", [(None, 3, 2, 5)], lambda x: distributed(distributed(dense((5,))))(x), [[(2, 3, 2, 5)]]
    yield "distributed_gains", [(None, 3, 5)], lambda x: distributed(dense((5, 1)))(x), [[(2, 3, 5)]]


def demands(k: Any) -> Iterator[Case]:
    L = k.layers
    sizes = [[(2, 5, 4)], [(2, 3, 4)], [(3, 5, 4)], [(1, 5, 4)]]
    yield "stateful", [(2, None, 4)], lambda x: L.GRU(3, stateful=True)(x), sizes[:3]
    yield "stateful_both", [(2, None, 4)], lambda x: L.Bidirectional(L.LSTM(3, stateful=True))(x), sizes[:3]
    yield "stateful_cell", [(2, None, 4)], lambda x: L.RNN(L.SimpleRNNCell(3), stateful=True)(x), sizes[:3]
    frames = [[(2, 2, 5, 4)], [(2, 3, 5, 4)], [(3, 2, 5, 4)], [(2, 2, 6, 4)]]
    yield "stateful_frames", [(2, None, 5, 4)], lambda x: L.ConvLSTM1D(2, 3, stateful=True)(x), frames
    yield "crop_1", [SEQUENCE], lambda x: L.Cropping1D((1, 2))(x), sizes
    yield "crop_2", [IMAGE], lambda x: L.Cropping2D((1, 2))(x), [[(1, 3, 5, 2)], [(1, 2, 5, 2)], [(1, 3, 4, 2)]]
    volumes = [[(1, 3, 3, 3, 2)], [(1, 3, 3, 2, 2)]]
    yield "crop_3", [(None, None, None, None, 2)], lambda x: L.Cropping3D(1)(x), volumes
    images = [[(2, 3, 5, 2)], [(2, 4, 5, 2)], [(2, 3, 6, 2)], [(2, 3, 5, 4)]]
    yield "layer_norm", [(None, 3, 5, 2)], lambda x: L.LayerNormalization([1, 3])(x), images
    yield "bare_norm", [(None, 3, 5, 2)], lambda x: L.LayerNormalization([1, 3], center=False, scale=False)(x), images
    yield "adapted_norm", [(None, 3, 5, 2)], lambda x: L.Normalization((1, 3))(x), images


def encodings(k: Any) -> Iterator[Case]:
    L = k.layers
    for mode in ("one_hot", "multi_hot", "count"):
        layers = {
            "category": lambda mode=mode: L.CategoryEncoding(5, mode),
            "lookup": lambda mode=mode: L.IntegerLookup(vocabulary=[1, 2], output_mode=mode),
            "bins": lambda mode=mode: L.Discretization([0.5, 1.5], output_mode=mode),
        }
        runs = [[(2, 1)], [(2, 3)], [(2,)], [(1,)], [(2, 3, 4)], [(2, 3, 1)]]
        for name, make in layers.items():
            yield f"{name}_{mode}", [(None, 1)], lambda x, make=make: make()(x), runs


def run_case(k: Any, case: Case, encodes: bool) -> str:
    """An encoding runs without its model, which would adjust the rank of the input."""
    name, declared, function, runs = case
    k.backend.clear_session()
    kind = "int64" if name.startswith(("category", "lookup")) else "float32"
    inputs = [k.Input(batch_shape=shape, name=key, dtype=kind) for key, shape in zip(NAMES, declared, strict=False)]
    model = k.Model(inputs, function(*inputs))

    def run(shapes: Shapes) -> Shapes:
        tensors = [tf.ones(shape, kind) for shape in shapes]
        results = model.layers[1](tensors[0]) if encodes else model.call(tensors)
        return [result.shape for result in tf.nest.flatten(results)]

    return report(name, model, NAMES, runs, run)


def model_with_code(k: Any) -> Any:
    """Only the stored weights tell how wide each Lambda's output is. In Keras 2, `wrong` states a false shape."""
    L = k.layers
    image, sequence = k.Input((6, 6, 8), name="image"), k.Input((5, 8), name="sequence")

    def narrowed(tensor: Any, width: int) -> Any:
        return L.Lambda(lambda t, n: t[..., :n], arguments={"n": width}, name=f"takes_{width}")(tensor)

    tower = k.Sequential(
        [k.Input((6, 6, 8)), L.Lambda(lambda t: t[..., :6], name="takes_6"), L.Conv2D(1, 3)], name="tower"
    )
    wrong = L.Lambda(lambda t: t[..., :7], output_shape=(5, 7) if k is keras else (3, 2), name="wrong")(sequence)
    outputs = [
        L.Conv2D(2, 3, groups=2)(L.ReLU()(L.BatchNormalization()(narrowed(image, 4)))),
        L.Conv2DTranspose(1, 2)(narrowed(image, 3)),
        L.SeparableConv2D(1, 3, depth_multiplier=2)(narrowed(image, 2)),
        L.Bidirectional(L.GRU(1))(narrowed(sequence, 5)),
        L.Dense(1, name="after_wrong")(L.Activation("tanh")(wrong)),
        tower(image),
    ]
    return k.Model([image, sequence], outputs)


def write_code_files(k: Any, prefix: str) -> None:
    k.backend.clear_session()
    model = model_with_code(k)
    assert model.count_params() == 219
    with tempfile.TemporaryDirectory() as scratch:
        model.save(f"{scratch}/model.keras")
        # Keras does not compress the weights, but people who pack the files again do.
        method = zipfile.ZIP_DEFLATED if k is keras else zipfile.ZIP_STORED
        with (
            zipfile.ZipFile(f"{scratch}/model.keras") as saved,
            zipfile.ZipFile(FOLDER / f"{prefix}_code.keras", "w") as kept,
        ):
            for member in saved.namelist():
                content = saved.read(member)
                if member == "config.json":
                    content = json.dumps(shortened(json.loads(content))).encode()
                kept.writestr(zipfile.ZipInfo(member), content, method)
    if k is tf_keras:
        model.save(FOLDER / f"{prefix}_code.h5")


def main() -> None:
    for k, prefix in [(keras, "keras3"), (tf_keras, "keras2")]:
        groups = (constants, masks, nested, demands, encodings)
        reports = [run_case(k, case, group is encodings) for group in groups for case in group(k)]
        (FOLDER / f"{prefix}_calls.runs").write_text("".join(reports))
        write_code_files(k, prefix)


if __name__ == "__main__":
    main()
