"""What the Python tests share. They run against an installed package; see `try`."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MODELS = ROOT / "assets" / "models"
IMAGES = ROOT / "assets" / "images"
DATA = ROOT / "tests" / "data"


def command(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "shapescope", *map(str, words)], capture_output=True, encoding="utf-8")


def python(code: str) -> str:
    """What the code prints in an interpreter of its own."""
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout
