"""Notices when the code stops compiling for Windows, macOS or the browser, without building their dependencies.

It parses the units of a Linux build again with each system's headers, which Zig brings, and Debian's headers of the
libraries. Each system's own files are listed in BUILD_FOLDER/platforms for tidy.py. Usage: platforms.py BUILD_FOLDER
"""

import itertools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy import ROOT, VERSION, flags_of

OS = "core/support/os"
OF_LINUX = re.compile(rf".*/{OS}/(posix|unix|linux)/.*\n")
# In Emscripten's libc++, these iterators are no pointers.
STRICT_ITERATORS = [f"-D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_{name}" for name in ("ARRAY", "STRING_VIEW")]


def zig_flags(target: str, triple: str) -> list[str]:
    command = [sys.executable, "-m", "ziglang", "c++", "-target", target, "-E", "-x", "c++", os.devnull]
    told = subprocess.run(command, env=os.environ | {"ZIG_VERBOSE_CC": "1"}, capture_output=True, text=True, check=True)
    words = told.stderr.split()
    flags = [f"--target={triple}", "-nostdlibinc", *(word for word in words if word.startswith("-D_"))]
    for flag, folder in itertools.pairwise(words):
        # The intrinsics must be the compiler's own.
        if flag == "-isystem" and not folder.endswith("/lib/include"):
            flags += ["-isystem" if "libcxx" in folder else "-idirafter", str(Path(folder).resolve())]
    return flags


def library_headers(folder: Path) -> list[str]:
    """Flags for links to all of Debian's headers but those of Linux and glibc."""
    listing = subprocess.run(["dpkg", "-L", "libc6-dev", "linux-libc-dev"], capture_output=True, text=True, check=True)
    of_system = set(listing.stdout.split())
    folder.mkdir(exist_ok=True)
    for header in [*Path("/usr/include").iterdir(), *Path("/usr/include/x86_64-linux-gnu").iterdir()]:
        if str(header) not in of_system and not (folder / header.name).is_symlink():
            (folder / header.name).symlink_to(header)
    # HDF5 was configured to include this one of glibc's.
    (folder / "features.h").touch()
    return ["-idirafter", str(folder)]


def joined(*patterns: str) -> str:
    return "".join(f'#include "{file}"\n' for pattern in patterns for file in sorted(ROOT.glob(pattern)))


def compiles(unit: dict[str, str]) -> bool:
    command = [f"clang++-{VERSION}", *flags_of(unit["command"]), "-fsyntax-only", "-Wno-error", "-w", unit["file"]]
    done = subprocess.run(command, cwd=unit["directory"], capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{unit['file']}:\n{done.stderr}", flush=True)
    return done.returncode == 0


def main(build: str) -> int:
    folder = Path(build, "platforms").resolve()
    folder.mkdir(exist_ok=True)

    def unit_of(name: str, text: str, flags: list[str]) -> dict[str, str]:
        file = folder / f"{name}.cpp"
        file.write_text(text)
        command = shlex.join([f"clang++-{VERSION}", *flags, "-o", os.devnull])
        return {"directory": str(folder.parent), "command": command, "file": str(file)}

    of_linux = [
        unit
        for unit in json.loads(Path(build, "compile_commands.json").read_text())
        if not re.search(r"/generated/|cmake_pch|\.c$|/tests/|/app/python/|nb_combined", unit["file"])
    ]
    of_window = flags_of(next(unit["command"] for unit in of_linux if "shapescope_gui" in unit["file"]))
    libraries = library_headers(folder / "include")
    windows = zig_flags("x86_64-windows-gnu", "x86_64-w64-mingw32") + libraries
    macos = zig_flags("aarch64-macos.12.0", "arm64-apple-macos12") + libraries + STRICT_ITERATORS
    own = [
        unit_of("windows", joined(f"{OS}/windows/*.cpp", f"{OS}/polling/*.cpp"), of_window + windows),
        unit_of("console", joined("app/packaging/windows/*.cpp"), of_window + windows),
        unit_of("macos", joined(*(f"{OS}/{name}/*.cpp" for name in ("posix", "unix", "macos"))), of_window + macos),
        unit_of("web", joined(f"{OS}/web/*.cpp", "app/web/*.cpp"), [*of_window, "-D__EMSCRIPTEN__"]),
    ]
    (folder / "compile_commands.json").write_text(json.dumps(own))

    shared = []
    for (system, flags), (index, unit) in itertools.product(
        (("windows", windows), ("macos", macos)), enumerate(of_linux)
    ):
        if "/Unity/" in unit["file"]:
            text = OF_LINUX.sub("", Path(unit["file"]).read_text())
        else:
            text = f'#include "{unit["file"]}"\n'
        shared.append(unit_of(f"{system}_{index}", text, flags_of(unit["command"]) + flags))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(compiles, own + shared)).count(False)

    for script in [*ROOT.glob(f"{OS}/web/*.js"), *ROOT.glob("app/web/**/*.js")]:
        # Emscripten fills these in.
        text = re.sub(r"\{\{\{.*?\}\}\}", "0", script.read_text())
        if subprocess.run(["node", "--check", "--input-type=module"], input=text, text=True).returncode != 0:
            print(f"in {script}")
            failures += 1
    print(f"other platforms: {failures} units or scripts do not compile")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
