"""Keras's layers and operators, each with one entry of its configuration changed, as Keras runs them."""

import copy
import json
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
from diff_mutations import Mutation, other_values, outputs_differ
from keras import layers, ops

WORDS = {
    "activation": "relu tanh softmax",
    "recurrent_activation": "hard_sigmoid",
    "padding": "valid same causal",
    "data_format": "channels_first",
    "interpolation": "nearest bilinear bicubic",
    "merge_mode": "sum concat",
    "score_mode": "concat",
    "fill_mode": "reflect",
    "output_mode": "multi_hot count one_hot",
    "mode": "reflect symmetric magnitude",
    "window": "hamming",
    "side": "right",
    "equation": "abc,cd->adb abc,dc->abd",
}
UNSET = [0.4, 1, 2, [1], [0.5, 1.5, 0.25, 2.0]]
IMAGE, STEPS, FLAT = [(4, 4, 4)], [(4, 4)], [(4,)]
TOKENS = [(3,)]


def cases() -> Iterator[tuple[Any, Sequence[tuple[int, ...]]]]:
    """All sizes are equal, so that no shape gives a change away."""
    for name in """BatchNormalization LayerNormalization RMSNormalization UnitNormalization ReLU LeakyReLU ELU PReLU
            Softmax Flatten GlobalAveragePooling2D GlobalMaxPooling2D UpSampling2D ZeroPadding2D AutoContrast
            Solarization RandomFlip""".split():
        yield getattr(layers, name)(), IMAGE
    for name in ("Conv2D", "Conv2DTranspose", "SeparableConv2D"):
        yield getattr(layers, name)(4, (3, 2), padding="same"), IMAGE
    for name in ("MaxPooling2D", "AveragePooling2D"):
        yield getattr(layers, name)((1, 3), 1, "same"), IMAGE
    for name in ("LSTM", "GRU", "SimpleRNN"):
        yield getattr(layers, name)(4, return_sequences=True), STEPS
    for name in ("Attention", "AdditiveAttention", "Concatenate"):
        yield getattr(layers, name)(), STEPS * 2
    for layer in [
        layers.DepthwiseConv2D(3, padding="same"),
        layers.GroupNormalization(2),
        layers.Normalization(mean=[0.5, 0.4, 0.3, 0.2], variance=[1.0, 2.0, 3.0, 4.0]),
        layers.Rescaling(0.5, 1.0),
        layers.Rescaling([0.5, 1.0, 2.0, 3.0]),
        layers.Resizing(2, 3),
        layers.Resizing(6, 3, pad_to_aspect_ratio=True),
        layers.CenterCrop(2, 3),
        layers.Cropping2D(((1, 0), (0, 1))),
        layers.Permute((2, 1, 3)),
        layers.Reshape((16, 4)),
        layers.Activation("gelu"),
        layers.ConvLSTM1D(4, 3, padding="same"),
        layers.TimeDistributed(layers.Conv1D(4, 3, padding="same")),
        layers.SpectralNormalization(layers.Dense(4)),
    ]:
        yield layer, IMAGE
    for layer in [
        layers.Dense(4),
        layers.EinsumDense("abc,cd->abd", (4, 4), bias_axes="d"),
        layers.Conv1D(4, 3, padding="same"),
        layers.Bidirectional(layers.LSTM(4, return_sequences=True)),
        layers.RNN(layers.GRUCell(4)),
        layers.Masking(1.0),
        layers.Dropout(0.5, seed=1),
        layers.Discretization([-0.5, 0.25, 1.0]),
    ]:
        yield layer, STEPS
    yield layers.Dot((1, 2)), STEPS * 2
    yield layers.RepeatVector(4), FLAT
    yield layers.MelSpectrogram(16, 4, num_mel_bins=4), [(32,)]
    yield layers.STFTSpectrogram(frame_length=8, frame_step=4), [(32, 1)]
    for layer in [
        layers.Embedding(4, 4),
        layers.CategoryEncoding(4),
        layers.Hashing(4),
        layers.IntegerLookup(vocabulary=[3, 1, 2]),
    ]:
        yield layer, TOKENS
    for attention in (layers.MultiHeadAttention(2, 2), layers.GroupQueryAttention(2, 2, 1)):
        yield (lambda xs, layer=attention: layer(*xs, use_causal_mask=False)), STEPS * 2
    for name in """softmax log_softmax cumsum cumprod sort argsort flip argmax argmin mean max std var logsumexp median
            norm normalize tril triu diff round leaky_relu elu celu gelu hard_shrink soft_shrink squareplus glu
            nan_to_num trace diagonal transpose sparsemax rot90""".split():
        yield getattr(ops, name), IMAGE
    for function in [
        lambda x: ops.roll(x, 1, 1),
        lambda x: ops.clip(x, -0.5, 0.5),
        lambda x: ops.top_k(x, 2),
        lambda x: ops.pad(x, [[0, 0], [1, 0], [0, 1], [0, 0]], constant_values=0.5),
        lambda x: ops.repeat(x, 2, 1),
        lambda x: ops.tile(x, [1, 2, 1, 1]),
        lambda x: ops.take(x, [2, 0, 1], axis=1),
        lambda x: ops.swapaxes(x, 1, 2),
        lambda x: ops.quantile(x, 0.25, axis=1),
        lambda x: ops.threshold(x, 0.5, 2.0),
        lambda x: ops.greater(x, 0.5),
        lambda x: ops.power(ops.abs(x), 1.5),
        lambda x: ops.average_pool(x, (1, 3), 1, "same"),
        lambda x: ops.image.resize(x, (2, 3)),
        lambda x: ops.image.extract_patches(x, 2),
        lambda x: ops.image.pad_images(x, 1, 0, 0, 1),
        lambda x: ops.rms_normalization(x, axis=-1, epsilon=0.1),
    ]:
        yield function, IMAGE


def places_in(entry: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The settings of a layer, of the layers inside it and of its call."""
    for key, value in entry["config"].items():
        if isinstance(value, dict) and key in ("layer", "backward_layer", "cell"):
            yield from places_in(value, (*path, "config", key))
        elif not isinstance(value, dict) and not key.endswith(("name", "izer", "constraint", "seed", "trainable")):
            yield (*path, "config", key), value
    for node in entry.get("inbound_nodes", []):
        for part, given in [("kwargs", node["kwargs"].items()), ("args", enumerate(node["args"]))]:
            for key, value in given:
                if value is not None and "__keras_tensor__" not in json.dumps(value):
                    yield ("inbound_nodes", 0, part, key), value


def run(text: str, feeds: list[np.ndarray]) -> Any:
    """Weights of one name and shape get the same values in every model."""
    try:
        model = keras.models.model_from_json(text)
        for weight in model.weights:
            if "float" in weight.dtype:
                random = np.random.default_rng(list(weight.name.encode()))
                weight.assign(random.uniform(0.1 if "variance" in weight.name else -1, 1, weight.shape))
        return [
            np.asarray(each)
            for each in keras.tree.flatten(model(feeds if len(feeds) > 1 else feeds[0], training=False))
        ]
    except Exception:  # noqa: BLE001  Keras refuses a bad setting in many ways.
        return None


def compact(config: Any) -> str:
    """Without what only training needs."""

    def kept(value: Any) -> Any:
        if isinstance(value, list):
            return [kept(item) for item in value]
        if not isinstance(value, dict):
            return value
        unneeded = ("izer", "constraint", "compile_config", "shared_object_id")
        return {
            key: item["config"]["name"] if key == "dtype" and isinstance(item, dict) else kept(item)
            for key, item in value.items()
            if not key.endswith(unneeded)
        }

    return json.dumps(kept(config), separators=(",", ":"))


def mutations() -> Iterator[Mutation]:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    for function, shapes in cases():
        dtype = "int32" if shapes is TOKENS else "float32"
        inputs = [keras.Input(shape, batch_size=1, dtype=dtype, name=f"x{i}") for i, shape in enumerate(shapes)]
        given = inputs if len(inputs) > 1 else inputs[0]
        try:
            config = json.loads(keras.Model(given, function(given), name="m").to_json())
        except (ValueError, TypeError) as error:
            print(f"Keras cannot make a model of {function}: {error}", file=sys.stderr)
            continue
        feeds = [
            np.array([[0, 3, 1]], dtype) if shapes is TOKENS else random.normal(0, 1.5, (1, *shape)).astype(dtype)
            for shape in shapes
        ]
        entry, original = config["config"]["layers"][-1], compact(config)
        expected = run(original, feeds)
        if expected is None or outputs_differ(expected, run(original, feeds)):
            continue
        for path, value in places_in(entry):
            for other in UNSET if value is None else other_values(value, WORDS.get(path[-1], "").split()):
                mutant = copy.deepcopy(config)
                owner = mutant["config"]["layers"][-1]
                for key in path[:-1]:
                    owner = owner[key]
                owner[path[-1]] = other
                result = run(compact(mutant), feeds)
                if result is not None and outputs_differ(expected, result):
                    name = ".".join(str(key) for key in path if key not in ("config", "inbound_nodes", 0))
                    yield Mutation(f"{entry['class_name']}.{name}", original.encode(), compact(mutant).encode())
                    break
