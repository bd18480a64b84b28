// One array over three pieces that are mapped side by side, with a NaN in the last.
#include <cuda.h>

#include "tests/programs/program.cuh"

__global__ void root(float* values, int bad_place) {
  const int x = thread_position().x;
  values[x] = sqrtf(x == bad_place ? -1 : values[x]);
}

int main() {
  constexpr std::size_t piece = 2 << 20;
  constexpr int count = 3 * piece / sizeof(float);
  cudaFree(nullptr);
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, 3 * piece, 0, 0, 0);
  for (const std::size_t index : {0, 2, 1}) {
    CUmemGenericAllocationHandle handle = 0;
    cuMemCreate(&handle, piece, &properties, 0);
    cuMemMap(start + index * piece, piece, 0, handle, 0);
  }
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  cuMemSetAccess(start, 3 * piece, &access, 1);
  auto* values = reinterpret_cast<float*>(start);  // NOLINT(performance-no-int-to-ptr)
  cudaMemset(values, 0, 3 * piece);
  root<<<count / 256, 256>>>(values, count - 5);
  std::printf("%g\n", download(values, 1)[0]);
}
