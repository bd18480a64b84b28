"""The root of a negative number, in arrays that CuPy's pool has cut from one block."""

import sys

import cupy as cp

SOURCE = """
extern "C" __global__ void root(const float* in, float* out, int width, int height, int depth) {
  int index = (blockIdx.z * height + threadIdx.y) * width + threadIdx.x;
  out[index] = sqrtf(in[index]);
}
"""

cp.empty(4096, cp.uint8)  # It is freed at once, and the pool keeps its block.
values = cp.ones((4, 5, 6), cp.float32)
values[3, 2, 1] = 4 if "mended" in sys.argv else -4
roots = cp.empty_like(values)
sizes = [cp.int32(length) for length in values.shape[::-1]]
cp.RawKernel(SOURCE, "root")((1, 1, 4), (6, 5), (values, roots, *sizes))
print(cp.isnan(roots).sum())
