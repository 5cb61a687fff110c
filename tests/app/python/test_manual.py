"""Runs the examples of docs/python.md, section by section."""

import doctest
import importlib.util
import re
import shutil
from pathlib import Path

import pytest
import shapescope
from support import ROOT

SECTIONS = [text for text in (ROOT / "docs" / "python.md").read_text("utf-8").split("\n## ") if ">>> " in text]


@pytest.mark.parametrize("section", SECTIONS, ids=[text.splitlines()[0] for text in SECTIONS])
def test_the_examples_print_what_they_show(section: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for package in re.findall(r">>> (?:import|from) (\w+)", section):
        if importlib.util.find_spec(package) is None:
            pytest.skip(f"needs {package}")
    shutil.copytree(ROOT / "assets", tmp_path / "assets", copy_function=shutil.copyfile)
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(section.replace("```", ""), {"shapescope": shapescope}, "", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0
