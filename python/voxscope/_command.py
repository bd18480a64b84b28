"""The program that comes with the package."""

import os
import sys


def install_prefix() -> str:
    """The folder with include/ and the CMake package, for `-I` and CMAKE_PREFIX_PATH."""
    return os.path.dirname(os.path.abspath(__file__))


def program_path() -> str:
    return os.path.join(install_prefix(), "bin", "voxscope")


def main() -> None:
    import signal

    # Python ignores these, and the program and what it captures would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program_path(), ["voxscope", *sys.argv[1:]])
