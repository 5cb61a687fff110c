"""The download and the time to a model's first picture in Chromium, beside Netron's page. It needs dist/web.

Usage: first_picture.py MODEL, with playwright and netron installed and tests/app on PYTHONPATH.
"""

import gzip
import importlib.resources
import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from web.browser import CHROMIUM, SITE, PageWindow, serving

ROUNDS = 5


def our_site(folder: Path, model: Path) -> None:
    """As an exported lesson, so that it too fetches the model from the server."""
    shutil.copytree(SITE, folder)
    shutil.copy(model, folder)
    lesson = {"format": "shapescope lesson", "version": 1, "front": "shapes"}
    (folder / "lesson").write_text(json.dumps(lesson | {"tabs": {"shapes": [{"files": [{"name": model.name}]}]}}))
    site = json.loads((folder / "site.json").read_text())
    (folder / "site.json").write_text(json.dumps(site | {"lesson": ["lesson", model.name]}))


def netron_site(folder: Path, model: Path) -> None:
    shutil.copytree(str(importlib.resources.files("netron")), folder)
    shutil.copy(model, folder)
    # As its own server does.
    facts = f'<meta name="type" content="Python"><meta name="file" content="{model.name}">'
    index = folder / "index.html"
    index.write_text(index.read_text().replace("<title>", facts + "<title>", 1))


def seconds_to_picture(browser: Browser, address: str, is_ours: bool) -> float:
    page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
    # Netron would wait at its dialog on cookies. Nothing goes to another host all the same.
    page.context.add_cookies([{"name": "consent", "value": "1", "url": address}])
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    began = time.monotonic()
    if is_ours:
        PageWindow(page, address).find("Fit", "Canvas")
    else:
        page.goto(address)
        page.wait_for_selector("body.default .node", state="attached")
    taken = time.monotonic() - began
    page.context.close()
    return taken


def main(model: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(**CHROMIUM)
        for name, make in [("shapescope", our_site), ("Netron", netron_site)]:
            folder = Path(scratch, name)
            make(folder, model)
            asked: list[str] = []
            with serving(folder, asked) as address:
                times = [seconds_to_picture(browser, address, make is our_site) for _ in range(ROUNDS)]
            files = {folder / (path.partition("?")[0][1:] or "index.html") for path in asked} - {folder / model.name}
            contents = [file.read_bytes() for file in files if file.is_file()]
            sent = sum(map(len, contents)) / 1e6
            packed = sum(len(gzip.compress(each)) for each in contents) / 1e6
            print(f"{name}: {sent:.2f} MB, {packed:.2f} MB compressed, {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
