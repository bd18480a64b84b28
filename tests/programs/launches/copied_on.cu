// The grid is too small, and the output is copied on the GPU before it is copied back.
#include "tests/programs/program.cuh"

__global__ void fill(float* out, int count) {
  if (thread_position().x < count) out[thread_position().x] = 1;
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  auto* out = allocate<float>(100);
  auto* kept = allocate<float>(100);
  fill<<<is_mended ? 2 : 100 / 64, 64>>>(out, 100);
  cudaMemcpy(kept, out, 100 * sizeof(float), cudaMemcpyDeviceToDevice);
  print_sum(download(kept, 100));
}
