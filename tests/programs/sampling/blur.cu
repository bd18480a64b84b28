// A volume is sampled half a texel off, and the grid rounds down, which leaves a slab unwritten.
#include "tests/programs/program.cuh"

__global__ void resample(cudaTextureObject_t volume, float* out, int width, int height, int depth,
                         float shift) {
  const auto [x, y, z] = thread_position();
  if (x >= width || y >= height || z >= depth) return;
  out[(z * height + y) * width + x] = tex3D<float>(volume, x + shift, y + shift, z + shift);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  constexpr int width = 20;
  constexpr int height = 16;
  constexpr int depth = 12;
  std::vector<float> rings;
  for (int i = 0; i < width * height * depth; ++i) {
    const int x = i % width - width / 2;
    const int y = i / width % height - height / 2;
    const int z = i / width / height - depth / 2;
    rings.push_back(static_cast<float>((x * x + y * y + z * z) / 16 % 4 * 10));
  }
  const cudaTextureObject_t volume =
      texture_of(array_of(rings, {width, height, depth}), clamping(cudaFilterModeLinear));
  auto* out = allocate<float>(rings.size());
  const dim3 block(8, 8, 4);
  const dim3 grid((width + (is_mended ? block.x - 1 : 0)) / block.x, height / block.y,
                  depth / block.z);
  resample<<<grid, block>>>(volume, out, width, height, depth, is_mended ? 0.5F : 0);
  print_sum(download(out, rings.size()));
}
