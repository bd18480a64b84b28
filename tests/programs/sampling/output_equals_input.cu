// Point sampling at whole numbers returns the input, which is right. Only the two wraps do nothing.
#include "tests/programs/program.cuh"

__global__ void copy(cudaTextureObject_t texture, float* out) {
  const auto [x, y, z] = thread_position();
  out[(z * 8 + y) * 8 + x] = tex3D<float>(texture, x, y, z);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModePoint);
  if (!is_mended) descriptor.addressMode[0] = descriptor.addressMode[1] = cudaAddressModeWrap;
  const cudaTextureObject_t texture = texture_of(array_of(counting(512, 0), {8, 8, 8}), descriptor);
  auto* out = allocate<float>(512);
  copy<<<1, dim3(8, 8, 8)>>>(texture, out);
  print_sum(download(out, 512));
}
