// Machine code for the tests, for each generation of GPU.
#include <cooperative_groups.h>

template <class T>
using Pointer = T*;

#include "tests/replay/simulated/kernels.cuh"
#include "voxscope/trace.cuh"

// NOLINTBEGIN(*-c-arrays)
__device__ int counters[3];
__device__ int* address_of_counters = counters;
// NOLINTEND(*-c-arrays)

extern "C" {
__global__ void volatile_copy(volatile int* values) { values[1] = values[0]; }
__global__ void cached_copy(const int* __restrict__ in, int* __restrict__ out) {
  *out = *in + *address_of_counters;
}
__global__ void integer_atomic(int* values) { atomicAdd(values + threadIdx.x, values[40]); }
__global__ void float_atomic(float* values) { atomicAdd(values + threadIdx.x, 1.0F); }
__global__ void float_atomic_result(float* values) {
  values[40] = atomicAdd(values + threadIdx.x, 1.0F);
}
__global__ void exchange(int* values) { values[40] = atomicCAS(values, 0, 1); }
__global__ void paint(cudaSurfaceObject_t surface) { surf2Dwrite(1.0F, surface, 0, 0); }
__global__ void fetch_by_index(cudaTextureObject_t texture, int* out) {
  *out = tex1Dfetch<int>(texture, *out);
}
__global__ void warp_barrier(int* values) {
  values[threadIdx.x] = 1;
  __syncwarp();
  values[40 + threadIdx.x] = values[threadIdx.x ^ 1];
}
__global__ void cluster_barrier() {
#if __CUDA_ARCH__ >= 900
  cooperative_groups::this_cluster().sync();
#endif
}
}
