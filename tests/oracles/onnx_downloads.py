"""Compares every shape of three published models with ONNX Runtime's, and counts the costs of ResNet-50.

Usage: onnx_downloads.py SHAPESCOPE. It downloads the models from the Hugging Face hub.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx_graph import evaluate, open_session, runtime_tensors

TOKENS = np.arange(1, 8)[None]
MODELS: dict[tuple[str, str], dict[str, np.ndarray]] = {
    ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"): {
        "input_ids": TOKENS,
        "attention_mask": np.ones_like(TOKENS),
        "token_type_ids": np.zeros_like(TOKENS),
    },
    ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"): {
        "input": TOKENS,
        "input_lengths": np.array([7]),
        "scales": np.array([0.6, 1, 0.8], np.float32),
    },
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"): {
        "input_ids": TOKENS,
        "style": np.zeros([1, 256], np.float32),
        "speed": np.array([2], np.float32),
    },
}


def report_on(program: str, path: str | Path, *flags: str) -> dict[str, Any]:
    command = [program, "shapes", str(path), "--json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def verdicts(report: dict[str, Any], truth: dict[str, np.ndarray], symbols: dict[str, int]) -> Counter[str]:
    """A size that depends on the data takes its value from the first tensor that shows it alone."""
    from_data = dict(symbols)
    tally: Counter[str] = Counter()
    for name, tensor in truth.items():
        shape = report["tensors"][name]["shape"]
        for size, true in zip(shape or [], tensor.shape, strict=False):
            if isinstance(size, str) and size.isidentifier():
                from_data.setdefault(size, true)
        got = [evaluate(size, from_data) for size in shape or []]
        pairs = zip(got, tensor.shape, strict=False)
        if shape is not None and (len(got) != tensor.ndim or any(size not in (None, true) for size, true in pairs)):
            print(f"  {name} is {shape}, not {tensor.shape}")
            tally["wrong"] += 1
        elif shape is None or None in shape:
            tally["unknown"] += 1
        else:
            tally["depend on the data" if any(evaluate(size, symbols) is None for size in shape) else "exact"] += 1
    return tally


def resnet50_costs(program: str) -> None:
    import torch
    import torchvision

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "resnet50.onnx")
        network = torchvision.models.resnet50().eval()
        # Distinct statistics, or the exporter would store equal biases only once.
        for name, buffer in network.named_buffers():
            if name.endswith("running_mean"):
                buffer.normal_()
        torch.onnx.export(network, (torch.zeros(1, 3, 224, 224),), path, dynamo=False)
        print("ResNet-50:", report_on(program, path, "--summary")["totals"])
        print("  torch counts", sum(weight.numel() for weight in network.parameters()), "parameters")


def main(program: str) -> int:
    wrong = 0
    for (repository, file), feeds in MODELS.items():
        path = hf_hub_download(repository, file)
        truth = runtime_tensors(open_session(onnx.load(path)), feeds)
        bound = [f"--input={name}={','.join(map(str, feed.shape))}" for name, feed in feeds.items()]
        symbolic = report_on(program, path, "--ignore-declared")
        symbols = {
            size: true
            for name, feed in feeds.items()
            for size, true in zip(symbolic["tensors"][name]["shape"], feed.shape, strict=True)
            if isinstance(size, str)
        }
        numeric = report_on(program, path, "--ignore-declared", *bound)
        for form, tally in [("numbers", verdicts(numeric, truth, {})), ("symbols", verdicts(symbolic, truth, symbols))]:
            print(f"{repository}, {len(truth)} tensors, with {form}: {dict(tally)}", flush=True)
            wrong += tally["wrong"]
    resnet50_costs(program)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
