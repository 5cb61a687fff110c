"""Writes tests/data/images: small files in every format, each beside the pixels that Pillow or NumPy reads from it.

NAME.EXT is the file and NAME.EXT.npy the expected pixels. metrics.txt holds scikit-image's PSNR and SSIM for two.
Needs numpy, pillow, scikit-image, tifffile and opencv-python.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from image_variants import variants
from numpy.typing import NDArray
from PIL import Image, ImageOps
from skimage import metrics

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/data/images"
ORIENTATION = 0x0112


def expect(name: str, pixels: NDArray[Any]) -> None:
    np.save(FOLDER / f"{name}.npy", np.ascontiguousarray(pixels))


def with_pillow(name: str, image: Image.Image, mode: str | None = None, **options: Any) -> None:
    """Saves the image, and expects what Pillow reads back, upright and in the given mode."""
    image.save(FOLDER / name, **options)
    with Image.open(FOLDER / name) as saved:
        upright = ImageOps.exif_transpose(saved)
        expect(name, np.asarray(upright.convert(mode) if mode else upright))


def turned(orientation: int) -> Image.Exif:
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return exif


def write_pictures(rgb: Image.Image) -> None:
    grey = rgb.convert("L")
    palette = rgb.quantize(13)
    bits = grey.convert("1")
    rgba = rgb.copy()
    rgba.putalpha(grey.transpose(Image.Transpose.ROTATE_180))
    cmyk = Image.merge("CMYK", [*ImageOps.invert(rgb).split(), grey.point(lambda value: value // 2)])
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 251)

    for extension in ("png", "bmp", "tif"):
        with_pillow(f"rgb.{extension}", rgb)
        with_pillow(f"grey.{extension}", grey)
        with_pillow(f"palette.{extension}", palette, "RGB")
        with_pillow(f"one_bit.{extension}", bits, "L")
        with_pillow(f"rgba.{extension}", rgba)
    with_pillow("grey_alpha.png", rgba.convert("LA"))
    with_pillow("palette_alpha.png", palette, "RGBA", transparency=2)
    with_pillow("grey16.png", deep)
    with_pillow("palette.gif", palette, "RGB")
    with_pillow("animated.gif", palette, "RGB", save_all=True, append_images=[ImageOps.mirror(palette)])

    with_pillow("subsampled.jpg", rgb)
    with_pillow("full_chroma.jpg", rgb, subsampling=0, quality=95)
    with_pillow("progressive.jpg", rgb, progressive=True)
    with_pillow("grey.jpg", grey)
    with_pillow("cmyk.jpg", cmyk, "RGB")
    for orientation in range(2, 9):
        with_pillow(f"turned{orientation}.jpg", grey, exif=turned(orientation))

    with_pillow("lossy.webp", rgb)
    with_pillow("lossless_alpha.webp", rgba, lossless=True)
    with_pillow("turned.webp", rgb, exif=turned(6))
    with_pillow("animated.webp", rgb, "RGB", save_all=True, append_images=[ImageOps.mirror(rgb)])

    with_pillow("turned.png", rgb, exif=turned(6))
    with_pillow("subsampled.avif", rgb)
    with_pillow("alpha.avif", rgba, subsampling="4:4:4")
    with_pillow("grey.avif", grey)
    with_pillow("animated.avif", rgb, "RGB", save_all=True, append_images=[ImageOps.mirror(rgb)])
    for orientation in range(2, 9):
        with_pillow(f"turned{orientation}.avif", grey, exif=turned(orientation))

    with_pillow("lzw.tif", rgb, compression="tiff_lzw")
    with_pillow("jpeg.tif", rgb, compression="jpeg")
    with_pillow("fax.tif", bits, "L", compression="group4")
    with_pillow("cmyk.tif", cmyk, "RGB")
    with_pillow("grey16.tif", deep)
    with_pillow("turned.tif", rgb, exif=turned(6))
    with_pillow("turned_palette.tif", palette, "RGB", exif=turned(3))


def pillows_pixels(path: Path) -> NDArray[Any]:
    """With palettes looked up, and single bits as 0 and 255."""
    with Image.open(path) as image:
        if image.mode == "I":
            return np.asarray(image).astype(np.uint16)
        if image.mode == "P" or image.format == "GIF":
            return np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
        return np.asarray(image.convert("L") if image.mode == "1" else image)


def write_variants() -> None:
    for name, data in variants():
        (FOLDER / name).write_bytes(data)
        expect(name, pillows_pixels(FOLDER / name))


def write_deep_pictures(rgb: NDArray[np.uint8]) -> None:
    """Pillow cuts these to 8 bits or cannot write them, so the array itself is expected, but for AVIF."""
    deep = rgb.astype(np.uint16) * 251
    cv2.imwrite(str(FOLDER / "rgb16.png"), deep[..., ::-1])
    expect("rgb16.png", deep)
    cv2.imwrite(str(FOLDER / "rgb16.ppm"), deep[..., ::-1])
    expect("rgb16.ppm", deep)
    cv2.imwrite(str(FOLDER / "rgb10.avif"), deep[..., ::-1] >> 6, [cv2.IMWRITE_AVIF_DEPTH, 10])
    expect("rgb10.avif", pillows_pixels(FOLDER / "rgb10.avif"))
    tifffile.imwrite(FOLDER / "tiled_big_endian.tif", deep, photometric="rgb", tile=(16, 16), byteorder=">")
    expect("tiled_big_endian.tif", deep)
    tifffile.imwrite(FOLDER / "planes.tif", rgb.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    expect("planes.tif", rgb)
    floats = rgb[..., 0].astype(np.float32) / 7
    tifffile.imwrite(FOLDER / "float.tif", floats, rowsperstrip=4)
    expect("float.tif", floats)


def write_arrays(rgb: NDArray[np.uint8]) -> None:
    small = rgb[:5, :6]
    signed = small.astype(np.int16) - 128
    arrays: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {
        "fortran": (np.asfortranarray(small), small),
        "planes": (np.ascontiguousarray(small.transpose(2, 0, 1)), small),
        "fortran_planes": (np.asfortranarray(small.transpose(2, 0, 1)), small),
        "batch": (small[None], small),
        "batch_of_planes": (np.ascontiguousarray(signed.transpose(2, 0, 1)[None]), signed),
        "big_endian": (signed.astype(">i2"), signed),
        "big_endian_half": (signed.astype(">f2"), signed.astype(np.float16)),
        "float64": (small / 255, (small / 255).astype(np.float32)),
        "bool": (small[..., 0] % 2 == 0, np.where(small[..., 0] % 2 == 0, 255, 0).astype(np.uint8)),
        "int8": (signed.astype(np.int8), signed),
        "int64": (small.astype(np.int64), small),
        "uint32": (small.astype(np.uint32) * 200, small.astype(np.uint16) * 200),
        "int32_wide": (signed.astype(np.int32) * 9000, signed.astype(np.float32) * 9000),
    }
    for name, (stored, expected) in arrays.items():
        np.save(FOLDER / f"{name}.npy", stored)
        expect(f"{name}.npy", expected)


def write_metrics() -> None:
    a, b = (np.load(FOLDER / f"{name}.npy") for name in ("rgb.png", "subsampled.jpg"))
    scores: Any = metrics
    psnr = scores.peak_signal_noise_ratio(a, b)
    ssim = scores.structural_similarity(a, b, channel_axis=2)
    (FOLDER / "metrics.txt").write_text(f"{psnr:.9f} {ssim:.9f}\n")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with Image.open(ROOT / "assets/images/chelsea.png") as photograph:
        rgb = Image.fromarray(np.asarray(photograph.convert("RGB").resize((19, 13))))
    write_pictures(rgb)
    write_variants()
    write_deep_pictures(np.asarray(rgb))
    write_arrays(np.asarray(rgb))
    write_metrics()


if __name__ == "__main__":
    main()
