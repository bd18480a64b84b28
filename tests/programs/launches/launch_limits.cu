// The grid is 65536 along y, and then the block is 85 along z. This program checks.
#include "tests/programs/program.cuh"

__global__ void copy(const float* in, float* out, int width, int height, int depth) {
  const auto [x, y, z] = thread_position();
  if (x >= width || y >= height || z >= depth) return;
  const int index = (z * height + y) * width + x;
  out[index] = in[index];
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const float* in = upload(counting(24, 1));
  auto* out = allocate<float>(24);
  copy<<<dim3(1, is_mended ? 65535 : 65536), dim3(4, 1, 2)>>>(in, out, 4, 3, 2);
  std::puts(cudaGetLastError() == cudaSuccess ? "launched" : "refused");
  copy<<<1, dim3(4, 3, is_mended ? 64 : 85)>>>(in, out, 4, 3, 2);
  std::puts(cudaGetLastError() == cudaSuccess ? "launched" : "refused");
  print_sum(download(out, 24));
}
