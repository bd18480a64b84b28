// The kernel has no guard, and the padding of its rows hides that.
#include "tests/programs/program.cuh"

__global__ void fill(float* out, std::size_t pitch, int width, bool is_guarded) {
  const auto [x, y, z] = thread_position();
  if (!is_guarded || x < width) out[y * (pitch / sizeof(float)) + x] = 1;
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  float* out = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&out, &pitch, 100 * sizeof(float), 4);
  fill<<<dim3(4, 4), 32>>>(out, pitch, 100, is_mended);
  std::vector<float> values(400);
  cudaMemcpy2D(values.data(), 400, out, pitch, 400, 4, cudaMemcpyDeviceToHost);
  print_sum(values);
}
