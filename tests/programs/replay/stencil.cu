// The launch that the benchmarks of replay use: a stencil over 256³ floats, from a texture.
#include "tests/programs/program.cuh"

constexpr int side = 256;

__global__ void stencil(cudaTextureObject_t volume, float* out, float reach) {
  const int3 at = thread_position();
  if (at.x >= side || at.y >= side || at.z >= side) return;
  const float x = static_cast<float>(at.x) + 0.5F;
  const float y = static_cast<float>(at.y) + 0.5F;
  const float z = static_cast<float>(at.z) + 0.5F;
  out[(at.z * side + at.y) * side + at.x] =
      tex3D<float>(volume, x - reach, y, z) + tex3D<float>(volume, x + reach, y, z) +
      tex3D<float>(volume, x, y - reach, z) + tex3D<float>(volume, x, y + reach, z) +
      tex3D<float>(volume, x, y, z - reach) + tex3D<float>(volume, x, y, z + reach) -
      6 * tex3D<float>(volume, x, y, z);
}

int main() {
  std::vector<float> texels(std::size_t{side} * side * side);
  for (std::size_t i = 0; i < texels.size(); ++i)
    texels[i] = static_cast<float>((i ^ i >> 8 ^ i >> 16) % 64);
  auto* out = allocate<float>(texels.size());
  stencil<<<dim3(8, 32, 256), dim3(32, 8)>>>(
      texture_of(array_of(texels, {side, side, side}), clamping(cudaFilterModePoint)), out, 1.3F);
  print_sum(download(out, texels.size()));
}
