"""Writes tests/data/keras/standalone_layers.*, and checks how that Keras samples in a bilinear UpSampling2D.

Needs Keras 2.2.4 and TensorFlow 1.14, which run in Python 3.7.
"""

from __future__ import annotations

from typing import Any

import keras
import numpy as np
from keras_fixtures import Inputs, write_group


def layers(k: Any, x: Inputs) -> list[Any]:
    L = k.layers
    everything = {"return_sequences": True, "return_state": True}
    tower = k.Sequential([L.Conv2D(4, 3, input_shape=(None, None, 4)), L.ReLU(6.0)])
    return [
        *(
            L.Conv2DTranspose(2, size, strides=3, padding=padding, output_padding=extra)(x.image)
            for size in (2, 4, 5)
            for padding in ("same", "valid")
            for extra in (None, 1)
        ),
        L.Conv1D(3, 3, padding="causal", dilation_rate=2)(x.sequence),
        L.Conv3D(2, 2, strides=2)(x.volume),
        L.DepthwiseConv2D(3, depth_multiplier=2)(x.image),
        L.SeparableConv2D(5, 3, strides=2, padding="same")(x.image),
        L.LocallyConnected2D(2, 3)(x.fixed),
        L.MaxPooling1D(3, 2, "same")(x.sequence),
        L.AveragePooling2D((3, 2), (1, 2))(x.image),
        L.GlobalMaxPooling2D("channels_first")(x.planes),
        L.ZeroPadding2D(((0, 1), (2, 3)))(x.image),
        L.Cropping1D((2, 0))(x.sequence),
        L.UpSampling2D(interpolation="bilinear")(x.image),
        L.BatchNormalization()(x.image),
        L.PReLU(shared_axes=[1, 2])(x.image),
        L.Embedding(10, 3, mask_zero=True)(x.ids),
        L.Dot(2)([x.sequence, x.memory]),
        L.Concatenate(1)([x.sequence, x.memory]),
        L.Dense(3)(L.Flatten()(x.fixed)),
        L.GRU(3, **everything)(x.sequence),
        L.GRU(3, reset_after=True)(x.sequence),
        L.LSTM(6)(x.sequence, initial_state=[x.vector, x.vector]),
        L.RNN([L.LSTMCell(2), L.GRUCell(3)], **everything)(x.sequence),
        L.Bidirectional(L.LSTM(2, **everything))(x.sequence),
        L.ConvLSTM2D(3, 3, **everything)(x.video),
        L.TimeDistributed(L.Conv2D(3, 3))(x.video),
        tower(tower(x.image)),
    ]


def check_bilinear_sampling() -> None:
    """At top-left corners 0, 4 becomes 0, 2, 4, 4. At half-pixel centres it would be 0, 1, 3, 4."""
    model = keras.Sequential([keras.layers.UpSampling2D((1, 2), interpolation="bilinear", input_shape=(1, 2, 1))])
    assert model.predict(np.reshape([0.0, 4.0], (1, 1, 2, 1))).ravel().tolist() == [0, 2, 4, 4]


if __name__ == "__main__":
    check_bilinear_sampling()
    write_group(keras, "standalone", layers)
