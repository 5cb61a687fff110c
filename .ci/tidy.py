"""Runs clang-tidy on every unit of a build, skipping those whose files have not changed since they passed.

Usage: tidy.py BUILD_FOLDER [TEXT ...]; with TEXT, only units whose name contains one of them.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# From this version on, the checks pass over system headers, which took most of their time.
VERSION = 22
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shapescope" / "tidy"
# The build's precompiled header is another version's, so it is made again.
PRECOMPILED = re.compile(r"-Xclang -include-pch -Xclang \S+ -Xclang -include -Xclang (\S+)")
SCRATCH = tempfile.TemporaryDirectory()
ONE_AT_A_TIME = threading.Lock()


def flags_of(command: str) -> list[str]:
    words = shlex.split(PRECOMPILED.sub("", command))
    return words[1 : words.index("-o")]


@functools.cache
def precompiled(header: str) -> str:
    target = f"{SCRATCH.name}/{hashlib.sha256(header.encode()).hexdigest()}.pch"
    command = [f"clang++-{VERSION}", "-std=c++20", f"-I{ROOT}", "-w", "-fpch-instantiate-templates", "-x", "c++-header"]
    subprocess.run([*command, header, "-o", target], check=True)
    return target


def fingerprint(unit: dict[str, str]) -> str:
    """Covers the checks, the flags and every project file that the unit includes."""
    command = [shlex.split(unit["command"])[0], *flags_of(unit["command"]), "-MM", unit["file"]]
    rule = subprocess.run(command, cwd=unit["directory"], capture_output=True, text=True, check=True).stdout
    files = [Path(unit["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    texts = [str(VERSION), unit["command"], *(file.read_text() for file in [ROOT / ".clang-tidy", *files])]
    return hashlib.sha256("\0".join(texts).replace(str(ROOT), "").encode()).hexdigest()


def passes(unit: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(unit)
    if stamp.exists():
        return True
    command = [f"clang-tidy-{VERSION}", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit["file"], "--"]
    # The compiler's own warnings are the build's business.
    command += [*flags_of(unit["command"]), "-w"]
    # What CMake's precompiled header includes counts as system headers. This unit has all of ours, and so goes without.
    if (header := PRECOMPILED.search(unit["command"])) and "shapes.dir/Unity/unity_fast" not in unit["file"]:
        with ONE_AT_A_TIME:
            command += ["-include-pch", precompiled(header[1])]
    done = subprocess.run(command, cwd=unit["directory"], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout, done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: str, *wanted: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    units = [
        unit
        for unit in json.loads(Path(build, "compile_commands.json").read_text())
        if not re.search(r"/generated/|cmake_pch|nb_combined|\.c$", unit["file"])
        and (not wanted or any(text in unit["file"] for text in wanted))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, units)).count(False)
    print(f"clang-tidy: {failures} of {len(units)} units have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
