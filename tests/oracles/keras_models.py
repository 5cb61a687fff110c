"""Writes the models of layers in tests/data/keras, as Keras 3 and tf-keras save and run them.

Needs tensorflow, keras and tf-keras.
"""

from typing import Any

import keras
import tensorflow as tf
import tf_keras
from keras_fixtures import Inputs, write_group
from keras_runs import FOLDER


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


def features(k: Any, x: Inputs) -> list[Any]:
    """A FeatureSpace leaves its parts in the model."""
    kinds = k.utils.FeatureSpace
    space = kinds(
        {"label": kinds.integer_hashed(5), "tag": kinds.integer_hashed(3)}, crosses=[("label", "tag")], crossing_dim=4
    )
    x.made.update(space.get_inputs())
    return [space.get_encoded_features()]


def keras3_only(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    boxed = {"images": x.fixed, "bounding_boxes": {"boxes": x.sequence[..., :4], "labels": x.sequence[..., 0]}}
    return [
        L.MaxNumBoundingBoxes(5, bounding_box_format="xyxy")(boxed),
        L.Resizing(3, 4, bounding_box_format="xyxy")(boxed),
        L.AutoContrast()({"images": x.fixed, "labels": x.vector}),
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


def keras2_only(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    return [
        L.LocallyConnected1D(3, 2)(x.memory),
        L.LocallyConnected2D(2, 3, 2)(x.fixed),
        L.BatchNormalization([1, 3])(x.fixed),
        L.BatchNormalization([2, 3], center=False, renorm=True)(x.fixed),
        L.experimental.RandomFourierFeatures(5)(x.vector),
        L.ThresholdedReLU()(x.vector),
        L.AlphaDropout(0.1)(x.vector),
        L.RandomCrop(4, 5)(x.rgb),
        L.RandomHeight(0.2)(x.rgb),
        L.LSTM(2, time_major=True)(x.memory),
    ]


def keras2_tables(k: Any, x: Inputs) -> list[Any]:
    c = tf.feature_column
    table = {"vector": x.vector, "label": x.label, "tag": x.tag}
    numbers = c.numeric_column("vector", (6,))
    buckets = c.bucketized_column(numbers, [0, 1])
    identity = c.categorical_column_with_identity("label", 5)
    categories = [
        identity,
        c.categorical_column_with_hash_bucket("label", 11, tf.int32),
        c.categorical_column_with_vocabulary_list("label", [1, 2, 3], num_oov_buckets=2),
        c.weighted_categorical_column(identity, "tag"),
        c.crossed_column(["label", buckets], 7),
    ]
    words = tf.constant(list(range(10)))
    return [
        k.layers.DenseFeatures([c.numeric_column("vector", (2, 3)), c.numeric_column("tag")])(table),
        k.layers.DenseFeatures([buckets, c.embedding_column(buckets, 2)])(table),
        *(
            k.layers.DenseFeatures([c.indicator_column(each), c.embedding_column(each, 3)])(table)
            for each in categories
        ),
        k.layers.experimental.DynamicLookup(10, words)(x.ids),
        k.layers.experimental.DynamicEmbedding(10, 3, words, num_oov_indices=2)(x.ids),
        k.experimental.LinearModel(3)(x.vector),
        k.experimental.LinearModel(2, "relu")([x.vector, x.tag]),
    ]


def write_containers(library: Any, prefix: str) -> None:
    """One small model in each kind of file."""
    library.backend.clear_session()
    image = library.Input((8, 8, 1), name="image")
    features = library.layers.Conv2D(2, 3, name="conv")(image) + 1.0
    model = library.Model(image, library.layers.Dense(3, name="scores")(library.layers.Flatten()(features)))
    model.save(FOLDER / f"{prefix}_small.h5")
    (FOLDER / f"{prefix}_small.json").write_text(model.to_json())
    model.save_weights(FOLDER / f"{prefix}_small.weights.h5")
    if library is tf_keras:
        model.save_weights(FOLDER / f"{prefix}_weights.h5")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    common = [windows, basics, sequences, preprocessing, nesting, features]
    for library, prefix, own in [(keras, "keras3", keras3_only), (tf_keras, "keras2", keras2_only)]:
        for group in [*common, own]:
            write_group(library, prefix, group)
        write_containers(library, prefix)
    write_group(tf_keras, "keras2", keras2_tables)


if __name__ == "__main__":
    main()
