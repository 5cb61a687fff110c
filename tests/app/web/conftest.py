from collections.abc import Callable, Iterator
from typing import Any

import pytest
from browser import CHROMIUM, SITE, PageWindow, serving
from playwright.sync_api import Browser, Page, sync_playwright


@pytest.fixture(scope="session")
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**CHROMIUM)


@pytest.fixture(scope="session")
def site() -> Iterator[str]:
    with serving(SITE) as address:
        yield address


@pytest.fixture
def new_page(chromium: Browser) -> Iterator[Callable[..., Page]]:
    """Each page is a first visit. None may raise an error, or ask anything of another host."""
    faults: list[str] = []

    def make(**options: Any) -> Page:
        usual = {"viewport": {"width": 1280, "height": 800}, "permissions": ["clipboard-read", "clipboard-write"]}
        context = chromium.new_context(**usual | options)
        context.on("weberror", lambda raised: faults.append(str(raised.error)))
        context.on("request", lambda asked: faults.extend([] if "//localhost:" in asked.url else [asked.url]))
        return context.new_page()

    yield make
    for context in chromium.contexts:
        context.close()
    assert not faults


@pytest.fixture
def window(new_page: Callable[..., Page], site: str) -> PageWindow:
    return PageWindow(new_page(), site)
