"""Packs the other scripts' models as people do, and writes those archives into tests/data/zipped_models.zip."""

import io
import struct
import zipfile
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
Files = dict[str, bytes]


def packed(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def unpacked(path: str) -> Files:
    with zipfile.ZipFile(DATA / path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def folder(path: str) -> Files:
    root = DATA / path
    return {str(file.relative_to(root)): file.read_bytes() for file in sorted(root.rglob("*")) if file.is_file()}


def under(prefix: str, files: Files) -> Files:
    return {prefix + name: content for name, content in files.items()}


def by_finder(files: Files) -> Files:
    """macOS adds a file of attributes for each, with the same extension."""
    litter = {f"__MACOSX/{Path(name).parent}/._{Path(name).name}": b"\0\5\x16\7Mac OS X" for name in files}
    return {**litter, ".DS_Store": b"\0\0\0\1Bud1", **files}


def archives() -> Files:
    def read(path: str) -> bytes:
        return (DATA / path).read_bytes()

    package, keras = folder("coreml/ios18.mlpackage"), unpacked("keras/keras3_nesting.keras")
    tflite, onnx = read("tflite/unet.tflite"), read("onnx/external.onnx")
    external = {"external.onnx": onnx, "target.bin": struct.pack("<2q", 3, 4)}
    notes = {"README.md": b"# Model", "labels.json": b'{"0": {"class_name": "cat"}}', "config.json": b'{"layers": 2}'}
    helper = {"Data/com.apple.CoreML/helper.mlmodel": read("coreml/pipeline.mlmodel")}
    json_and_weights = {
        "model.json": read("keras/keras2_small.json"),
        "model.h5": read("keras/keras2_small.weights.h5"),
    }
    return {
        "package": packed(by_finder(under("Downloads/Net.mlpackage/", package | helper))),
        "package_stored": packed(package, zipfile.ZIP_STORED),
        "package_from_windows": packed({"Net\\" + name.replace("/", "\\"): each for name, each in package.items()}),
        "tflite": packed(by_finder(under("export/", {"data/0.jpg": b"\xff\xd8", "unet.tflite": tflite} | notes))),
        "tflite_unnamed": packed({"model.bin": tflite, "labels.txt": b"cat"}),
        "tflite_twice_zipped": packed({"inner.zip": packed({"unet.tflite": tflite})}),
        "onnx": packed(by_finder(under("model/", external | notes))),
        "onnx_outside": packed({"target.bin": external["target.bin"], "m/m.onnx": read("onnx/external_outside.onnx")}),
        "keras_folder": packed(by_finder(under("net/", keras))),
        "keras_folder_among_notes": packed(notes | under("net/", keras)),
        "keras_archive": packed({"best/net.keras": read("keras/keras3_nesting.keras")} | notes),
        "keras_h5": packed({"model.h5": read("keras/keras2_small.h5"), "weights.h5": json_and_weights["model.h5"]}),
        "keras_json": packed(json_and_weights),
        "dl4j": packed(by_finder({"models/net.zip": read("dl4j/in_folder.zip")})),
        "several": packed({"a.tflite": tflite, "b/c.onnx": onnx} | under("Net.mlpackage/", package)),
        "keras_and_another": packed(under("net/", keras) | {"net.tflite": tflite}),
        "no_model": packed(notes),
        "nothing": packed({}),
        "compiled": packed({"Net.mlmodelc/coremldata.bin": b"\0"}),
        "weights_only": packed({"model.safetensors": b"\2\0\0\0\0\0\0\0{}"}),
        "pointer": packed({"model.onnx": b"version https://git-lfs.github.com/spec/v1\n"}),
        "too_deep": packed({"1.zip": packed({"2.zip": packed({"3.zip": packed({"unet.tflite": tflite})})})}),
    }


if __name__ == "__main__":
    (DATA / "zipped_models.zip").write_bytes(packed(archives()))
