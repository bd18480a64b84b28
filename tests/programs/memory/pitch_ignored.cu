// The kernel takes rows of 640 bytes to follow each other, but their pitch is 1024.
#include "tests/programs/program.cuh"

__global__ void fill(float* out, std::size_t pitch) {
  const auto [x, y, z] = thread_position();
  out[y * (pitch / sizeof(float)) + x] = static_cast<float>(x);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  float* out = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&out, &pitch, 640, 20);
  fill<<<dim3(1, 20), 160>>>(out, is_mended ? pitch : 640);
  std::vector<float> values(3200);
  cudaMemcpy2D(values.data(), 640, out, pitch, 640, 20, cudaMemcpyDeviceToHost);
  print_sum(values);
}
