"""capture_loops.py FRAMEWORK STEPS [SIDE]: a launch-bound loop, for capture.sh.

It prints the microseconds of a step in its second half and in all, and its peak memory in MB.
"""

import resource
import sys
import time
from collections.abc import Callable
from typing import Any

SIDE = int(sys.argv[3]) if len(sys.argv) > 3 else 32
Loop = tuple[Callable[[], object], Callable[[], object]]  # A step, and the wait for the GPU.


def with_torch() -> Loop:
    import torch
    from torch import nn

    network = nn.Sequential(
        nn.Conv3d(1, 8, 3, padding=1),
        nn.BatchNorm3d(8),
        nn.ReLU(),
        nn.MaxPool3d(2),
        nn.Conv3d(8, 16, 3, padding=1),
        nn.ReLU(),
        nn.AdaptiveAvgPool3d(2),
        nn.Flatten(),
        nn.Linear(128, 4),
    ).cuda()
    optimizer = torch.optim.Adam(network.parameters())

    def step() -> None:
        volumes = torch.randn(2, 1, SIDE, SIDE, SIDE, device="cuda")
        classes = torch.randint(4, (2,), device="cuda")
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(volumes), classes).backward()
        optimizer.step()

    return step, torch.cuda.synchronize


def with_cupy() -> Loop:
    import cupy as cp

    field = cp.linspace(0, 1, SIDE**3, dtype=cp.float32).reshape(SIDE, SIDE, SIDE)

    def step() -> None:
        field[...] += 0.01 * cp.sin(field)

    return step, cp.cuda.Device().synchronize


def with_numba() -> Loop:
    import numpy as np

    # numba-cuda still refers to this, which NumPy 2.5 has dropped.
    vars(np)["row_stack"] = np.vstack
    from numba import cuda

    def advance(field: Any) -> None:
        field[cuda.grid(3)] += 0.01

    launch = cuda.jit(advance)[(SIDE // 2, SIDE // 4, SIDE // 8), (2, 4, 8)]
    field = cuda.to_device(np.zeros((SIDE, SIDE, SIDE), np.float32))
    return lambda: launch(field), cuda.synchronize


def with_triton() -> Loop:
    import torch
    import triton
    import triton.language as tl

    def advance(field):  # type: ignore[no-untyped-def]  # Triton reads annotations as its types.
        at = field + tl.program_id(0) * 256 + tl.arange(0, 256)
        tl.store(at, tl.load(at) + 0.01)

    advance.__globals__["tl"] = tl
    launch = triton.jit(advance)[(SIDE**3 // 256,)]
    field = torch.zeros(SIDE, SIDE, SIDE, device="cuda")
    return lambda: launch(field), torch.cuda.synchronize


def seconds_of(loop: Loop, steps: int) -> float:
    step, wait = loop
    start = time.perf_counter()
    for _ in range(steps):
        step()
    wait()
    return time.perf_counter() - start


def main() -> None:
    loop = globals()["with_" + sys.argv[1]]()
    half = int(sys.argv[2]) // 2
    seconds_of(loop, 2)
    first, second = seconds_of(loop, half), seconds_of(loop, half)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    print(f"{1e6 * second / half:.1f} {5e5 * (first + second) / half:.1f} {megabytes}")


main()
