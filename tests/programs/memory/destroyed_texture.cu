// A texture object is destroyed before the launch that is given it.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, bool is_wanted) {
  *out = is_wanted ? tex1D<float>(texture, 0.5F) : 0;
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const cudaTextureObject_t texture =
      texture_of(array_of(counting(4, 1), {4, 0, 0}), clamping(cudaFilterModePoint));
  auto* out = allocate<float>(1);
  if (!is_mended) cudaDestroyTextureObject(texture);
  fetch<<<1, 1>>>(texture, out, is_mended);
  print_sum(download(out, 1));
}
