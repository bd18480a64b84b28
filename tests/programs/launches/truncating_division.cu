// The grid comes from a division that rounds down, to 5×0.
#include "tests/programs/program.cuh"

__global__ void fill(float* out, int width, int height) {
  const auto [x, y, z] = thread_position();
  if (x < width && y < height) out[y * width + x] = 1;
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  auto* out = allocate<float>(3200);
  const int extra = is_mended ? 31 : 0;
  fill<<<dim3((160 + extra) / 32, (20 + extra) / 32), dim3(32, 32)>>>(out, 160, 20);
  print_sum(download(out, 3200));
}
