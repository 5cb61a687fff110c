"""Times the Graph view on chains of growing length, beside Graphviz's dot on the same graphs.

Each chain has one tensor that feeds every 50th layer. All figures are CPU time, the best of several rounds.
Needs the onnx package, Graphviz, xdotool and a display of 1440x900 or more.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import onnx
from cpu_time import cpu_seconds
from onnx import TensorProto, helper

HUB_PERIOD = 50
DOT_PATIENCE = 60  # seconds
KEY_PRESSES = 20


def write_chain(layers: int, stem: Path) -> None:
    """As STEM.onnx and STEM.dot."""
    nodes = []
    for index in range(layers):
        joins = index % HUB_PERIOD == HUB_PERIOD - 1
        inputs = [f"t{index}", "t0"] if joins else [f"t{index}"]
        nodes.append(helper.make_node("Add" if joins else "Relu", inputs, [f"t{index + 1}"], f"layer{index}"))
    source = helper.make_tensor_value_info("t0", TensorProto.FLOAT, [1, 16, 32, 32])
    result = helper.make_tensor_value_info(f"t{layers}", TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "chain", [source], [result])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), f"{stem}.onnx")
    edges = "".join(f"{name} -> {node.output[0]};\n" for node in nodes for name in node.input)
    Path(f"{stem}.dot").write_text(f"digraph {{\n{edges}}}\n")


def wait_for_rest(probe: Path, after_frame: int) -> int:
    """Returns the number of frames that the window has drawn."""
    while True:
        words = probe.read_text().split(maxsplit=3) if probe.exists() else ["busy"]
        if words[0] == "idle" and int(words[2]) > after_frame:
            return int(words[2])
        time.sleep(0.05)


def seconds_per_frame(program: str, model: str, folder: Path) -> float:
    """While the graph glides from page to page."""
    probe = folder / "probe"
    probe.unlink(missing_ok=True)
    environment = {**os.environ, "XDG_CONFIG_HOME": str(folder)}
    with subprocess.Popen([program, model, "--probe", str(probe)], env=environment) as window:

        def spent() -> float:
            fields = Path(f"/proc/{window.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        try:
            first = last = wait_for_rest(probe, 0)
            start = spent()
            for _ in range(KEY_PRESSES):
                subprocess.run(["xdotool", "mousemove", "700", "400", "key", "Next"], check=True)
                last = wait_for_rest(probe, last)
            return (spent() - start) / (last - first)
        finally:
            window.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", type=int, default=[1000, 20_000, 100_000])
    parser.add_argument("--program", default=str(Path(__file__).resolve().parents[2] / "build/shapescope"))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder) / "chain"
        model = f"{stem}.onnx"
        for layers in arguments.layers:
            write_chain(layers, stem)
            shot, drawn = (
                min(cpu_seconds([arguments.program, *words]) for _ in range(arguments.rounds))
                for words in ([model, "--screenshot", f"{stem}.png"], ["draw", model])
            )
            frame = seconds_per_frame(arguments.program, model, Path(folder))
            try:
                dot = f"{cpu_seconds(['dot', '-Tsvg', f'{stem}.dot'], timeout=DOT_PATIENCE) / drawn:.0f}x as long"
            except subprocess.TimeoutExpired:
                dot = f"not done in {DOT_PATIENCE} s"
            except subprocess.CalledProcessError:
                dot = "failed"
            print(
                f"{layers:7} layers: on screen {shot:5.2f} s, a frame {frame * 1e3:3.0f} ms, "
                f"SVG {drawn:5.2f} s; dot {dot}",
                flush=True,
            )


if __name__ == "__main__":
    main()
