// Exact weights are expected of the filter, which has 256 steps.
#include "tests/programs/program.cuh"

__global__ void filtered(cudaTextureObject_t texture, float* out) {
  *out = tex1D<float>(texture, 0.3F);
}

__global__ void by_hand(cudaTextureObject_t texture, float* out) {
  *out = 0.9F * tex1D<float>(texture, 0.25F) + 0.1F * tex1D<float>(texture, 0.75F);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(is_mended ? cudaFilterModePoint : cudaFilterModeLinear);
  descriptor.normalizedCoords = 1;
  const cudaTextureObject_t texture = texture_of(array_of<float>({1, 2}, {2, 0, 0}), descriptor);
  auto* out = allocate<float>(1);
  (is_mended ? by_hand : filtered)<<<1, 1>>>(texture, out);
  print_sum(download(out, 1));
}
