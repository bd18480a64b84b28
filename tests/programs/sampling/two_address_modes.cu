// Only two address modes are set on a 3D texture, so z wraps.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out) {
  *out = tex3D<float>(texture, 0.25F, 0.25F, 1.25F);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor{};
  descriptor.normalizedCoords = 1;
  descriptor.addressMode[0] = descriptor.addressMode[1] = cudaAddressModeClamp;
  if (is_mended) descriptor.addressMode[2] = cudaAddressModeClamp;
  const cudaTextureObject_t texture = texture_of(array_of(counting(8, 0), {2, 2, 2}), descriptor);
  auto* out = allocate<float>(1);
  fetch<<<1, 1>>>(texture, out);
  print_sum(download(out, 1));
}
