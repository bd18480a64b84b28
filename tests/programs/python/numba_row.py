"""A launch along x alone, as the comma operator gives in C++."""

import sys

import numpy as np

# numba-cuda still refers to this, which NumPy 2.5 has dropped.
np.row_stack = np.vstack

from numba import cuda  # noqa: E402


@cuda.jit
def fill(out):
    x, y, z = cuda.grid(3)
    if x < out.shape[2] and y < out.shape[1] and z < out.shape[0]:
        out[z, y, x] = (z * 3 + y) * 4 + x + 1


out = cuda.device_array((2, 3, 4), np.float32)
fill[6, (6, 6, 6) if "mended" in sys.argv else 512](out)
print(out.copy_to_host().sum())
