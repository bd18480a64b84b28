"""Puts Clang's form of each precompiled header beside GCC's, where clang-tidy finds it.

Usage: precompile_for_clang.py BUILD_FOLDER [FLAG...]
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path


def main(build: str, *extra_flags: str) -> None:
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.name != "cmake_pch.hxx.cxx":
            continue
        words = shlex.split(entry["command"])
        flags = [*words[1 : words.index("-include")], "-fpch-instantiate-templates", *extra_flags]
        header, output = source.with_suffix(""), source.with_suffix(".pch")
        subprocess.run(["clang++", *flags, "-c", header, "-o", output], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
