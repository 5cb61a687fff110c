"""Times `shapescope resize` beside OpenCV, Pillow and torch: RGB uint8, one thread each, tap tables included.

Every figure is CPU time for one resize, the best of several rounds in which the two sides take turns.
Ours is the difference between a process with --repeat N + 1 and one with --repeat 1, over N: files are left out.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cpu_time import cpu_seconds

Size = tuple[int, int]
CASES: list[tuple[Size, Size]] = [((3840, 2160), (1280, 720)), ((3840, 2160), (224, 224)), ((640, 480), (1920, 1440))]
PRESETS = {
    "opencv": ["linear", "cubic", "area", "lanczos4"],
    "pillow": ["bilinear", "bicubic", "lanczos"],
    "torch": ["bilinear:antialias", "bicubic:antialias"],
}
SECONDS_PER_TURN = 0.15


def library_call(library: str, method: str, image: Any, size: Size) -> Callable[[], object]:
    """The image is already in the form that the library is fastest on."""
    if library == "opencv":
        import cv2

        cv2.setNumThreads(1)
        cv2.ipp.setUseIPP(False)
        return partial(cv2.resize, image, size, interpolation=getattr(cv2, "INTER_" + method.upper()))
    if library == "pillow":
        from PIL import Image

        return partial(Image.fromarray(image).resize, size, Image.Resampling[method.upper()])
    import torch

    torch.set_num_threads(1)
    channels_last = torch.from_numpy(image)[None].permute(0, 3, 1, 2)
    return partial(
        torch.nn.functional.interpolate, channels_last, size[::-1], mode=method.split(":")[0], antialias=True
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=list(PRESETS))
    parser.add_argument("--program", default=str(Path(__file__).resolve().parents[2] / "build/shapescope"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        for library in arguments.libraries:
            ratios = []
            for source, size in CASES:
                image = np.random.default_rng(0).integers(0, 256, (*source[::-1], 3), np.uint8)
                np.save(f"{folder}/in.npy", image)
                for method in PRESETS[library]:
                    preset, target = f"{library}:{method}", "{}x{}".format(*size)
                    command = [arguments.program, "resize", f"{folder}/in.npy", "-o", f"{folder}/out.npy"]
                    command += ["--preset", preset, "--size", target, "--threads", "1"]
                    ours, theirs = measure(command, library_call(library, method, image, size), arguments.rounds)
                    ratios.append(theirs / ours)
                    times = f"ours {ours * 1e3:7.2f} ms  theirs {theirs * 1e3:7.2f} ms  {ratios[-1]:5.1f}x"
                    print(f"{preset:26}{source[0]:5}x{source[1]:<5} to {target:10}{times}", flush=True)
            print(f"{library}: geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x\n")


if __name__ == "__main__":
    main()
