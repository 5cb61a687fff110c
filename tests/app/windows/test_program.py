"""The zip's program under Wine, on the display that the tests run on."""

import contextlib
import json
import os
import shutil
import struct
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from window_driver import Window

ROOT = Path(__file__).resolve().parents[3]
UNET = ROOT / "assets" / "models" / "unet.onnx"


def wine(*words: object, cwd: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["wine", *map(str, words)], capture_output=True, cwd=cwd, timeout=120)


def xdotool(*words: object) -> str:
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("zip") / "Мои программы"
    zipfile.ZipFile(next((ROOT / "dist").glob("shapescope-*windows*.zip"))).extractall(folder)
    return next(folder.glob("*/shapescope.exe"))


class WineWindow(Window):
    def __init__(self, program: Path, folder: Path, *words: object) -> None:
        super().__init__()
        self.probe = folder / "probe"
        command = ["wine", str(program), "--probe", str(self.probe), *map(str, words)]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.wait_until(lambda: True, "the window did not open")
        self.id = self.focus("^shapescope$")

    def focus(self, title: str) -> str:
        # A search fails whenever one of Wine's passing windows closes meanwhile.
        for _ in range(200):
            with contextlib.suppress(subprocess.CalledProcessError):
                found = xdotool("search", "--onlyvisible", "--name", title).split()[-1]
                xdotool("windowfocus", "--sync", found)
                return found
            self.pause(0.2)
        raise AssertionError(f"no window is called {title}")

    def probe_text(self) -> str:
        return self.probe.read_text() if self.probe.exists() else ""

    def send_keys(self, keys: str) -> None:
        xdotool("key", keys.replace("Control", "ctrl").replace("Enter", "Return"))

    def send_text(self, text: str) -> None:
        xdotool("type", "--", text)

    def send_click(self, x: float, y: float) -> None:
        xdotool("mousemove", "--window", self.id, round(x), round(y), "click", 1)

    def answer_dialog(self, title: str, name: str) -> None:
        self.focus(title)
        self.pause(1)
        xdotool("key", "Home", "shift+End")
        self.send_text(name)
        self.send_keys("Enter")
        self.pause(1)
        self.focus("^shapescope$")
        self.settle()


@pytest.fixture
def settings() -> Iterator[Path]:
    folder = next(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Roaming")) / "shapescope"
    shutil.rmtree(folder, ignore_errors=True)
    yield folder / "settings.json"
    wine("taskkill", "/f", "/im", "shapescope.exe")


def test_it_needs_only_windows_and_has_no_console(program: Path) -> None:
    def subsystem(file: Path) -> int:
        data = file.read_bytes()
        return int(struct.unpack_from("<H", data, struct.unpack_from("<I", data, 0x3C)[0] + 92)[0])

    assert (subsystem(program), subsystem(program.with_suffix(".com"))) == (2, 3)
    listing = subprocess.run(["objdump", "-p", program], capture_output=True, text=True, check=True).stdout
    libraries = {line.split()[-1].lower() for line in listing.splitlines() if "DLL Name" in line}
    own = {f"{name}.dll" for name in "advapi32 bcrypt gdi32 imm32 kernel32 ole32 shell32 shlwapi user32".split()}
    assert {name for name in libraries if not name.startswith("api-ms-win-")} <= own


def test_any_path_works_and_pipes_get_utf8(program: Path, tmp_path: Path) -> None:
    deep = tmp_path.joinpath(*["模型 é" + "x" * 50] * 6)
    deep.mkdir(parents=True)
    shutil.copy(UNET, deep / "Ж😀.onnx")
    path = "Z:" + str(deep / "Ж😀.onnx").replace("/", "\\")
    done = wine(program, "shapes", path, "--input", "1,3,250,256")
    assert done.returncode == 1
    assert "1×64×30×32".encode() in done.stdout and b"\r" not in done.stdout
    assert wine(program, "draw", path, "-o", path + ".svg").returncode == 0
    assert sorted(file.name for file in deep.iterdir()) == ["Ж😀.onnx", "Ж😀.onnx.svg"]


def test_a_shell_waits_for_a_command_and_gets_its_status(program: Path, tmp_path: Path) -> None:
    shutil.copy(UNET, program.parent)
    done = wine("cmd", "/c", "shapescope shapes unet.onnx --input 1,3,250,256 --json > out.json", cwd=program.parent)
    assert done.returncode == 1
    assert json.loads((program.parent / "out.json").read_bytes())["diagnostics"]
    missing = wine(program.with_suffix(".com"), "shapes", "没有.onnx")
    assert missing.returncode == 2 and "cannot open 没有.onnx".encode() in missing.stderr


def test_the_window_opens_and_saves_with_the_systems_dialog(program: Path, tmp_path: Path, settings: Path) -> None:
    shutil.copy(UNET, tmp_path / "net.onnx")
    window = WineWindow(program, tmp_path)
    window.send_keys("Control+o")
    window.answer_dialog("^Open a model", "Z:" + str(tmp_path / "net.onnx").replace("/", "\\"))
    window.fill("H", "250", "Inputs")
    window.shows("Concat joins 30 and 31", "Problems")

    window.click("File", "Menu bar")
    window.send_click(*window.find("Export graph as SVG…").at())
    window.answer_dialog("^Export the graph", "Z:" + str(tmp_path / "picture").replace("/", "\\"))
    window.shows("picture.svg", "Messages")
    assert "pool4" in (tmp_path / "picture.svg").read_text()

    shutil.copy(UNET.with_name("lenet.onnx"), tmp_path / "net.onnx")
    window.shows("conv1")
    window.choose("View", "Dark")
    window.send_keys("Control+q")
    assert window.process.wait(60) == 0
    assert json.loads(settings.read_text())["theme"] == "dark"


def test_the_window_follows_the_systems_scale(program: Path, tmp_path: Path, settings: Path) -> None:
    def set_dots_per_inch(dots: int) -> None:
        wine("reg", "add", r"HKCU\Control Panel\Desktop", "/v", "LogPixels", "/t", "REG_DWORD", "/d", dots, "/f")

    set_dots_per_inch(144)
    try:
        assert WineWindow(program, tmp_path).find("Menu bar").box[3] == pytest.approx(1.5 * 40, abs=1)
    finally:
        set_dots_per_inch(96)
