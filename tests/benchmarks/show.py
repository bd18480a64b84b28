"""What show() costs for 512³ float32, beside saving a file that --watch reloads.

It needs a display, and for the rows of a GPU also PyTorch.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import voxscope

SHAPE = (512, 512, 512)
MIDDLE = (256, 256, 256)
PROGRAM = Path(voxscope.install_prefix()) / "bin/voxscope"


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def wait_for_picture(report: Path, value: int) -> None:
    """The report is written after each frame's swap."""
    wanted = (f"(256, 256, 256) = {value}\n", "view.current\t0\t0\t0\t0\tyes")
    end = time.monotonic() + 30
    while not all(map((report.read_text() if report.exists() else "").__contains__, wanted)):
        if time.monotonic() > end:
            sys.exit("The value did not show. Keep the pointer off the window.")
        time.sleep(0.0003)


def time_to_picture(array: Any, send: Callable[[], object], report: Path, rounds: int) -> float:
    times = []
    for value in range(2, rounds + 3):
        array[MIDDLE] = value
        float(array[MIDDLE])  # Waits for a GPU.
        time.sleep(0.3)
        start = time.perf_counter()
        send()
        wait_for_picture(report, value)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def through_a_file(array: Any, to_host: Callable[[], Any], folder: Path) -> float:
    path, report = folder / "u.npy", folder / "watch-report"
    np.save(path, to_host())
    with subprocess.Popen([PROGRAM, path, "--watch", "--report", report]) as viewer:
        wait_for_picture(report, int(array[MIDDLE]))
        result = time_to_picture(array, lambda: np.save(path, to_host()), report, 5)
        viewer.terminate()
    report.unlink()
    return result


def compare(name: str, array: Any, to_host: Callable[[], Any], folder: Path) -> float:
    """Returns how long an update holds its caller."""
    array[MIDDLE] = 1
    report = folder / "live-report"
    with voxscope.show(array) as view:
        wait_for_picture(report, 1)
        live = time_to_picture(array, lambda: view.update(array), report, 15)
        held = []
        for _ in range(15):
            held.append(milliseconds(lambda: view.update(array)))
            time.sleep(0.02)
    report.unlink()
    watched = through_a_file(array, to_host, folder)
    print(f"{name}: update holds {statistics.median(held):.3f} ms, and at most {max(held):.3f}")
    print(f"  drawn after {live:.1f} ms; --watch {watched:.0f} ms; ratio {watched / live:.1f}")
    return statistics.median(held)


def share_of_the_gpu(tensor: Any) -> None:
    """What an update adds to the program's stream, with the window drawing meanwhile."""
    import torch

    def each(work: Callable[[], object]) -> float:
        torch.cuda.synchronize()
        return (
            milliseconds(lambda: ([work() for _ in range(1000)], torch.cuda.synchronize())) / 1000
        )

    target = tensor.clone()
    copy = each(lambda: target.copy_(tensor))
    with voxscope.show(tensor) as view:
        update = [each(lambda: view.update(tensor)) for _ in range(3)][-1]
    print(f"  its stream takes {update:.2f} ms; a copy {copy:.2f} ms; ratio {update / copy:.1f}")


def main(folder: Path) -> None:
    viewer = folder / "viewer"
    viewer.write_text('#!/bin/sh\nexec "$PROGRAM" "$@" --report "${0%/*}/live-report"\n')
    viewer.chmod(0o755)
    os.environ.update(VOXSCOPE_VIEWER=str(viewer), PROGRAM=str(PROGRAM))

    script = "import time; t = time.perf_counter(); import voxscope; print(time.perf_counter() - t)"
    imports = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9)]
    print(f"import voxscope: {1000 * statistics.median(imports):.1f} ms")

    array = np.random.default_rng(1).random(SHAPE, np.float32)
    held = compare("NumPy", array, lambda: array, folder)
    target = array.copy()
    copy = statistics.median(milliseconds(lambda: np.copyto(target, array)) for _ in range(9))
    print(f"  a copy into memory that is in use takes {copy:.1f} ms; ratio {held / copy:.2f}")

    if find_spec("torch"):
        import torch

        tensor = torch.from_numpy(array).cuda()
        compare("PyTorch on the GPU", tensor, lambda: tensor.cpu().numpy(), folder)
        share_of_the_gpu(tensor)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
