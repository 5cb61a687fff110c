"""Converts small networks with the real converters, once as they are and once with a planted mistake.

Writes the models to tests/data/diff, and one line for each pair to pairs.txt:

    FIRST SECOND same        or        FIRST SECOND LAYER ATTRIBUTE

LAYER is part of the name of the second model's layer with the mistake, or of its result. The source framework runs
both versions with the same weights, to show that the mistake changes the result.
"""

import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parents[1] / "data/diff"
PAIRS: list[str] = []


def note_pair(first: str, faithful: str, mistaken: str, layer: str, attribute: str) -> None:
    PAIRS.append(f"{first} {faithful} same\n")
    PAIRS.append(f"{first} {mistaken} {layer} {attribute}\n")


def require_changed(right: Any, wrong: Any) -> None:
    assert right.shape != wrong.shape or np.abs(right - wrong).max() > 1e-4, "the mistake changes nothing"


def torch_pairs() -> None:
    import coremltools
    import onnxruntime
    import torch
    from torch import nn

    class Decoder(nn.Module):
        def __init__(self, mistake: bool) -> None:
            super().__init__()
            self.down = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.SiLU())
            self.pool = nn.MaxPool2d(3, 2, 1)
            self.back = nn.ConvTranspose2d(4, 4, 3, 2, 1, output_padding=1)
            self.up = nn.Upsample(scale_factor=2, mode="bilinear", align_corners=mistake)
            self.head = nn.Conv2d(8, 2, 1)

        def forward(self, x: Any) -> Any:
            x = self.down(x)
            enlarged = self.up(torch.cat([self.back(self.pool(x)), x], 1))
            return self.head(enlarged).softmax(1)

    class Attention(nn.Module):
        def __init__(self, mistake: bool) -> None:
            super().__init__()
            self.query, self.key, self.value, self.out = (nn.Linear(8, 8) for _ in range(4))
            self.norm = nn.LayerNorm(8)
            self.axis = -2 if mistake else -1

        def forward(self, x: Any) -> Any:
            query, key, value = (
                part(x).reshape(1, 5, 2, 4).transpose(1, 2) for part in (self.query, self.key, self.value)
            )
            attention = (query @ key.transpose(-1, -2) / 2).softmax(self.axis)
            return nn.functional.gelu(self.norm(x + self.out((attention @ value).transpose(1, 2).reshape(1, 5, 8))))

    def response(mistake: bool) -> Any:
        return nn.Sequential(nn.Conv2d(3, 6, 3), nn.LocalResponseNorm(5, 0.5, 0.5 if mistake else 0.75))

    def classifier(mistake: bool) -> Any:
        return nn.Sequential(
            nn.ReflectionPad2d(1),
            nn.Conv2d(3, 4, 3),
            nn.BatchNorm2d(4),
            nn.LeakyReLU(0.1 if mistake else 0.2),
            nn.Conv2d(4, 4, 3, padding=1, groups=4),
            nn.Hardswish(),
            nn.AvgPool2d(2),
            nn.Flatten(),
            nn.Linear(4 * 4 * 6, 3),
        )

    def versions(build: Callable[[bool], Any], shape: tuple[int, ...]) -> tuple[Any, Any, Any]:
        torch.manual_seed(0)
        right, wrong, x = build(False).eval(), build(True).eval(), torch.randn(shape)
        for parameter in right.parameters():
            parameter.data += torch.randn_like(parameter) / 4
        wrong.load_state_dict(right.state_dict())
        require_changed(right(x).detach().numpy(), wrong(x).detach().numpy())
        return right, wrong, x

    def to_onnx(model: Any, x: Any, name: str, opset: int = 17) -> str:
        torch.onnx.export(model, (x,), FOLDER / name, opset_version=opset, dynamo=False)
        return name

    def to_coreml(model: Any, x: Any, name: str) -> str:
        kind = "mlprogram" if name.endswith(".mlpackage") else "neuralnetwork"
        program = torch.export.export(model, (x,)).run_decompositions({})
        shutil.rmtree(FOLDER / name, ignore_errors=True)
        coremltools.convert(program, convert_to=kind, skip_model_load=True).save(str(FOLDER / name))
        return name

    def optimized(model: Any, x: Any, name: str) -> str:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(FOLDER / name)
        onnxruntime.InferenceSession((FOLDER / to_onnx(model, x, name)).read_bytes(), options)
        return name

    right, wrong, x = versions(Decoder, (1, 3, 16, 24))
    note_pair(
        to_onnx(right, x, "decoder.onnx"),
        to_coreml(right, x, "decoder.mlpackage"),
        to_coreml(wrong, x, "decoder_corners.mlpackage"),
        "upsample",
        "sampling",
    )
    right, wrong, x = versions(classifier, (1, 3, 8, 12))
    first = to_onnx(right, x, "classifier.onnx")
    note_pair(
        first,
        to_coreml(right, x, "classifier.mlmodel"),
        to_coreml(wrong, x, "classifier_slope.mlmodel"),
        "leaky_relu",
        "activation",
    )
    note_pair(
        first,
        optimized(right, x, "classifier_fused.onnx"),
        optimized(wrong, x, "classifier_fused_slope.onnx"),
        "/1/Conv",
        "activation",
    )
    right, wrong, x = versions(Attention, (1, 5, 8))
    # At this opset the normalization and the activation are written out in small steps.
    note_pair(
        to_onnx(right, x, "attention.onnx", 13),
        to_coreml(right, x, "attention.mlpackage"),
        to_coreml(wrong, x, "attention_axis.mlpackage"),
        "softmax",
        "axis",
    )
    right, wrong, x = versions(response, (1, 3, 6, 8))
    note_pair(
        to_onnx(right, x, "response.onnx"),
        to_coreml(right, x, "response.mlpackage"),
        to_coreml(wrong, x, "response_power.mlpackage"),
        "div",
        "power",
    )


def keras_pairs() -> None:
    import keras
    import tensorflow as tf
    from keras import layers

    def mobile(mistake: bool) -> Any:
        image = keras.Input((16, 24, 3))
        x = layers.ZeroPadding2D(((0, 1), (0, 1)) if mistake else 1)(layers.Rescaling(2, -1)(image))
        x = layers.ReLU(6)(layers.BatchNormalization()(layers.Conv2D(4, 3, 2, use_bias=False)(x)))
        y = layers.SeparableConv2D(4, 3, padding="same", activation="hard_swish")(x)
        gate = layers.Dense(4, "hard_sigmoid")(layers.GlobalAveragePooling2D()(y))
        x = layers.UpSampling2D()(layers.Add()([x, layers.Multiply()([y, layers.Reshape((1, 1, 4))(gate)])]))
        return keras.Model(image, layers.Dense(3, "softmax")(layers.Flatten()(layers.AveragePooling2D(4)(x))))

    def sequence(mistake: bool) -> Any:
        return keras.Sequential(
            [
                keras.Input((12, 5)),
                layers.Conv1D(6, 3, padding="causal", dilation_rate=2, activation="gelu"),
                layers.LayerNormalization(epsilon=1e-3 if mistake else 1e-5),
                layers.MaxPooling1D(),
                layers.Dense(4, "silu"),
                layers.GlobalMaxPooling1D(),
            ]
        )

    def recurrent(mistake: bool) -> Any:
        x = tokens = keras.Input((6,), batch_size=1, dtype="int32")
        x = layers.Bidirectional(layers.LSTM(4, return_sequences=True))(layers.Embedding(9, 3)(x))
        x = x + layers.MultiHeadAttention(2, 4)(x, x)
        return keras.Model(tokens, layers.GRU(3, go_backwards=mistake)(layers.GroupNormalization(2)(x)))

    def lenet(mistake: bool) -> Any:
        x = image = keras.Input((28, 28, 1))
        for filters in (6, 16):
            x = layers.MaxPooling2D()(layers.Conv2D(filters, 5, activation="relu")(x))
        x = layers.Flatten()(x if mistake else layers.Permute((3, 1, 2))(x))
        return keras.Model(image, layers.Dense(10, "softmax")(layers.Dense(120, "relu")(x)))

    def padded(mistake: bool) -> Any:
        tokens = keras.Input((6,), batch_size=1, dtype="int32")
        x = layers.Embedding(9, 8, mask_zero=True)(tokens)
        x = layers.GroupQueryAttention(2, 4, 2)(x, x, use_causal_mask=mistake)
        return keras.Model(tokens, layers.AdditiveAttention()([x, layers.Dense(8)(x)]))

    def skipping(mistake: bool) -> Any:
        tokens = keras.Input((24,), batch_size=1, dtype="int32")
        x = layers.LSTM(3, return_sequences=True)(layers.Embedding(9, 4, mask_zero=not mistake)(tokens))
        return keras.Model(tokens, layers.Dense(2)(x))

    def unrolled(mistake: bool) -> Any:
        return keras.Sequential(
            [
                keras.Input((3, 5), batch_size=1),
                layers.Bidirectional(layers.LSTM(2, return_sequences=True, unroll=True)),
                layers.GRU(2, activation="relu" if mistake else "tanh", unroll=True),
            ]
        )

    def video(mistake: bool) -> Any:
        pool = layers.AveragePooling2D(2) if mistake else layers.MaxPooling2D()
        each_frame = [layers.Conv2D(2, 3, activation="relu"), pool, layers.Flatten()]
        frames = keras.Input((3, 6, 8, 1), batch_size=1)
        return keras.Sequential([frames, *map(layers.TimeDistributed, each_frame), layers.Dense(2)])

    def versions(build: Callable[[bool], Any], name: str) -> tuple[Any, Any]:
        keras.utils.set_random_seed(0)
        right, wrong = build(False), build(True)
        right.set_weights([each + np.random.uniform(-0.1, 0.1, each.shape) for each in right.get_weights()])
        wrong.set_weights(right.get_weights())
        x = np.random.uniform(0, 8 if right.inputs[0].dtype == "int32" else 1, (1, *right.inputs[0].shape[1:])).astype(
            right.inputs[0].dtype
        )
        require_changed(right(x).numpy(), wrong(x).numpy())
        (FOLDER / name).write_text(right.to_json())
        return right, wrong

    def to_tflite(model: Any, name: str, quantized: bool = False) -> str:
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        if quantized:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda: (
                [np.random.rand(1, *model.inputs[0].shape[1:]).astype(np.float32)] for _ in range(4)
            )
        (FOLDER / name).write_bytes(converter.convert())
        return name

    right, wrong = versions(mobile, "mobile.json")
    note_pair(
        "mobile.json",
        to_tflite(right, "mobile_int8.tflite", True),
        to_tflite(wrong, "mobile_int8_padding.tflite", True),
        "CONV_2D#3",
        "padding",
    )
    right, wrong = versions(sequence, "sequence.json")
    note_pair(
        "sequence.json",
        to_tflite(right, "sequence.tflite"),
        to_tflite(wrong, "sequence_epsilon.tflite"),
        "layer_normalization",
        "epsilon",
    )

    right, wrong = versions(recurrent, "recurrent.json")
    note_pair(
        "recurrent.json",
        to_tflite(right, "recurrent.tflite"),
        to_tflite(wrong, "recurrent_backwards.tflite"),
        "REVERSE_V2",
        "unpaired",
    )
    # DL4J has no converter, so these are ports of the LeNet sample. Only the first flattens in DL4J's order.
    right, wrong = versions(lenet, "lenet.json")
    (FOLDER / "lenet_flatten.json").write_text(wrong.to_json())
    note_pair(
        "../../../assets/models/dl4j_lenet.json", "lenet.json", "lenet_flatten.json", "flatten", "order of the elements"
    )
    for build, name, mistake, layer, attribute in [
        (padded, "padded", "causal", "SOFTMAX", "causal mask or fixed bias"),
        (skipping, "skipping", "unmasked", "WHILE", "padded steps"),
        (unrolled, "unrolled", "relu", "ADD", "activation"),
        (video, "video", "average", "AVERAGE_POOL_2D", "operation"),
    ]:
        right, wrong = versions(build, f"{name}.json")
        note_pair(
            f"{name}.json",
            to_tflite(right, f"{name}.tflite"),
            to_tflite(wrong, f"{name}_{mistake}.tflite"),
            layer,
            attribute,
        )


def main() -> None:
    warnings.simplefilter("ignore")
    FOLDER.mkdir(exist_ok=True)
    keras_pairs()
    torch_pairs()
    (FOLDER / "pairs.txt").write_text("".join(PAIRS))


if __name__ == "__main__":
    main()
