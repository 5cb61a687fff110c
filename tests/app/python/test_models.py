import json
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapescope
from support import DATA, MODELS, command

UNET = MODELS / "unet.onnx"
DIGITS = MODELS / "digits.onnx"
PORT = MODELS / "digits" / "port.keras"
SAMPLES = ["unet.onnx", "gpt.pt2", "segmenter.pb", "style_transfer.mlmodel", "digits/port.keras", "dl4j_lenet.json"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_report_is_what_the_command_prints(name: str) -> None:
    printed = json.loads(command("shapes", MODELS / name, "--json").stdout)
    assert shapescope.shapes(MODELS / name).to_dict() == printed
    assert shapescope.shapes((MODELS / name).read_bytes()).to_dict() == printed


@pytest.mark.parametrize(
    "inputs",
    [(1, 3, 64, 32), [1, 3, np.int64(64), 32], "1x3x64x32", {"image": (1, 3, 64, 32)}, np.zeros((1, 3, 64, 32))],
)
def test_a_shape_can_be_given_in_many_ways(inputs: tuple[int, ...]) -> None:
    assert shapescope.shapes(UNET, inputs).inputs == {"image": (1, 3, 64, 32)}


def test_sizes_can_be_names_ranges_or_open() -> None:
    report = shapescope.shapes(UNET, (None, 3, range(16, 65), "max_x"), dims={"max_x": 32})
    assert report.to_dict()["tensors"]["image"]["ranges"][1:] == [[3, 3], [16, 64], [32, 32]]


def test_a_shape_error_is_in_the_report() -> None:
    report = shapescope.shapes(UNET, (1, 3, 250, 256))
    assert not report.ok
    assert [(each.layer, each.cause) for each in report.diagnostics] == [("up4/concat", "pool4")]
    assert "Concat joins 30 and 31" in repr(report)
    assert "Concat joins 30 and 31" in report._repr_html_()
    with pytest.raises(shapescope.ShapeError, match="It works with H = 240"):
        report.raise_for_error()
    with pytest.raises(shapescope.ShapeError, match="up4/concat"):
        shapescope.run(UNET, inputs=(1, 3, 250, 256))


def test_accepts_and_explain_say_what_the_commands_say() -> None:
    assert shapescope.accepts(UNET).to_dict() == json.loads(command("accepts", UNET, "--json").stdout)
    assert f"{shapescope.accepts(UNET)}\n" == command("accepts", UNET).stdout
    assert f"{shapescope.explain(UNET, 'pool4')}\n" == command("explain", UNET, "pool4").stdout


def test_bad_input_is_an_exception(tmp_path: Path) -> None:
    with pytest.raises(shapescope.Error, match="missing.onnx"):
        shapescope.shapes(tmp_path / "missing.onnx")
    with pytest.raises(shapescope.Error, match="the model is empty"):
        shapescope.shapes(b"")
    with pytest.raises(shapescope.Error, match="the second model"):
        shapescope.diff(UNET, UNET.read_bytes()[:999])
    with pytest.raises(shapescope.Error, match="imag"):
        shapescope.shapes(UNET, {"imag": (1, 3, 64, 64)})
    with pytest.raises(shapescope.Error, match="no layer 'nowhere'"):
        shapescope.explain(UNET, "nowhere")
    with pytest.raises(shapescope.Error, match="real numbers"):
        shapescope.run(DIGITS, np.zeros((1, 1, 24, 24), complex))
    with pytest.raises(TypeError, match="not int"):
        shapescope.shapes(3)
    with pytest.raises(TypeError, match="not float"):
        shapescope.shapes(UNET, (1, 3, 64.5, 64))  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="'input'"):
        shapescope.shapes(UNET, input=(1, 3, 64, 64))  # type: ignore[call-arg]


@pytest.mark.parametrize(
    "name", ["模型 é.onnx", "-x.onnx", "😀.onnx" if sys.platform == "win32" else "latin\udce9.onnx"]
)
def test_any_file_name_opens(tmp_path: Path, name: str) -> None:
    assert shapescope.run(shutil.copy(DIGITS, tmp_path / name))["digit"].shape == (1, 10)
    with pytest.raises(shapescope.Error, match="cannot open"):
        shapescope.shapes(tmp_path / name / name)


def test_names_stay_text_in_a_notebook() -> None:
    report = shapescope.shapes(UNET.read_bytes().replace(b"pool4", b"<b>&\xff"))
    assert "&lt;b&gt;&amp;\ufffd" in report._repr_html_()
    assert "<b>" not in report._repr_html_()


def test_run_computes_what_the_command_does(tmp_path: Path) -> None:
    image = np.random.default_rng(0).random((1, 1, 24, 24), np.float32)
    np.save(tmp_path / "image.npy", image)
    command("run", DIGITS, "--feed", tmp_path / "image.npy", "--all", "-o", tmp_path / "out.npz")
    written = np.load(tmp_path / "out.npz")
    for fed in image, {"image": np.asfortranarray(image)}, image.astype(">f4"), image.astype(np.float64).tolist():
        arrays = shapescope.run(DIGITS, fed, all=True)
        assert sorted(arrays) == sorted(written)
        for name, array in arrays.items():
            np.testing.assert_array_equal(array, written[name], strict=True)
    assert not arrays["digit"].flags.owndata


def test_a_result_never_shares_the_memory_that_was_fed() -> None:
    fed = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4)
    (flat,) = shapescope.run(b"model = nn.Sequential(nn.Flatten())", fed).values()
    np.testing.assert_array_equal(flat, fed.reshape(1, -1))
    assert not np.shares_memory(flat, fed)


def test_diff_names_the_mistake() -> None:
    comparison = shapescope.diff(DIGITS, PORT.read_bytes())
    assert not comparison
    assert comparison.to_dict() == json.loads(command("diff", DIGITS, PORT, "--json").stdout)
    with pytest.raises(AssertionError, match="height and width are swapped"):
        shapescope.testing.assert_same(DIGITS, PORT, feeds=np.random.default_rng(0).random((1, 1, 24, 24)))
    assert shapescope.diff(DIGITS, PORT, ignore_weights=True).to_dict()["basis"] == "structure"
    shapescope.testing.assert_same(DIGITS, PORT, accept="conv2")


def test_a_drawing_is_saved_by_its_extension(tmp_path: Path) -> None:
    drawing = shapescope.draw(MODELS / "lenet.onnx", view="blocks", theme="dark")
    assert drawing._repr_svg_() == command("draw", MODELS / "lenet.onnx", "--view", "blocks", "--theme", "dark").stdout
    assert ElementTree.fromstring(drawing.svg).tag.endswith("svg")
    drawing.save(tmp_path / "lenet.PNG")
    assert (tmp_path / "lenet.PNG").read_bytes().startswith(b"\x89PNG")
    assert drawing.to_bytes("pdf").startswith(b"%PDF")
    with pytest.raises(shapescope.Error):
        drawing.save(tmp_path / "lenet.docx")
    assert not (tmp_path / "lenet.docx").exists()


@pytest.mark.parametrize("padding", [0, 5 << 20])
def test_hdf5_is_read_by_another_program(tmp_path: Path, padding: int) -> None:
    """A small file is sent to that program, and a large one is shared with it."""
    original = DATA / "keras" / "keras2_small.h5"
    (tmp_path / "model.h5").write_bytes(original.read_bytes() + bytes(padding))
    assert shapescope.shapes(tmp_path / "model.h5").to_dict() == json.loads(
        command("shapes", original, "--json").stdout
    )
    with pytest.raises(shapescope.Error, match="damaged or cut short"):
        shapescope.shapes(original.read_bytes()[:2000])
