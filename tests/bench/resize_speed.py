"""Times `shapescope resize` beside the libraries as they are installed: RGB uint8, one thread each.

Every figure is CPU time for one resize, tap tables included: the best of several rounds in which the two sides take
turns. Ours is the difference between a process with --repeat N + 1 and one with --repeat 1, over N, which leaves
the files out. It prints the measured part of docs/speed.md, or with --update writes it there.
"""

import argparse
import importlib
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cpu_time import cpu_seconds

ROOT = Path(__file__).resolve().parents[2]
Size = tuple[int, int]
CASES: list[tuple[Size, Size]] = [
    ((3840, 2160), (1280, 720)),
    ((3840, 2160), (224, 224)),
    ((1080, 1920), (512, 512)),  # Pillow filters this one vertically first
    ((640, 480), (1920, 1440)),
]
PRESETS = {
    "opencv": ["nearest", "linear", "cubic:ipp", "area", "lanczos4"],
    "pillow": ["bilinear", "bicubic", "lanczos"],
    "torch": ["bilinear", "bilinear:antialias", "bicubic:antialias"],
}
NAMES_AND_MODULES = {"opencv": ("OpenCV", "cv2"), "pillow": ("Pillow", "PIL"), "torch": ("PyTorch", "torch")}
SECONDS_PER_TURN = 0.15


def library_call(library: str, preset: str, image: Any, size: Size) -> Callable[[], Any]:
    """The image is already in the form that the library is fastest on."""
    method, *options = preset.split(":")
    if library == "opencv":
        import cv2

        cv2.setNumThreads(1)
        return partial(cv2.resize, image, size, interpolation=getattr(cv2, "INTER_" + method.upper()))
    if library == "pillow":
        from PIL import Image

        return partial(Image.fromarray(image).resize, size, Image.Resampling[method.upper()])
    import torch

    torch.set_num_threads(1)
    channels_last = torch.from_numpy(image)[None].permute(0, 3, 1, 2)
    return partial(
        torch.nn.functional.interpolate, channels_last, size[::-1], mode=method, antialias="antialias" in options
    )


def time_library(call: Callable[[], object], repeat: int) -> float:
    start = time.process_time()
    for _ in range(repeat):
        call()
    return (time.process_time() - start) / repeat


def time_process(command: list[str], repeat: int) -> float:
    return cpu_seconds([*command, "--repeat", str(repeat)])


def measure(command: list[str], call: Callable[[], object], rounds: int) -> tuple[float, float]:
    """Seconds for one resize: ours, theirs."""
    their_repeat = max(1, round(SECONDS_PER_TURN / time_library(call, 2)))
    our_repeat = max(20, 2 * their_repeat)
    turns = [
        (time_process(command, 1), time_process(command, our_repeat + 1), time_library(call, their_repeat))
        for _ in range(rounds)
    ]
    once, many, theirs = map(min, zip(*turns, strict=True))
    return (many - once) / our_repeat, theirs


def time_case(program: str, library: str, method: str, case: tuple[Size, Size], rounds: int) -> tuple[float, float]:
    """Seconds for one resize: ours, theirs. Stops if the two do not give the same pixels."""
    source, size = case
    image = np.random.default_rng(0).integers(0, 256, (*source[::-1], 3), np.uint8)
    call = library_call(library, method, image, size)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/in.npy", image)
        command = [program, "resize", f"{folder}/in.npy", "-o", f"{folder}/out.npy", "--threads", "1"]
        command += ["--preset", f"{library}:{method}", "--size", "{}x{}".format(*size)]
        seconds = measure(command, call, rounds)
        theirs = call()[0].permute(1, 2, 0) if library == "torch" else call()
        error = np.abs(np.load(f"{folder}/out.npy").astype(np.int16) - np.asarray(theirs))
        # IPP's last bit depends on the processor.
        if error.max() > (1 if method.endswith(":ipp") else 0):
            sys.exit(f"{library}:{method} gives other pixels than the installed library for {case}")
    return seconds


def report(program: str, libraries: list[str], rounds: int) -> str:
    """Each library's range of ratios, then all of them."""
    ranges = ["| library | our speed over its speed, least to greatest |", "| --- | --- |"]
    titles = ["{}x{} to {}x{}".format(*source, *size) for source, size in CASES]
    rows = [f"| preset | {' | '.join(titles)} |", "| --- " * (len(CASES) + 1) + "|"]
    for library in libraries:
        ratios = []
        for method in PRESETS[library]:
            times = [time_case(program, library, method, case, rounds) for case in CASES]
            ratios += [theirs / ours for ours, theirs in times]
            figures = [f"{theirs / ours:.1f} ({ours * 1e3:.2f} ms)" for ours, theirs in times]
            rows.append(f"| `{library}:{method}` | {' | '.join(figures)} |")
            print(rows[-1], file=sys.stderr)
        name, module = NAMES_AND_MODULES[library]
        version = importlib.import_module(module).__version__.split("+")[0]
        ranges.append(f"| {name} {version} | {min(ratios):.1f} to {max(ratios):.1f} |")
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return "\n".join([*ranges, "", *rows, "", f"Processor: {processor}."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=list(PRESETS))
    parser.add_argument("--program", default=str(ROOT / "build/shapescope"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--update", action="store_true", help="write the figures into docs/speed.md")
    arguments = parser.parse_args()

    text = report(arguments.program, arguments.libraries, arguments.rounds)
    print(text)
    if arguments.update:
        page = ROOT / "docs/speed.md"
        before, _, after = page.read_text().split(marker := "<!-- resize_speed.py -->")
        page.write_text(f"{before}{marker}\n\n{text}\n\n{marker}{after}")


if __name__ == "__main__":
    main()
