"""Writes tests/data/keras: models saved by Keras 3 and tf-keras, and what they gave when they were run.

Needs tensorflow, keras and tf-keras. NAME.txt holds the model's parameter count, then for each run its inputs' shapes
and its outputs' types and shapes. No shape comes from Keras's own inference.
"""

import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

FOLDER = Path(__file__).resolve().parents[1] / "data/keras"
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
    }

    def __init__(self, library: Any) -> None:
        self.library = library
        self.made: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in self.made:
            dtype = "int32" if name in ("ids", "label") else "float32"
            self.made[name] = self.library.Input(self.SHAPES[name], name=name, dtype=dtype)
        return self.made[name]


def windows(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    first = {"data_format": "channels_first"}
    transposed = [
        L.Conv1DTranspose(2, size, stride, padding, output_padding=extra)(x.sequence)
        for size, stride in [(5, 3), (4, 2), (2, 3)]
        for padding in ("same", "valid")
        for extra in ((None, 1) if size % 2 == 0 else (None, 0, 1))
    ]
    return transposed + [
        L.Conv1D(3, 3, padding="causal", dilation_rate=2)(x.sequence),
        L.Conv2D(6, (3, 2), (2, 2), "same", groups=2, activation="relu")(x.image),
        L.Conv2D(2, 3, dilation_rate=(2, 1), use_bias=False)(x.image),
        L.Conv3D(2, 2, 2)(x.volume),
        L.Conv2DTranspose(2, 3, 2, "same")(x.image),
        L.Conv3DTranspose(1, 2, (1, 2, 3))(x.volume),
        L.DepthwiseConv1D(3, 2, depth_multiplier=2)(x.sequence),
        L.DepthwiseConv2D(3, padding="same")(x.image),
        L.SeparableConv1D(5, 4)(x.sequence),
        L.SeparableConv2D(5, 3, 2, depth_multiplier=3)(x.image),
        L.MaxPooling1D(3, 2, "same")(x.sequence),
        L.MaxPooling2D()(x.image),
        L.AveragePooling2D((3, 2), (1, 2))(x.image),
        L.AveragePooling3D(2, padding="same")(x.volume),
        L.GlobalMaxPooling1D(keepdims=True)(x.sequence),
        L.GlobalAveragePooling2D(**first)(x.planes),
        L.GlobalAveragePooling3D()(x.volume),
        L.ZeroPadding1D((1, 2))(x.sequence),
        L.ZeroPadding2D(((0, 1), (2, 3)), **first)(x.planes),
        L.ZeroPadding3D(1)(x.volume),
        L.Cropping1D((2, 0))(x.sequence),
        L.Cropping2D((1, 2))(x.image),
        L.Cropping3D(((1, 0), (0, 1), (2, 2)))(x.volume),
        L.UpSampling1D(3)(x.sequence),
        L.UpSampling2D((2, 3), **first)(x.planes),
        L.UpSampling2D(interpolation="bilinear")(x.image),
        L.UpSampling3D((1, 2, 3))(x.video),
    ]


def basics(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    pair = [x.sequence, x.sequence]
    merges = [L.Add(), L.Subtract(), L.Multiply(), L.Average(), L.Maximum(), L.Minimum(), L.Concatenate(1)]
    plain = [L.ReLU(6.0), L.LeakyReLU(), L.ELU(), L.Softmax(1), L.Activation("swish"), L.Dropout(0.1), L.Masking()]
    plain += [L.SpatialDropout1D(0.1), L.GaussianNoise(0.1), L.GaussianDropout(0.1), L.ActivityRegularization(0.1)]
    plain += [L.Identity(), L.BatchNormalization(scale=False), L.LayerNormalization(), L.GroupNormalization(3)]
    plain += [L.GroupNormalization(-1), L.UnitNormalization(), L.Normalization(), L.Normalization(None, 0.5, 2.0)]
    return [
        *(layer(pair) for layer in merges),
        *(layer(x.sequence) for layer in plain),
        L.Add()([x.sequence, x.vector]),
        L.Dot(1)([x.vector, x.vector]),
        L.Dot(2, normalize=True)([x.sequence, x.memory]),
        L.Dot((2, 1))([x.sequence, x.vector]),
        L.Dense(3, "softmax")(x.image),
        L.Dense(3, dtype="mixed_float16")(x.vector),
        L.EinsumDense("abc,cde->abde", (None, 2, 3), bias_axes="de")(x.sequence),
        L.EinsumDense("...x,xy->...y", 5, bias_axes="y")(x.image),
        L.Embedding(10, 3)(x.ids),
        L.PReLU()(x.fixed),
        L.PReLU(shared_axes=[1, 2])(x.image),
        L.BatchNormalization(1)(x.planes),
        L.LayerNormalization([1, 2])(x.fixed),
        L.Flatten()(x.fixed),
        L.Flatten("channels_first")(x.fixed),
        L.Reshape((-1, 2))(x.image),
        L.Permute((3, 1, 2))(x.image),
        L.RepeatVector(4)(x.vector),
        L.TimeDistributed(L.Dense(2))(x.sequence),
        L.TimeDistributed(L.Conv2D(3, 3))(x.video),
        L.Lambda(lambda t: t[:, :2], output_shape=(2,))(x.vector),
    ]


def sequences(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    everything = {"return_sequences": True, "return_state": True}
    scores = {"return_attention_scores": True}
    return [
        L.SimpleRNN(3, use_bias=False)(x.sequence),
        L.GRU(3, **everything)(x.sequence),
        L.GRU(6, reset_after=False, go_backwards=True)(x.sequence, initial_state=x.vector),
        L.LSTM(6, **everything)(x.sequence, initial_state=[x.vector, x.vector]),
        L.RNN([L.LSTMCell(2), L.GRUCell(3)], **everything)(x.sequence),
        L.Bidirectional(L.LSTM(2, **everything))(x.sequence),
        L.Bidirectional(L.GRU(6), "ave")(x.sequence, initial_state=[x.vector, x.vector]),
        L.Bidirectional(L.SimpleRNN(2, **everything), None)(x.sequence),
        L.Bidirectional(L.LSTM(2), backward_layer=L.GRU(5, go_backwards=True))(x.sequence),
        L.ConvLSTM1D(2, 3)(x.fixed),
        L.ConvLSTM2D(3, 3, 2, "same", **everything)(x.video),
        L.Attention(use_scale=True)([x.sequence, x.memory], **scores),
        L.AdditiveAttention()([x.sequence, x.memory, x.memory]),
        L.MultiHeadAttention(2, 3, 4)(x.sequence, x.memory, **scores),
        L.MultiHeadAttention(2, 3, output_shape=(2, 5), use_bias=False)(x.sequence, value=x.memory, key=x.memory),
        L.MultiHeadAttention(2, 2)(x.fixed, x.fixed, **scores),
        L.MultiHeadAttention(3, 2, attention_axes=2)(x.fixed, x.fixed, **scores),
    ]


def preprocessing(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    images = [L.Rescaling(0.5, 1.0), L.Rescaling([1.0, 2.0, 3.0]), L.Resizing(5, 7), L.CenterCrop(4, 5)]
    images += [L.Resizing(5, 7, crop_to_aspect_ratio=True), L.RandomFlip(), L.RandomRotation(0.1)]
    images += [L.RandomZoom(0.1), L.RandomContrast(0.1), L.RandomBrightness(0.1), L.RandomTranslation(0.1, 0.1)]
    return [
        *(layer(x.rgb) for layer in images),
        L.CategoryEncoding(5, "one_hot")(x.label),
        L.CategoryEncoding(5, "count")(x.ids),
        L.Hashing(7)(x.ids),
        L.Hashing(7, output_mode="multi_hot")(x.ids),
        L.IntegerLookup(vocabulary=[3, 4])(x.ids),
        L.IntegerLookup(vocabulary=[3, 4], output_mode="one_hot")(x.label),
        L.Discretization([0.0, 1.0], output_mode="multi_hot")(x.vector),
    ]


def nesting(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    tower = k.Sequential([k.Input((None, None, 4)), L.Conv2D(4, 3, name="conv"), L.ReLU()], name="tower")
    left, right = k.Input((6,)), k.Input((6,))
    head = k.Model([left, right], [L.Dense(6, name="first")(left), L.Dense(2)(right)], name="head")
    frames = k.Sequential([k.Input((6, 8, 2)), L.Conv2D(2, 3), L.Flatten()], name="frames")
    shared = L.Dense(6, name="shared")
    once = head([x.vector, shared(x.vector)])
    return [tower(tower(x.image)), head([shared(once[0]), x.vector]), once[1], L.TimeDistributed(frames)(x.video)]


def keras3_only(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    return [
        L.SpectralNormalization(L.Conv2D(3, 3))(x.fixed),
        L.RMSNormalization()(x.sequence),
        L.GroupQueryAttention(3, 4, 2)(x.sequence, x.memory, return_attention_scores=True),
        L.AdaptiveAveragePooling2D((2, 3))(x.fixed),
        L.AdaptiveMaxPooling1D(3)(x.memory),
        L.Activation("glu")(x.sequence),
        L.MelSpectrogram(8, 3, num_mel_bins=2)(x.sound),
        L.STFTSpectrogram(frame_length=6, frame_step=2, fft_length=8)(x.sequence),
        L.STFTSpectrogram("stft", 4, 3, 4, padding="same", expand_dims=True)(x.sequence),
        L.Pipeline([L.Rescaling(2.0), L.Resizing(3, 4)])(x.rgb),
        L.LSTMCell(6)(x.vector, [x.vector, x.vector]),
    ]


def keras3_operators(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f = x.sequence, x.fixed
    kernel = o.reshape(f[0], (4, 3, 4, 4))
    return [
        *(1 - s, s / 2, x.ids / 2, x.ids // 2, s**2, -s, s > 0, s * np.ones((1, 6), "float32"), o.isnan(s)),
        *(o.exp(s), o.gelu(s), o.leaky_relu(s, 0.1), o.softmax(s, 1), o.clip(s, 0, 1), o.cast(s, "int32")),
        *(o.sum(s), o.mean(x.image, (1, 2), True), o.argmax(s, 1), o.std(s, -1), o.cumsum(s), o.top_k(s, 2)),
        *(o.norm(s, axis=-1), o.normalize(s), o.where(s > 0, s, 0.0), o.zeros_like(s), o.moments(s, [1])),
        *(o.matmul(s, o.swapaxes(x.memory, 1, 2)), o.einsum("ntc,nsc->nts", s, x.memory), o.dot(s, x.vector[0])),
        *(o.tensordot(f, kernel, 1), o.reshape(s, (-1, 3)), o.transpose(f), o.moveaxis(f, 1, -1)),
        *(o.expand_dims(s, -1), o.squeeze(x.label, 1), o.stack([s, s], 2), o.concatenate([s, x.memory], 1)),
        *(o.split(s, 3, -1), o.split(s, [1, 4], 1), o.unstack(x.vector, axis=1), o.tile(s, (2, 1)), o.repeat(s, 2, 1)),
        *(o.pad(s, ((0, 0), (1, 2), (0, 0))), o.flip(s, 1), o.take(s, [0, 2], 2), o.one_hot(x.ids, 4), o.ravel(s)),
        *(s[:, -1], s[..., None], s[:, 1:-1:2, ::-1], o.slice(f, (0, 1, 1, 0), (1, 2, 3, 4)), o.hstack([s, s])),
        *(o.take_along_axis(s, o.argmax(s, 2, keepdims=True), 2), o.max_pool(x.image, 2), o.average_pool(f, 3, 1)),
        *(o.conv(x.image, kernel, 2, "same"), o.conv_transpose(x.image, kernel, 2), o.image.resize(f, (5, 6))),
        *(o.image.extract_patches(f, 2), o.image.rgb_to_grayscale(x.rgb), o.image.pad_images(x.rgb, 1, 2, 3, 4)),
        o.image.crop_images(f, 1, 2, target_height=3, target_width=4),
    ]


def keras2_only(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    return [
        L.LocallyConnected1D(3, 2)(x.memory),
        L.LocallyConnected2D(2, 3, 2)(x.fixed),
        L.ThresholdedReLU()(x.vector),
        L.AlphaDropout(0.1)(x.vector),
        L.RandomCrop(4, 5)(x.rgb),
        L.RandomHeight(0.2)(x.rgb),
        L.LSTM(2, time_major=True)(x.memory),
    ]


def tensorflow_operators(_: Any, x: Inputs) -> list[Any]:
    s, f = x.sequence, x.fixed
    size = tf.shape(x.image)
    return [
        *(1 - s, s / 2, x.ids / 2, s**2, -s, s > 0, s * np.ones((1, 6), "float32"), tf.math.is_nan(s), tf.abs(s)),
        *(tf.nn.leaky_relu(s), tf.nn.softmax(s), tf.clip_by_value(s, 0, 1), tf.cast(s, tf.int32), tf.add_n([s, s])),
        *(tf.reduce_sum(s), tf.reduce_max(s, [1], True), tf.argmax(s), tf.cumsum(s, 1), tf.norm(s, axis=-1)),
        *(tf.math.top_k(s, 2).indices, tf.nn.l2_normalize(s, -1), tf.where(s > 0, s, 0.0), tf.ones_like(s)),
        *(tf.matmul(s, x.memory, transpose_b=True), tf.tensordot(s, x.memory, [[2], [2]]), tf.transpose(f)),
        *(tf.reshape(x.image, [size[0], size[1] * size[2], 4]), tf.zeros([size[1] // 2, 3]), tf.range(size[2])),
        *(tf.expand_dims(s, 1), tf.squeeze(x.label, [1]), tf.stack([s, s], -1), tf.concat([s, x.memory], 1)),
        *(tf.split(s, [1, -1, 2], 2), tf.unstack(x.vector, axis=1), tf.tile(s, [1, 2, 3]), tf.repeat(s, 2, 1)),
        *(tf.pad(s, [[0, 0], [1, 2], [0, 0]]), tf.reverse(s, [1]), tf.gather(s, [0, 2], axis=2), tf.one_hot(x.ids, 4)),
        *(s[:, -1], s[:, None], s[:, 1:-1:2, ::-1], x.image[:, : size[1] // 2], tf.slice(s, [0, 1, 0], [-1, 2, -1])),
        *(tf.image.resize(f, size[1:3] * 2), tf.compat.v1.image.resize_bilinear(x.image, (3, 4), align_corners=True)),
        *(tf.nn.space_to_depth(f, 2), tf.nn.max_pool2d(x.image, 3, 2, "SAME"), tf.image.rgb_to_grayscale(x.rgb)),
        tf.image.extract_patches(x.image, [1, 2, 3, 1], [1, 2, 2, 1], [1, 1, 1, 1], "VALID"),
        tf.broadcast_to(x.label, [size[0], 5]),
    ]


def dims(shape: Any) -> str:
    return ",".join(map(str, shape))


def report(model: Any) -> str:
    lines = [f"parameters {model.count_params()}"]
    for sizes in RUNS:
        lines.append("run")
        arrays = []
        for tensor in model.inputs:
            open_sizes = iter(sizes)
            arrays.append(np.ones([size or next(open_sizes) for size in tensor.shape], tf.as_dtype(tensor.dtype).name))
            lines.append(f"input {tensor.name}={dims(arrays[-1].shape)}")
        for result in tf.nest.flatten(model([tf.constant(array) for array in arrays], training=False)):
            lines.append(f"output {result.dtype.name} [{dims(result.shape)}]")
    return "\n".join(lines) + "\n"


def save_without_weights(model: Any, path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model.save(f"{scratch}/model.keras")
        with zipfile.ZipFile(f"{scratch}/model.keras") as saved, zipfile.ZipFile(path, "w") as small:
            for member in ("metadata.json", "config.json"):
                small.writestr(zipfile.ZipInfo(member), saved.read(member), zipfile.ZIP_DEFLATED)


def write_group(library: Any, prefix: str, group: Callable[[Any, Inputs], list[Any]]) -> None:
    library.backend.clear_session()
    inputs = Inputs(library)
    outputs = tf.nest.flatten(group(library, inputs))
    model = library.Model(list(inputs.made.values()), outputs)
    name = f"{prefix}_{group.__name__.removeprefix(prefix + '_')}"
    (FOLDER / f"{name}.txt").write_text(report(model))
    save_without_weights(model, FOLDER / f"{name}.keras")


def write_containers(library: Any, prefix: str) -> None:
    """One small model in each kind of file."""
    library.backend.clear_session()
    image = library.Input((8, 8, 1), name="image")
    features = library.layers.Conv2D(2, 3, name="conv")(image) + 1.0
    model = library.Model(image, library.layers.Dense(3, name="scores")(library.layers.Flatten()(features)))
    model.save(FOLDER / f"{prefix}_small.h5")
    (FOLDER / f"{prefix}_small.json").write_text(model.to_json())
    model.save_weights(FOLDER / f"{prefix}_small.weights.h5")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    common = [windows, basics, sequences, preprocessing, nesting]
    libraries: list[tuple[Any, str, list[Any]]] = [
        (keras, "keras3", [keras3_only, keras3_operators]),
        (tf_keras, "keras2", [keras2_only, tensorflow_operators]),
    ]
    for library, prefix, own in libraries:
        for group in [*common, *own]:
            write_group(library, prefix, group)
        write_containers(library, prefix)


if __name__ == "__main__":
    main()
