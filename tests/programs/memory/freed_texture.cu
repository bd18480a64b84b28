// A texture's array is freed before the launch that samples it.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, float x) {
  *out = tex1D<float>(texture, x);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaArray_t array = array_of(counting(4, 1), {4, 0, 0});
  const cudaTextureObject_t texture = texture_of(array, clamping(cudaFilterModePoint));
  auto* out = allocate<float>(1);
  if (!is_mended) cudaFreeArray(array);
  fetch<<<1, 1>>>(texture, out, 0.5F);
  print_sum(download(out, 1));
}
