"""Drives the window by what its --probe file lists, as app_driver.h does for the tests in C++."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

PATIENCE_SECONDS = 60


@dataclass
class Seen:
    is_control: bool
    regions: str
    name: str
    box: list[int]

    def at(self, across: float = 0.5, down: float = 0.5) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return left + (right - left) * across, top + (bottom - top) * down


class Window(ABC):
    """Every action returns once the program has taken the input, finished its work and come to rest."""

    def __init__(self) -> None:
        self.screen: list[Seen] = []
        self.pauses_sent = 0
        self.wakes = 0

    @abstractmethod
    def probe_text(self) -> str:
        """Empty until there is one."""

    @abstractmethod
    def send_keys(self, keys: str) -> None:
        """In Playwright's spelling: "Control+o", "Enter"."""

    @abstractmethod
    def send_text(self, text: str) -> None: ...

    @abstractmethod
    def send_click(self, x: float, y: float) -> None: ...

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def is_at_rest(self) -> bool:
        head, *lines = self.probe_text().splitlines() or ["busy 0 0"]
        state, pauses, wakes = head.split()
        self.wakes = int(wakes)
        rows = (line.split("\t") for line in lines)
        self.screen = [
            Seen(kind == "control", regions, name, [*map(int, box.split())]) for kind, regions, name, box in rows
        ]
        return state == "idle" and int(pauses) >= self.pauses_sent

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self.is_at_rest() and condition()):
            assert time.monotonic() < deadline, f"{what}; on screen: {[seen.name for seen in self.screen]}"
            self.pause(0.05)

    def settle(self) -> None:
        # Input arrives in order, so once the program has seen this key it has seen the rest.
        self.pauses_sent += 1
        self.send_keys("Pause")
        self.wait_until(lambda: True, "the input was not taken")

    def within(self, region: str) -> list[Seen]:
        return [seen for seen in self.screen if f"/{region}" in seen.regions and "/Tooltip/" not in seen.regions]

    def texts(self, region: str = "") -> str:
        return "\n".join(seen.name for seen in self.within(region) if not seen.is_control)

    def shows(self, part: str, region: str = "") -> None:
        self.wait_until(lambda: part in self.texts(region), f"no text has {part!r}")

    def find(self, name: str, region: str = "") -> Seen:
        """The control of this name, or else such a text. Of several, the one on top."""
        self.wait_until(lambda: any(seen.name == name for seen in self.within(region)), f"nothing is called {name!r}")
        named = [seen for seen in reversed(self.within(region)) if seen.name == name]
        return max(named, key=lambda seen: seen.is_control)

    def click(self, name: str, region: str = "") -> None:
        self.send_click(*self.find(name, region).at())
        self.settle()

    def press(self, keys: str) -> None:
        self.send_keys(keys)
        self.settle()

    def fill(self, field: str, text: str, region: str = "") -> None:
        self.click(field, region)
        self.send_keys("Control+a")
        self.send_text(text)
        self.press("Enter")

    def choose(self, menu: str, item: str) -> None:
        self.click(menu, "Menu bar")
        self.click(item, "Menu/")
