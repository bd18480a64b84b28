// Mirror is asked for without normalized coordinates.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, float x) {
  *out = tex1D<float>(texture, x);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModePoint);
  descriptor.addressMode[0] = cudaAddressModeMirror;
  descriptor.normalizedCoords = is_mended ? 1 : 0;
  const cudaTextureObject_t texture = texture_of(array_of(counting(4, 1), {4, 0, 0}), descriptor);
  auto* out = allocate<float>(1);
  fetch<<<1, 1>>>(texture, out, is_mended ? 1.375F : 5.5F);
  print_sum(download(out, 1));
}
