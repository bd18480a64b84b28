"""series.py BUILD: what the length of a run costs, in a folder and live. It needs a display."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from timing import BUILD, first_frame, median_ms

import voxscope

ARRAY = np.random.default_rng(1).random((64, 64, 64), np.float32)


def write_run(folder: Path, steps: int) -> Path:
    folder.mkdir()
    for step in range(steps):
        np.save(folder / f"u_{step}.npy", ARRAY)
    return folder


def first_slices(folder: Path) -> None:
    short, long = (write_run(folder / f"run{steps}", steps) for steps in (10, 1000))

    def by_command(run: Path) -> float:
        command = [BUILD / "voxscope", "slice", run, "--backend", "cpu", "-o", folder / "a.npy"]
        return median_ms(lambda _: subprocess.run(list(map(str, command)), check=True), 31)

    def in_the_window(run: Path) -> float:
        return statistics.median(first_frame(run, folder) for _ in range(11))

    for measure in (in_the_window, by_command):
        few, many = measure(short), measure(long)
        print(f"First slice {measure.__name__}: {few:.1f} ms for 10 steps, {many:.1f} for 1,000")
        print(f"  ratio {many / few:.2f}")


def steps_seen(folder: Path) -> None:
    """Of a file that is saved every 50 ms."""
    path, report, seen = folder / "u.npy", folder / "watch-report", set()
    np.save(path, np.full_like(ARRAY, -1))
    with subprocess.Popen([BUILD / "voxscope", path, "--watch", "--report", report]) as viewer:
        time.sleep(2)
        for step in range(110):
            np.save(path, np.full_like(ARRAY, step))
            for _ in range(10):
                time.sleep(0.005)
                seen.update(re.findall(r"^status\.voxel\t.* = (\d+)$", report.read_text(), re.M))
        viewer.terminate()
    print(f"--watch showed {len(seen)} of 110 saves")


def resident_megabytes(process: int | str) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * 4096 / 1e6


def memory_over_updates(
    name: str, array: Any, folder: Path, on_gpu: Callable[[], str] = str
) -> None:
    with voxscope.show(array) as view:
        for step in range(1, 10_001):
            view.update(array, time=step)
            time.sleep(0.002)
            if step in (1000, 4000, 7000, 10_000):
                view.screenshot(folder / "a.png")
                viewer = resident_megabytes((folder / "viewer.pid").read_text().strip())
                own = resident_megabytes("self")
                print(f"{name}, {step} updates: viewer {viewer:.0f} MB, own {own:.0f} MB{on_gpu()}")


def main(folder: Path) -> None:
    first_slices(folder)
    steps_seen(folder)
    viewer = folder / "viewer"
    viewer.write_text('#!/bin/sh\necho $$ >"$0.pid"\nexec "$PROGRAM" "$@"\n')
    viewer.chmod(0o755)
    os.environ.update(VOXSCOPE_VIEWER=str(viewer), PROGRAM=str(BUILD.resolve() / "voxscope"))
    memory_over_updates("NumPy", ARRAY, folder)
    if not find_spec("torch"):
        return
    import torch

    def on_gpu() -> str:
        free, whole = torch.cuda.mem_get_info()
        return f", GPU {(whole - free) / 1e6:.0f} MB"

    memory_over_updates("512³ on a GPU", torch.rand([512] * 3, device="cuda"), folder, on_gpu)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
