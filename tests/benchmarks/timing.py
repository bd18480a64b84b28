"""What the rows of peers.py have in common."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

BUILD = Path(sys.argv[1])


def median_ms(work: Callable[[int], object], runs: int) -> float:
    times = []
    for run in range(runs):
        start = time.perf_counter()
        work(run)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def report(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{what}: voxscope {ours:.4g} ms, {peer} {theirs:.4g} ms, {theirs / ours:.2f}x")


def output_of(program: str, *arguments: object) -> Any:
    command = [str(part) for part in (BUILD / program, *arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def noise(shape: tuple[int, ...], dtype: str) -> Any:
    return np.random.default_rng(1).integers(0, 65536, shape, "u2").astype(dtype, copy=False)


def is_drawn(controls: str) -> bool:
    """Whether the view has had a picture with nothing pending in it."""
    return re.search(r"^view\.covered\t.*\tyes$", controls, re.MULTILINE) is not None


def first_frame(path: Path | str, folder: Path) -> float:
    """From starting the process to its first frame with the volume in it."""
    shown = folder / "report"
    shown.unlink(missing_ok=True)
    start = time.perf_counter()
    with subprocess.Popen([BUILD / "voxscope", path, "--report", shown]) as viewer:
        while viewer.poll() is None and not (shown.exists() and is_drawn(shown.read_text())):
            time.sleep(0.003)
        taken = 1000 * (time.perf_counter() - start)
        if viewer.returncode is not None:
            raise subprocess.CalledProcessError(viewer.returncode, viewer.args)
        viewer.terminate()
    return taken
