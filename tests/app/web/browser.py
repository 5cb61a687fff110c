"""A plain file server, and the page in Chromium."""

import contextlib
import functools
import http.server
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Page
from window_driver import Window

ROOT = Path(__file__).resolve().parents[3]
SITE = Path(os.environ.get("SHAPESCOPE_WEB", ROOT / "dist" / "web"))
MODELS = ROOT / "assets" / "models"
DATA = ROOT / "tests" / "data"
# WebGL then draws without a GPU.
CHROMIUM: dict[str, Any] = {"executable_path": "/usr/bin/chromium", "args": ["--enable-unsafe-swiftshader"]}


@contextlib.contextmanager
def serving(folder: Path, asked: list[str] | None = None) -> Iterator[str]:
    """Python's own server, which neither compresses nor adds headers. `asked` gets the path of each request."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, format: str, *arguments: object) -> None:
            if asked is not None:
                asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


class PageWindow(Window):
    def __init__(self, page: Page, address: str) -> None:
        super().__init__()
        self.page = page
        base, sign, fragment = address.partition("#")
        page.goto(f"{base}{'&' if '?' in base else '?'}probe{sign}{fragment}")
        page.wait_for_selector("#cover", state="hidden", timeout=120_000)
        self.ratio = page.evaluate("devicePixelRatio")
        self.settle()

    def probe_text(self) -> str:
        with contextlib.suppress(Error, StopIteration):
            host = next(worker for worker in self.page.workers if worker.url.endswith("host_worker.js"))
            return str(host.evaluate("instance.FS.readFile('/probe', {encoding: 'utf8'})"))
        return ""

    def pause(self, seconds: float) -> None:
        self.page.wait_for_timeout(seconds * 1000)

    def send_keys(self, keys: str) -> None:
        self.page.keyboard.press(keys)

    def send_text(self, text: str) -> None:
        self.page.keyboard.type(text)

    def send_click(self, x: float, y: float) -> None:
        self.page.mouse.click(x / self.ratio, y / self.ratio)

    def open(self, *paths: Path) -> None:
        with self.page.expect_file_chooser() as asked:
            self.choose("File", "Open a folder…" if paths[0].is_dir() else "Open…")
        asked.value.set_files(paths)
        self.settle()

    def drop(self, *paths: Path) -> None:
        """As the desktop drops them: the page gets files on disk, not their bytes."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 400, "data": data})
        self.settle()

    def download(self, menu: str, item: str) -> Path:
        with self.page.expect_download() as coming:
            self.choose(menu, item)
        path = Path(coming.value.path())
        return path.rename(path.with_name(coming.value.suggested_filename))
