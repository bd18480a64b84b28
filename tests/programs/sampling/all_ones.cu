// All ones, wrap and linear, sampled at (0, 0): a corner, with wrap ignored.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, float at) {
  *out = tex2D<float>(texture, at, at);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModeLinear);
  descriptor.addressMode[0] = descriptor.addressMode[1] = cudaAddressModeWrap;
  descriptor.normalizedCoords = is_mended ? 1 : 0;
  const cudaTextureObject_t texture =
      texture_of(array_of<float>({1, 1, 1, 1}, {2, 2, 0}), descriptor);
  auto* out = allocate<float>(1);
  fetch<<<1, 1>>>(texture, out, is_mended ? 0.25F : 0);
  print_sum(download(out, 1));
}
