"""The package is a guest in someone else's process."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import shapescope
from support import DATA, MODELS, command, python

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork, and always has a display")


def test_no_framework_is_imported() -> None:
    loaded = python(f"import shapescope, sys; shapescope.shapes({str(MODELS / 'gpt.pt2')!r}).ok; print(*sys.modules)")
    assert not {"torch", "onnx", "keras", "tensorflow", "numpy"} & set(loaded.split())


@on_posix
def test_nothing_forks() -> None:
    code = f"""
import ctypes, shapescope
forks = []
note = ctypes.CFUNCTYPE(None)(lambda: forks.append(1))
ctypes.CDLL(None)["__register_atfork"](note, None, None, None)
print(shapescope.shapes({str(DATA / "keras" / "keras2_small.h5")!r}).ok, forks)
"""
    assert python(code) == "True []\n"


def test_ctrl_c_cancels_while_other_threads_run() -> None:
    """The signal comes from a Python thread, which can only send it if the GIL is released."""
    code = f"""
import numpy, shapescope, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
network = b"model = nn.Sequential(*[nn.AvgPool2d(9, 1, 4) for _ in range(1000)])"
image = numpy.zeros((1, 8, 1024, 1024), numpy.float32)
threading.Timer(1, signal.raise_signal, (signal.SIGINT,)).start()
try:
    shapescope.run(network, image, threads=1)
except KeyboardInterrupt:
    print("cancelled", shapescope.shapes({str(MODELS / "lenet.onnx")!r}).ok)
"""
    assert python(code) == "cancelled True\n"


def test_the_installed_versions_agree() -> None:
    assert importlib.metadata.version("shapescope") == shapescope.__version__
    assert command("--version").stdout == f"shapescope {shapescope.__version__}\n"


@on_posix
def test_show_without_a_display_says_so(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(shapescope.Error, match="cannot open a window"):
        shapescope.show((MODELS / "unet.onnx").read_bytes(), (1, 3, 64, 64), ignore_declared=True)


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_installed_command_opens_the_window(tmp_path: Path) -> None:
    program = os.path.join(os.path.dirname(sys.executable), "shapescope")
    picture = tmp_path / "window.png"
    subprocess.run(["xvfb-run", "-a", program, MODELS / "lenet.onnx", "--screenshot", picture], check=True)
    # An empty window packs into far less.
    assert picture.stat().st_size > 30_000
