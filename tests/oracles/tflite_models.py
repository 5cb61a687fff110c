"""Converts small networks with TensorFlow's converter, and asks its interpreter for their shapes.

Writes the models to tests/data/tflite, and their runs to models.txt in the form that tflite_cases.py describes.
"""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from tflite_cases import interpret, shapes_text

FOLDER = Path(__file__).parents[1] / "data/tflite"
Converter = tf.lite.TFLiteConverter


def unet() -> Any:
    image = keras.Input((None, None, 3), name="image")
    skip = layers.Conv2D(2, 3, padding="same", activation="relu")(image)
    x = layers.Conv2DTranspose(2, 2, 2)(layers.MaxPooling2D()(skip))
    x = layers.UpSampling2D(interpolation="bilinear")(layers.Concatenate()([x, skip]))
    return Converter.from_keras_model(keras.Model(image, x))


def attention() -> Any:
    tokens, mask = keras.Input((None,), dtype="int32", name="tokens"), keras.Input((None, 1), name="mask")
    x = layers.Embedding(10, 4)(tokens)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 2)(x, x)) * mask
    return Converter.from_keras_model(keras.Model([tokens, mask], layers.Dense(3)(x)))


def classifier() -> Any:
    model = keras.Sequential(
        [keras.Input((8, 8, 3), name="image"), layers.Conv2D(16, 3), layers.Flatten(), layers.Dense(8)]
    )
    model.set_weights([each * (np.random.rand(*each.shape) < 0.05) for each in model.get_weights()])
    return Converter.from_keras_model(model)


def quantized() -> Any:
    converter = classifier()
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([np.random.rand(1, 8, 8, 3).astype(np.float32)] for _ in range(2))
    return converter


def sparse() -> Any:
    converter = classifier()
    converter.optimizations = [tf.lite.Optimize.DEFAULT, tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    converter.target_spec.supported_types = [tf.float16]
    return converter


def saved(module: Any, **functions: Callable[..., Any]) -> Any:
    spec = tf.TensorSpec([None, 3], name="x")
    signatures = {name: tf.function(function).get_concrete_function(spec) for name, function in functions.items()}
    folder = tempfile.mkdtemp()
    tf.saved_model.save(module, folder, signatures)
    return Converter.from_saved_model(folder)


def growing_loop() -> Any:
    def grow(x: Any) -> Any:
        shapes = (tf.TensorShape([]), tf.TensorShape([None, 3]))
        return tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.concat([y, x], 0)), (0, x), shapes)[1]

    return saved(tf.Module(), serving_default=grow)


def streaming() -> Any:
    module = tf.Module()
    module.history = tf.Variable(tf.zeros([4, 3]))

    def push(x: Any) -> Any:
        joined = tf.concat([module.history, x], 0)
        module.history.assign(joined[-4:])
        return joined

    return saved(module, push=push, twice=lambda x: x * 2)


def lookup() -> Any:
    module = tf.Module()
    entries = tf.lookup.KeyValueTensorInitializer(tf.constant([1, 2], tf.int64), ["one", "two"])
    module.table = tf.lookup.StaticHashTable(entries, "none")
    return saved(module, serving_default=lambda x: (module.table.lookup(tf.cast(x, tf.int64)), module.table.size()))


def flex() -> Any:
    converter = saved(tf.Module(), serving_default=lambda x: tf.nn.relu(tf.linalg.inv(x)))
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
    return converter


# The sizes to run each at, by a part of the input's name.
MODELS: list[tuple[Callable[[], Any], list[dict[str, list[int]]]]] = [
    (unet, [{"image": [1, 8, 12, 3]}, {"image": [2, 6, 2, 3]}, {"image": [1, 7, 12, 3]}]),
    (
        attention,
        [
            {"tokens": [2, 5], "mask": [2, 5, 1]},
            {"tokens": [1, 9], "mask": [1, 1, 1]},
            {"tokens": [1, 9], "mask": [1, 4, 1]},
        ],
    ),
    (quantized, [{"image": [1, 8, 8, 3]}, {"image": [3, 8, 8, 3]}, {"image": [1, 9, 8, 3]}]),
    (sparse, [{"image": [2, 8, 8, 3]}]),
    (growing_loop, [{"x": [2, 3]}, {"x": [5, 3]}]),
    (streaming, [{"x": [2, 3]}]),
    (flex, []),
    (lookup, [{"x": [2, 3]}, {"x": [5, 3]}]),
]


def main() -> None:
    warnings.simplefilter("ignore")
    keras.utils.set_random_seed(0)
    listing = []
    for build, runs in MODELS:
        name, content = f"{build.__name__}.tflite", build().convert()
        (FOLDER / name).write_bytes(content)
        for sizes in runs:
            names = [detail["name"] for detail in tf.lite.Interpreter(model_content=content).get_input_details()]
            inputs = {each: shape for part, shape in sizes.items() for each in names if part in each}
            listing.append(f"{name} {shapes_text(inputs)} -> {interpret(content, inputs).partition(': ')[0]}\n")
    (FOLDER / "models.txt").write_text("".join(listing))


if __name__ == "__main__":
    main()
