"""Compares shapescope with ONNX Runtime on random graphs, valid and invalid, with numbers and with symbols.

Usage: onnx_random_graphs.py SHAPESCOPE [COUNT [FIRST_SEED]]. A graph that shows a fault is kept in the current folder.
"""

import json
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx_graph import evaluate, open_session, runtime_tensors
from onnx_random_layers import LAYERS, Grower

SYMBOLS = "NCHW"
MOST_ELEMENTS = 20_000
Tensors = dict[str, np.ndarray]


def run(model: onnx.ModelProto, choices: list[list[int]]) -> list[Tensors | None]:
    """None where the runtime refuses."""
    results: list[Tensors | None] = []
    session = None
    for sizes in choices:
        try:
            session = session or open_session(model)
            results.append(runtime_tensors(session, {"x": np.ones(sizes, np.float32)}))
        except Exception:  # the runtime's errors share no narrower class
            results.append(None)
    return results


def grow(seed: int) -> tuple[onnx.ModelProto, list[list[int]]]:
    """The graph, and input sizes to try; it was grown on the first."""
    g = Grower(seed)
    sizes = [g.pick(1, 2), g.pick(1, 2, 4), *g.some(3, 14, 2)]
    g.shapes[g.graph.input("x", list(SYMBOLS))] = tuple(sizes)
    for _ in range(g.random.randint(1, 6)):
        g.x = g.random.choice(LAYERS)(g)
        (tensors,) = run(g.graph.model([g.x]), [sizes])
        if tensors is None or tensors[g.x].size > MOST_ELEMENTS or np.prod(np.maximum(tensors[g.x].shape, 1)) > 1e5:
            break
        g.shapes[g.x] = tensors[g.x].shape
    others = [[g.pick(1, 2, 3), sizes[1], *g.some(1, 14, 2)] for _ in range(3)]
    return g.graph.model([g.x]), [sizes, *others]


def infer(program: str, path: Path, sizes: list[int] | None) -> dict[str, Any]:
    bound = ["--input", ",".join(map(str, sizes))] if sizes else []
    done = subprocess.run([program, "shapes", path, "--json", *bound], capture_output=True, timeout=60)
    return json.loads(done.stdout)


def faults(report: dict[str, Any], sizes: list[int], truth: Tensors, tally: Counter[str]) -> Iterator[str]:
    errors = [entry["message"] for entry in report["diagnostics"] if entry["severity"] == "error"]
    if errors:
        yield f"false error at {sizes}: {errors[0]}"
        return
    for name, tensor in truth.items():
        shape = report["tensors"][name]["shape"]
        got = [evaluate(size, dict(zip(SYMBOLS, sizes, strict=True))) for size in shape or []]
        tally["tensors compared"] += 1
        tally["tensors partly unknown"] += shape is None or None in got
        if shape is not None and (
            len(got) != tensor.ndim
            or any(size not in (None, true) for size, true in zip(got, tensor.shape, strict=True))
        ):
            yield f"wrong shape at {sizes}: {name} is {shape}, not {list(tensor.shape)}"
            return


def says(report: dict[str, Any], words: str) -> bool:
    return any(words in entry["message"] for entry in report["diagnostics"])


def check(program: str, seed: int, path: Path) -> tuple[list[str], Counter[str]]:
    # Runs in a worker, since the runtime hangs or crashes on a few graphs.
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    tally: Counter[str] = Counter()
    model, choices = grow(seed)
    onnx.save(model, path)
    found: list[str] = []
    symbolic = None
    for index, (sizes, truth) in enumerate(zip(choices, run(model, choices), strict=True)):
        if truth is None and index > 0:
            continue
        numeric = infer(program, path, sizes)
        if truth is None:
            tally["invalid graphs"] += 1
            reported = any(entry["severity"] == "error" for entry in numeric["diagnostics"])
            tally["invalid graphs reported"] += reported
            tally["invalid graphs only warned of, for SAME pooling"] += not reported and says(
                numeric, "may refuse SAME"
            )
        elif says(numeric, "lets that pass for an empty one"):
            tally["runs with a Concat that only an empty input saves, compared with numbers alone"] += 1
            found += faults(numeric, sizes, truth, tally)
        elif says(numeric, "Concat joins") and any(t.size == 0 for name, t in truth.items() if "NonZero" in name):
            tally["runs with a Concat that works only because the data leave an input empty, not compared"] += 1
        else:
            symbolic = symbolic or infer(program, path, None)
            found += [*faults(numeric, sizes, truth, tally), *faults(symbolic, sizes, truth, tally)]
    if found:
        onnx.save(model, f"fault{seed}.onnx")
    return found, tally


def main(program: str, count: str = "10000", first: str = "0") -> int:
    tally: Counter[str] = Counter()
    worker = ProcessPoolExecutor(1)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(int(first), int(first) + int(count)):
            try:
                found, counts = worker.submit(check, program, seed, Path(folder, "graph.onnx")).result()
            except BrokenProcessPool:
                worker, found, counts = ProcessPoolExecutor(1), [], Counter({"graphs that stopped the runtime": 1})
            tally.update(counts)
            tally["graphs"] += 1
            tally["graphs with a fault"] += bool(found)
            if found:
                print(f"seed {seed}: {found[0]}", flush=True)
    print(*(f"{name}: {number}" for name, number in tally.items()), sep="\n")
    return 1 if tally["graphs with a fault"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
