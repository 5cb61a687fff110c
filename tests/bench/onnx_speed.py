"""Times `shapescope shapes --summary` beside the onnx package, in one run.

Usage: onnx_speed.py SHAPESCOPE [REINFER], where REINFER is the program built from reinfer.cpp.
Ours is the whole process. Theirs is onnx.load and infer_shapes with data_prop, in this running Python.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from onnx import TensorProto, helper

REPEATS = 3


def residual_chain(layers: int, channels: int) -> onnx.ModelProto:
    """Blocks of Conv, Relu, Conv and Add, each convolution with its own weights."""
    nodes, weights, x = [], [], "x"
    zeros = bytes(channels * channels * 9 * 4)
    for block in range(layers // 4):
        a, b, c, y = (f"block{block}/{part}" for part in ("conv1", "relu", "conv2", "add"))
        for name in (a, c):
            sizes = [channels, channels, 3, 3]
            weights.append(TensorProto(name=f"{name}.w", data_type=TensorProto.FLOAT, dims=sizes, raw_data=zeros))
        nodes += [
            helper.make_node("Conv", [x, f"{a}.w"], [a], a, kernel_shape=[3, 3], pads=[1] * 4),
            helper.make_node("Relu", [a], [b], b),
            helper.make_node("Conv", [b, f"{c}.w"], [c], c, kernel_shape=[3, 3], pads=[1] * 4),
            helper.make_node("Add", [x, c], [y], y),
        ]
        x = y
    given = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, channels, 32, 32])
    graph = helper.make_graph(nodes, "chain", [given], [onnx.ValueInfoProto(name=x)], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def ours(program: str, path: Path) -> tuple[float, float]:
    """CPU seconds, and the peak of resident megabytes."""
    # A child of this process would inherit its peak, so GNU time stands in between.
    command = ["/usr/bin/time", "-f", "%M", program, "shapes", str(path), "--summary"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 and child.stderr
    return usage.ru_utime + usage.ru_stime, int(child.stderr.read()) / 1000


def theirs(path: Path) -> float:
    start = time.process_time()
    onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)
    return time.process_time() - start


def main(program: str, reinfer: str = "") -> None:
    print(f"onnx {onnx.__version__}; best of {REPEATS}")
    with tempfile.TemporaryDirectory() as folder:
        for title, layers, channels in [
            ("10,000 layers", 10_000, 2),
            ("100,000 layers", 100_000, 2),
            ("500 MB", 424, 256),
        ]:
            path = Path(folder, "model.onnx")
            onnx.save(residual_chain(layers, channels), path)
            seconds, megabytes = min(ours(program, path) for _ in range(REPEATS))
            peer = min(theirs(path) for _ in range(REPEATS))
            print(
                f"{title}: {seconds:.3f} s and {megabytes:.0f} MB, onnx {peer:.3f} s, 1/{peer / seconds:.1f} of theirs"
            )
            if reinfer and layers == 10_000:
                subprocess.run([reinfer, path], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
