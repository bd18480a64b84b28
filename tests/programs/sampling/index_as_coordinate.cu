// An index is used as a coordinate.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, float x) {
  *out = tex1D<float>(texture, x);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const cudaTextureObject_t texture =
      texture_of(array_of<float>({0.2F, 1.5F}, {2, 0, 0}), clamping(cudaFilterModeLinear));
  auto* out = allocate<float>(1);
  fetch<<<1, 1>>>(texture, out, is_mended ? 1.5F : 1);
  print_sum(download(out, 1));
}
