"""Changes one setting of one layer at a time, and requires that `diff` sees whatever changes the runtime's output.

    diff_mutations.py make FOLDER onnx keras tflite coreml    writes the pairs, and asks the runtimes
    diff_mutations.py check FOLDER PROGRAM                    runs `diff` on them; fails if it misses one
    diff_mutations.py fixture FOLDER                          writes tests/data/diff/mutations.zip

FORMAT/pairs.txt has a line for each pair: the two files, `changed` or `default`, and what was done. `default` means
that a setting was written out at its default, which must make no difference.
"""

import hashlib
import importlib
import os
import pickle
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

FIXTURE = Path(__file__).resolve().parents[1] / "data/diff/mutations.zip"
LARGEST_IN_FIXTURE = 2500


@dataclass
class Mutation:
    setting: str  # "Gemm.alpha"
    original: bytes
    mutant: bytes
    changed: bool = True


def outputs_differ(a: Any, b: Any) -> bool:
    """By more than rounding."""
    if isinstance(a, dict):
        return outputs_differ(list(a.items()), list(b.items()))
    if isinstance(a, (list, tuple)):
        return len(a) != len(b) or any(outputs_differ(x, y) for x, y in zip(a, b, strict=True))
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape:
        return True
    if a.dtype.kind in "OUS" or b.dtype.kind in "OUS":
        return not np.array_equal(a, b)
    return not np.allclose(a.astype(complex), b.astype(complex), rtol=2e-3, atol=1e-4, equal_nan=True)


def in_child(work: Callable[[], Any]) -> Any:
    """None if the runtime refuses, hangs or crashes, as it may on a setting that makes no sense."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(10)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        result = pipe.read()
    return pickle.loads(result) if os.waitpid(child, 0)[1] == 0 and result else None


def other_values(value: Any, words: Sequence[str] = ()) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (each for each in dict.fromkeys([value + 1, value - 1, 0, 1, 2]) if each != value)
    elif isinstance(value, float):
        yield from (each for each in dict.fromkeys([value * 1.1, value * 0.5 + 0.3, 0.0]) if each != value)
    elif isinstance(value, str):
        yield from (word for word in words if word != value)
    elif isinstance(value, list) and value:
        if value[::-1] != value:
            yield value[::-1]
        if len(value) > 2 and value[-1] != value[-2]:
            yield [*value[:-2], value[-1], value[-2]]
        for place in dict.fromkeys([0, len(value) - 1]):
            for item in list(other_values(value[place], words))[:2]:
                yield [*value[:place], item, *value[place + 1 :]]


def make(folder: Path, name: str) -> None:
    (folder / name).mkdir(parents=True, exist_ok=True)

    def stored(content: bytes) -> str:
        path = folder / name / hashlib.sha256(content).hexdigest()[:10]
        path.write_bytes(content)
        return f"{name}/{path.name}"

    with open(folder / name / "pairs.txt", "w", buffering=1) as pairs:
        for each in importlib.import_module(f"diff_mutations_{name}").mutations():
            kind = "changed" if each.changed else "default"
            print(stored(each.original), stored(each.mutant), kind, each.setting, file=pairs)


def pairs_in(listing: Path) -> list[list[str]]:
    return [line.split(" ", 3) for line in dict.fromkeys(listing.read_text().splitlines())]


def check(folder: Path, program: str) -> int:
    def status(a: str, b: str) -> int:
        return subprocess.run([program, "diff", folder / a, folder / b], capture_output=True, check=False).returncode

    faults = 0
    for listing in sorted(folder.glob("*/pairs.txt")):
        pairs = pairs_in(listing)
        originals = list(dict.fromkeys(pair[0] for pair in pairs))
        with ThreadPoolExecutor(4) as pool:
            copies = dict(zip(originals, pool.map(status, originals, originals), strict=True))
            results = list(pool.map(lambda pair: status(pair[0], pair[1]), pairs))
        counts: Counter[str] = Counter()
        for (a, b, kind, setting), result in zip(pairs, results, strict=True):
            wrong = result not in (1, 2) if kind == "changed" else result != copies[a]
            counts.update([kind, f"wrong {kind}"] if wrong else [kind])
            if wrong:
                print(f"{'missed' if kind == 'changed' else 'false alarm'}: {setting}  {folder / a} {folder / b}")
        for a, setting in {pair[0]: pair[3] for pair in pairs if copies[pair[0]] != 0}.items():
            print(f"not the same as its copy: {setting}  {folder / a}")
        print(
            f"{listing.parent.name}: missed {counts['wrong changed']} of {counts['changed']} changes; "
            f"{counts['wrong default']} of {counts['default']} written-out defaults made a difference; "
            f"{list(copies.values()).count(0)} of {len(copies)} copies are the same"
        )
        faults += counts["wrong changed"] + counts["wrong default"]
    return 1 if faults else 0


def write_fixture(folder: Path) -> None:
    """The smallest pair for each setting. They lie in one member, which packs far better than thousands would."""
    smallest: dict[tuple[str, str], tuple[int, str, str]] = {}
    for listing in sorted(folder.glob("*/pairs.txt")):
        for a, b, kind, setting in pairs_in(listing):
            entry, key = ((folder / b).stat().st_size, a, b), (f"{listing.parent.name} {setting}", kind)
            if entry[0] <= LARGEST_IN_FIXTURE:
                smallest[key] = min(smallest.get(key, entry), entry)
    lines, files = [], b""
    for (setting, kind), (_, a, b) in sorted(smallest.items()):
        original, mutant = (folder / a).read_bytes(), (folder / b).read_bytes()
        lines.append(f"{len(original)} {len(mutant)} {kind} {setting}\n")
        files += original + mutant
    with zipfile.ZipFile(FIXTURE, "w") as archive:
        for name, content in [("pairs.txt", "".join(lines).encode()), ("files", files)]:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    command, place, *rest = sys.argv[1:]
    if command == "check":
        sys.exit(check(Path(place), rest[0]))
    if command == "fixture":
        write_fixture(Path(place))
    for format_name in rest:
        make(Path(place), format_name)
