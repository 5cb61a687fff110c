"""Files as a page gets them: several at once, in folders, very large, or damaged."""

import json
import shutil
import struct
from pathlib import Path

import pytest
from browser import DATA, MODELS, PageWindow


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(tag: int, value: int | str | bytes, unwritten: int = 0) -> bytes:
    """`unwritten` more bytes of the value follow in the file."""
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(tag << 3 | 2) + varint(len(data) + unwritten) + data


def write_wide_onnx(path: Path, layers: int, width: int) -> None:
    """A chain of MatMuls whose weights are holes in the file. The nodes and the input lie after them."""
    size = 4 * width * width
    heads = []
    for i in range(layers):
        tensor = 2 * field(1, width) + field(2, 1) + field(8, f"w{i}") + field(9, b"", size)
        heads.append(field(5, tensor, size))
    rest = b""
    for i in range(layers):
        rest += field(1, field(1, f"x{i}") + field(1, f"w{i}") + field(2, f"x{i + 1}") + field(4, "MatMul"))
    shape = field(1, field(2, "N")) + field(1, field(1, width))
    rest += field(11, field(1, "x0") + field(2, field(1, field(1, 1) + field(2, shape))))
    rest += field(12, field(1, f"x{layers}"))
    with path.open("wb") as file:
        file.write(field(1, 8) + field(7, b"", sum(map(len, heads)) + layers * size + len(rest)))
        for head in heads:
            file.write(head)
            file.seek(size, 1)
        file.write(rest + field(8, field(2, 17)))


def write_safetensors(path: Path, elements: int) -> None:
    header = json.dumps({"table": {"dtype": "U8", "shape": [elements], "data_offsets": [0, elements]}}).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.truncate(8 + len(header) + elements)


def resident_bytes(window: PageWindow) -> int:
    browser = window.page.context.browser
    assert browser is not None
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    statuses = (Path(f"/proc/{each['id']}/status").read_text() for each in processes if each["type"] == "renderer")
    return 1024 * max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses)


def test_two_gigabytes_open_without_being_read(window: PageWindow, tmp_path: Path) -> None:
    write_wide_onnx(tmp_path / "wide.onnx", 125, 2048)
    assert (tmp_path / "wide.onnx").stat().st_size > 2e9
    window.drop(tmp_path / "wide.onnx")
    window.shows("N×2048")
    window.shows("524 M")
    assert resident_bytes(window) < 700e6
    # What is made from now on may lie above 2 GB.
    write_safetensors(tmp_path / "long.safetensors", 3_000_000_000)
    window.drop(tmp_path / "long.safetensors", MODELS / "digits" / "three.png")
    window.drop(DATA / "keras" / "keras2_small.h5")
    window.shows("keras2_small.h5", "Models")
    window.shows("long.safetensors", "Models")


def test_what_a_page_cannot_hold_is_named_and_the_rest_stays(window: PageWindow, tmp_path: Path) -> None:
    window.drop(MODELS / "lenet.onnx")
    write_safetensors(tmp_path / "huge.safetensors", 5_000_000_000)
    window.drop(tmp_path / "huge.safetensors")
    window.shows("more than a page's 4 GB of memory")
    window.shows("conv1")


def test_a_damaged_hdf5_file_takes_nothing_with_it(window: PageWindow, tmp_path: Path) -> None:
    whole = (DATA / "keras" / "keras2_small.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[:2000] + bytes(len(whole) - 2000))
    window.drop(MODELS / "lenet.onnx")
    window.drop(tmp_path / "cut.h5")
    window.shows("damaged or cut short")
    window.shows("conv1")


@pytest.mark.parametrize("way", ["open", "drop"])
def test_a_folder_opens_as_the_model_in_it(window: PageWindow, tmp_path: Path, way: str) -> None:
    folder = tmp_path / "模型 v2"
    shutil.copytree(DATA / "coreml" / "ios17.mlpackage", folder)
    getattr(window, way)(folder)
    window.shows("Core ML")
    assert not window.texts("Messages")


def test_files_that_come_with_a_model_are_not_opened_themselves(window: PageWindow, tmp_path: Path) -> None:
    shutil.copy(MODELS / "lenet.onnx", tmp_path)
    (tmp_path / "lenet.onnx.data").write_bytes(b"\x08\x01" + bytes(100))
    (tmp_path / "README.md").write_text("import torch\nmodel = nn.Linear(1, 1)")
    (tmp_path / "config.json").write_text("{}")
    write_safetensors(tmp_path / "model.safetensors", 10)
    window.open(tmp_path)
    window.shows("conv1")
    assert not window.texts("Messages") and not window.texts("Models")


def test_two_models_of_one_name_are_both_kept(window: PageWindow, tmp_path: Path) -> None:
    for folder, sample in [("a", "lenet.onnx"), ("b", "unet.onnx")]:
        (tmp_path / folder).mkdir()
        shutil.copy(MODELS / sample, tmp_path / folder / "model.onnx")
    window.drop(tmp_path / "a" / "model.onnx", tmp_path / "b" / "model.onnx")
    window.click("Shapes")
    assert window.texts("Models").count("model") == 2
