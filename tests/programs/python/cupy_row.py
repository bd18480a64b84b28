"""A launch along x alone, as the comma operator gives in C++."""

import sys

import cupy as cp

SOURCE = """
extern "C" __global__ void fill(float* out, int width, int height, int depth) {
  int x = threadIdx.x + blockIdx.x * blockDim.x, y = threadIdx.y, z = threadIdx.z;
  int index = (z * height + y) * width + x;
  if (x < width && y < height && z < depth) out[index] = index + 1;
}
"""

out = cp.empty((2, 3, 4), cp.float32)
block = (6, 6, 6) if "mended" in sys.argv else (512,)
cp.RawKernel(SOURCE, "fill")((6,), block, (out, cp.int32(4), cp.int32(3), cp.int32(2)))
print(out.get().sum())
