"""Runs clang-tidy on every unit of a build, skipping those whose files have not changed since they passed.

Usage: tidy.py BUILD_FOLDER [TEXT ...]; with TEXT, only units whose name contains one of them.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "shapescope" / "tidy"


def fingerprint(unit: dict[str, str]) -> str:
    """Covers the checks, the flags and every project file that the unit includes."""
    words = shlex.split(unit["command"])
    flags = words[: words.index("-o")]
    rule = subprocess.run([*flags, "-MM", unit["file"]], cwd=unit["directory"], capture_output=True, text=True).stdout
    files = [Path(unit["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    texts = [unit["command"], *(file.read_text() for file in [ROOT / ".clang-tidy", *files])]
    return hashlib.sha256("\0".join(texts).replace(str(ROOT), "").encode()).hexdigest()


def passes(build: str, unit: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(unit)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", "-p", build, f"--config-file={ROOT / '.clang-tidy'}"]
    command += ["--extra-arg=-Wno-unknown-warning-option", unit["file"]]
    done = subprocess.run(command, capture_output=True, text=True)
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
        if not re.search(r"/generated/|\.c$", unit["file"])
        and (not wanted or any(text in unit["file"] for text in wanted))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda unit: passes(build, unit), units)).count(False)
    print(f"clang-tidy: {failures} of {len(units)} units have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
