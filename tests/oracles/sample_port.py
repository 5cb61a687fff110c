"""Writes the sample pair for the Diff tab, a PyTorch model and a Keras port with three mistakes, and a mended port.

It copies the weights over and runs all three, to make sure that each mistake changes the numbers and that the mended
port has none. Needs torch, onnx, tensorflow and keras.
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import torch
from keras import layers
from torch import nn

ROOT = Path(__file__).resolve().parents[2]


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 8, 3, padding=1)
        self.down = nn.Conv2d(8, 8, 3, stride=2, padding=1)
        self.mix = nn.Conv2d(8, 8, 3, padding=1)
        self.leak = nn.LeakyReLU()
        self.up = nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True)
        self.head = nn.Conv2d(16, 1, 1)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skip = self.stem(image).relu()
        small = self.down(skip).relu()
        small = small + self.leak(self.mix(small))
        return self.head(torch.cat([skip, self.up(small)], 1)).sigmoid()


def port(original: Segmenter, mistakes: set[str]) -> Any:
    keras.backend.clear_session()
    image = keras.Input((32, 32, 3), name="image")
    skip = layers.Conv2D(8, 3, padding="same", activation="relu", name="stem")(image)
    if "padding" in mistakes:
        small = layers.Conv2D(8, 3, 2, "same", activation="relu", name="down")(skip)
    else:
        small = layers.Conv2D(8, 3, 2, activation="relu", name="down")(layers.ZeroPadding2D(1, name="pad")(skip))
    leak = layers.LeakyReLU(name="leak") if "slope" in mistakes else layers.LeakyReLU(0.01, name="leak")
    small = layers.Add(name="residual")([small, leak(layers.Conv2D(8, 3, padding="same", name="mix")(small))])
    large = layers.UpSampling2D(interpolation="bilinear", name="up")(small)
    mask = layers.Conv2D(1, 1, activation="sigmoid", name="head")(layers.Concatenate(name="join")([skip, large]))
    model = keras.Model(image, mask, name="segmenter")
    for name in ("stem", "down", "mix", "head"):
        weight, bias = (parameter.detach().numpy() for parameter in getattr(original, name).parameters())
        model.get_layer(name).set_weights([weight.transpose(2, 3, 1, 0), bias])
    return model


def error_of(original: Segmenter, model: Any, image: torch.Tensor) -> float:
    ported = model(image.permute(0, 2, 3, 1).numpy()).numpy()
    return float(np.abs(original(image).detach().permute(0, 2, 3, 1).numpy() - ported).max())


def export(model: Segmenter, image: torch.Tensor, path: Path) -> None:
    torch.onnx.export(
        model, (image,), path, input_names=["image"], output_names=["mask"], opset_version=17, dynamo=False
    )


def main() -> None:
    torch.manual_seed(0)
    original = Segmenter().eval()
    image = torch.rand(1, 3, 32, 32)
    export(original, image, ROOT / "assets/models/port/original.onnx")
    assert error_of(original, port(original, set()), image) > 1e-4, "the sampling should matter"
    (ROOT / "assets/models/port/port.json").write_text(port(original, {"padding", "slope"}).to_json())

    # Keras cannot align corners, so the sampling is mended on PyTorch's side.
    original.up.align_corners = False
    assert error_of(original, port(original, set()), image) < 1e-6, "the mended port should be faithful"
    for mistake in ("padding", "slope"):
        assert error_of(original, port(original, {mistake}), image) > 1e-4, f"the {mistake} should matter"
    export(original, image, ROOT / "tests/data/keras/mended_original.onnx")
    (ROOT / "tests/data/keras/mended_port.json").write_text(port(original, set()).to_json())


if __name__ == "__main__":
    main()
