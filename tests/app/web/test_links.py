"""Links, which anyone may have written, and lessons for the web."""

import base64
import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import pytest
from browser import MODELS, ROOT, SITE, PageWindow, serving
from playwright.sync_api import Page
from test_files import write_wide_onnx
from test_page import NETWORK, paste


def link_to(lesson: bytes) -> str:
    return "#link=" + base64.urlsafe_b64encode(zlib.compress(lesson)).decode().rstrip("=")


def lesson_of(file: dict[str, str], text: str = "") -> bytes:
    lesson = {"format": "shapescope lesson", "version": 1, "front": "shapes", "tabs": {"shapes": [{"files": [file]}]}}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("lesson.json", json.dumps(lesson))
        members.writestr("text", text)
    return archive.getvalue()


def test_a_link_holds_the_network_its_sizes_and_the_view(window: PageWindow, new_page: Callable[..., Page]) -> None:
    window.click("Shapes")
    paste(window, NETWORK + "  # ½ 网络")
    window.click("input", "Layers")
    window.fill("Input shape", "1, 3, 28, 28")
    window.click("Table")
    window.choose("File", "Copy link")
    window.page.get_by_text("Copied the link").wait_for()
    link = window.page.evaluate("navigator.clipboard.readText()")
    assert link == window.page.url and len(link) < 1000

    sent = PageWindow(new_page(), link)
    sent.shows("1×8×24×24", "Table")
    sent.shows("nn.Linear(4608, 10)")
    sent.shows("½ 网络")


def test_a_link_takes_no_model_out_of_the_browser(window: PageWindow) -> None:
    window.drop(MODELS / "lenet.onnx")
    window.choose("File", "Copy link")
    window.shows("no file such as lenet.onnx", "Messages")
    assert "#" not in window.page.url


BAD_ADDRESSES = {
    "cut short": (link_to(lesson_of({"sample": "models/unet.onnx"}))[:-20], "damaged or cut short"),
    "no base64": ("#link=%%%", "damaged or cut short"),
    "a bomb": (link_to(bytes(50_000_000)), "too large"),
    "no lesson": (link_to(b"<script>alert(1)</script>"), "no lesson"),
    "another file": (link_to(lesson_of({"name": "../../settings/shapescope/settings.json"})), "no plain name"),
    "another site": ("?lesson=//localhost:1/first.lesson", "the same site"),
    "a script": ("?lesson=javascript:alert(1)", "the same site"),
    "no such lesson": ("?lesson=missing.lesson", "(404)"),
    "no such number": ("?lesson=99", "numbered from 1"),
    "no such sample": ("?sample=%25s%25n", "there is no sample '%s%n'"),
}


@pytest.mark.parametrize("name", BAD_ADDRESSES)
def test_a_bad_address_gets_a_message_on_the_start_page(new_page: Callable[..., Page], site: str, name: str) -> None:
    rest, words = BAD_ADDRESSES[name]
    window = PageWindow(new_page(), site + rest)
    window.shows(words, "Messages")
    window.find("U-Net")


def test_the_deepest_network_of_a_link_does_not_stop_the_page(new_page: Callable[..., Page], site: str) -> None:
    text = f"""
def deeper(n):
    return [deeper(n + 1) for _ in range(1)]
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.size = {"(" * 95}1{")" * 95} + {" + ".join("1" * 290)}
        self.list = deeper(0)
    def forward(self, x):
        return self.again(x)
    def again(self, x):
        return self.again(x.relu())
Net()(torch.rand(1, 3))
"""
    window = PageWindow(new_page(), site + link_to(lesson_of({"name": "deep.py", "inside": "text"}, text)))
    window.shows("deep.py")
    window.choose("Samples", "U-Net")
    window.shows("pool1")


def test_a_lesson_of_the_same_site_opens(new_page: Callable[..., Page], tmp_path: Path) -> None:
    shutil.copytree(SITE, tmp_path / "tool")
    shutil.copy(min((ROOT / "assets" / "lessons").iterdir()), tmp_path / "week 1.lesson")
    with serving(tmp_path) as site:
        PageWindow(new_page(), site + "tool/?lesson=../week%201.lesson").shows("Step 1 of 9")


def test_an_exported_lesson_runs_from_a_folder(
    window: PageWindow, new_page: Callable[..., Page], tmp_path: Path
) -> None:
    # Too large to travel inside the lesson.
    write_wide_onnx(tmp_path / "wide #1.onnx", 5, 1024)
    window.drop(tmp_path / "wide #1.onnx")
    window.press("Control+m")
    window.fill("Caption", "How wide is it?", "Dialog")
    zipfile.ZipFile(window.download("File", "Export lesson for the web…")).extractall(tmp_path / "www" / "week")
    with serving(tmp_path / "www") as site:
        student = PageWindow(new_page(), site + "week/")
        student.shows("How wide is it?", "Caption")
        student.shows("N×1024")
