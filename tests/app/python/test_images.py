from pathlib import Path
from typing import Any

import numpy as np
import pytest
import shapescope
from support import IMAGES, command


def noise(*shape: int) -> Any:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float16", "float32"])
def test_resize_is_the_commands(tmp_path: Path, dtype: str) -> None:
    image = noise(37, 53, 3).astype(dtype)
    np.save(tmp_path / "in.npy", image)
    command("resize", tmp_path / "in.npy", "-o", tmp_path / "out.npy", "--size", "20x11", "--antialias")
    small = shapescope.resize(image, (20, 11), antialias=True)
    np.testing.assert_array_equal(small, np.load(tmp_path / "out.npy"), strict=True)
    assert small.flags.writeable and not small.flags.owndata


@pytest.mark.parametrize("preset", ["opencv:linear", "opencv:cubic", "opencv:area", "torch:bicubic", "pillow:lanczos"])
@pytest.mark.parametrize("channels", [1, 3, 5])
def test_what_lies_after_a_borrowed_image_does_not_show(preset: str, channels: int) -> None:
    image = noise(9, 13, channels).astype(np.float32)
    memory = np.full(3000, np.nan, np.float32)
    # At the start of a page of memory, where it is read in place.
    start = -memory.ctypes.data % 4096 // 4
    borrowed = memory[start : start + image.size].reshape(image.shape)
    borrowed[...] = image
    for size in [(5, 4), (31, 20)]:
        result = shapescope.resize(borrowed, size, preset=preset)
        assert np.isfinite(result).all()
        np.testing.assert_array_equal(result, shapescope.resize(image, size, preset=preset))


def test_resize_takes_any_layout_in_memory() -> None:
    image = noise(37, 53, 3)
    image.flags.writeable = False
    small = shapescope.resize(image, scale=(0.5, 2))
    assert small.shape[0::2] == (74, 3)
    np.testing.assert_array_equal(shapescope.resize(image[..., ::-1], scale=(0.5, 2)), small[..., ::-1])
    np.testing.assert_array_equal(shapescope.resize(image[..., 1], scale=(0.5, 2)), small[..., 1])
    planes = shapescope.resize(image.transpose(2, 0, 1), scale=(0.5, 2), channels_first=True)
    np.testing.assert_array_equal(planes, small.transpose(2, 0, 1))


def test_resize_equals_pillow() -> None:
    pillow = pytest.importorskip("PIL.Image")
    image = pillow.fromarray(noise(37, 53, 3))
    theirs = image.resize((20, 11), pillow.Resampling.BICUBIC)
    np.testing.assert_array_equal(shapescope.resize(image, (20, 11), preset="pillow:bicubic"), theirs)


@pytest.mark.parametrize(
    ("image", "options", "words"),
    [
        (noise(4, 4), {"size": (0, 3)}, "no pixels"),
        (noise(0, 4), {"size": (3, 3)}, "no pixels"),
        (noise(4, 4), {"size": (1 << 20, 1 << 20)}, "limit"),
        (noise(4, 4), {"size": 3}, "width, height"),
        (noise(4, 4), {}, "either"),
        (noise(4, 4), {"scale": 2, "preset": "pilow:bicubic"}, "pillow"),
        (noise(1, 4, 4, 3), {"scale": 2}, "two or three axes"),
        (np.zeros((4, 4)), {"scale": 2}, "not float64"),
    ],
)
def test_resize_refuses_with_the_cause(image: Any, options: dict[str, Any], words: str) -> None:
    with pytest.raises(shapescope.Error, match=words):
        shapescope.resize(image, **options)


PIPELINE = "transforms.Compose([transforms.Resize(64), transforms.CenterCrop(56), transforms.ToTensor()])"


def test_preprocess_is_the_commands(tmp_path: Path) -> None:
    photo = IMAGES / "rocket.jpg"
    (tmp_path / "steps (1).py").write_text(PIPELINE)
    command("preprocess", photo, "--pipeline", tmp_path / "steps (1).py", "-o", tmp_path / "out.npy")
    pixels = shapescope.preprocess(photo, 'np.array(Image.open("photo.jpg"))')
    for image in photo, photo.read_bytes(), pixels:
        for pipeline in PIPELINE, tmp_path / "steps (1).py", str(tmp_path / "steps (1).py"):
            np.testing.assert_array_equal(
                shapescope.preprocess(image, pipeline), np.load(tmp_path / "out.npy"), strict=True
            )


def test_preprocess_refuses_with_the_cause() -> None:
    with pytest.raises(shapescope.Error, match="the pipeline:1: .*RandomCrop"):
        shapescope.preprocess(noise(99, 99, 3), PIPELINE.replace("CenterCrop", "RandomCrop"))
    with pytest.raises(shapescope.Error, match="cannot open missing.json"):
        shapescope.preprocess(noise(99, 99, 3), "missing.json")
    with pytest.raises(TypeError, match="identify"):
        shapescope.preprocess(noise(99, 99, 3), lambda image: image)
