// Coordinates from 0 to 1 are given to a texture that is not normalized.
#include "tests/programs/program.cuh"

__global__ void copy(cudaTextureObject_t texture, float* out, float scale) {
  const auto [x, y, z] = thread_position();
  out[y * 16 + x] = tex2D<float>(texture, (x + 0.5F) * scale, (y + 0.5F) * scale);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModeLinear);
  descriptor.normalizedCoords = 0;
  const cudaTextureObject_t texture =
      texture_of(array_of(counting(256, 0), {16, 16, 0}), descriptor);
  auto* out = allocate<float>(256);
  copy<<<1, dim3(16, 16)>>>(texture, out, is_mended ? 1 : 1.0F / 16);
  print_sum(download(out, 256));
}
