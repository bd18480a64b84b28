// A value is lowered step by step, until its root is that of a negative number.
#include "tests/programs/program.cuh"

__global__ void step(float* values, float* roots, int width, int height, float least) {
  const auto [x, y, z] = thread_position();
  if (x >= width || y >= height) return;
  values[y * width + x] = fmaxf(values[y * width + x] - 1, least);
  roots[y * width + x] = sqrtf(values[y * width + x]);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  std::vector<float> start(48, 100);
  start[2 * 8 + 5] = 4;
  float* values = upload(start);
  auto* roots = allocate<float>(48);
  for (int i = 0; i < 8; ++i) step<<<1, dim3(8, 8)>>>(values, roots, 8, 6, is_mended ? 0 : -100);
  print_sum(download(roots, 48));
}
