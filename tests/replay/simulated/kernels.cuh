// Kernels that nvcc compiles for their machine code, and that the simulated driver runs on the CPU.
// There, a Pointer reports each access as the Sanitizer API would.
#pragma once

// NOLINTBEGIN(misc-definitions-in-headers, *-c-arrays, performance-unnecessary-value-param)
extern "C" {

__constant__ float gain[1] = {1};

__global__ void resample(cudaTextureObject_t volume, Pointer<float> out, int width, int height,
                         float shift) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (y < height)
    out[y * width + x] = gain[0] * tex3D<float>(volume, static_cast<float>(x) + shift,
                                                static_cast<float>(y) + shift, 0.5F);
}

__global__ void sample_by_table(Pointer<cudaTextureObject_t> table, Pointer<float> out,
                                int2 range) {
  for (int i = range.y; i < range.x; ++i)
    out[i] = tex3D<float>(table[0], static_cast<float>(i), 0, 0);
}

__global__ void combine(Pointer<float> in, Pointer<float> out, int step, float factor) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  out[i] = factor * in[i + step];
}

__global__ void shift_by_table(Pointer<Pointer<float>> table, Pointer<float> out) {
  const int i = static_cast<int>(threadIdx.x);
  const Pointer<float> in = table[0];
  out[i] = 2 * in[i + 1];
}

__global__ void wait_for(Pointer<float> flag, float value) {
  while (flag[0] != value) __threadfence();
}
}
// NOLINTEND(misc-definitions-in-headers, *-c-arrays, performance-unnecessary-value-param)
