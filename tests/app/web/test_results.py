"""The page's program under Node gives the desktop program's bytes."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from browser import DATA, MODELS, ROOT
from test_files import field

PROGRAMS = [ROOT / "build" / "shapescope", Path(__file__).with_name("under_node")]
PRESETS = "pillow:lanczos opencv:linear opencv:cubic opencv:area torch:bicubic tf:bilinear rust:lanczos3 rust:gaussian"
PHOTOGRAPH = ROOT / "assets" / "images" / "rocket.jpg"


def printed_by_both(*words: object) -> bytes:
    desktop, page = (subprocess.run([program, *map(str, words)], capture_output=True) for program in PROGRAMS)
    assert (page.returncode, page.stdout.decode(), page.stderr) == (
        desktop.returncode,
        desktop.stdout.decode(),
        desktop.stderr,
    )
    assert desktop.returncode != 2, desktop.stderr
    return desktop.stdout


def assert_both_write_the_same(output: Path, *words: object) -> None:
    written = []
    for program in PROGRAMS:
        subprocess.run([program, *map(str, words), "-o", output], check=True)
        written.append(output.read_bytes())
    assert written[0] == written[1]


@pytest.mark.parametrize(
    "model", sorted(path.name for path in MODELS.glob("*.*") if path.suffix not in (".txt", ".pair"))
)
def test_shapes(model: str) -> None:
    printed_by_both("shapes", MODELS / model, "--json")


@pytest.mark.parametrize("preset", PRESETS.split())
@pytest.mark.parametrize("size", ["97x61", "700x433"])
def test_resizes(tmp_path: Path, preset: str, size: str) -> None:
    assert_both_write_the_same(tmp_path / "out.npy", "resize", PHOTOGRAPH, "--preset", preset, "--size", size)


def test_a_drawing(tmp_path: Path) -> None:
    assert_both_write_the_same(tmp_path / "out.svg", "draw", MODELS / "gpt.pt2")


def end_of_fields(message: bytes, count: int) -> int:
    """Of protobuf fields with keys of one byte, that are numbers or bytes."""
    at = 0
    for _ in range(count):
        has_length = message[at] & 7 == 2
        digits = [message[at + 1]]
        while digits[-1] >= 0x80:
            digits.append(message[at + 1 + len(digits)])
        at += 1 + len(digits) + has_length * sum((digit & 0x7F) << 7 * place for place, digit in enumerate(digits))
    return at


def padded_archive(source: Path, target: Path, padding: bytes) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        folder = os.path.commonprefix(old.namelist()).rpartition("/")[0]
        for place, member in enumerate(old.namelist()):
            new.writestr(member, old.read(member))
            if place in (0, len(old.namelist()) - 2):
                new.writestr(f"{folder}/padding{place}".lstrip("/"), padding)


@pytest.mark.parametrize(
    "model",
    [
        MODELS / "digits.onnx",
        MODELS / "digits" / "port.keras",
        MODELS / "gpt.pt2",
        MODELS / "segmenter.pb",
        MODELS / "style_transfer.mlmodel",
        DATA / "keras" / "keras2_small.h5",
    ],
    ids=lambda path: path.name,
)
def test_a_file_that_is_read_in_parts(tmp_path: Path, model: Path) -> None:
    """The model lies far from both ends of its file, where nothing is in memory until a reader asks."""
    padding = bytes(20 << 20)
    whole = model.read_bytes()
    large = tmp_path / model.name
    if zipfile.is_zipfile(model):
        padded_archive(model, large, padding)
    elif model.suffix == ".h5":
        large.write_bytes(whole + 2 * padding)
    else:
        # Fields that no reader knows. An ONNX file has none before its graph, but a text of any length.
        filler = field(6 if model.suffix == ".onnx" else 15, padding)
        start = end_of_fields(whole, 2)
        large.write_bytes(whole[:start] + filler + whole[start:] + field(15, padding))
    printed_by_both("shapes", large, "--json")
