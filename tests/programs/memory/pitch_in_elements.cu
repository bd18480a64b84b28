// A pitch of 512 is counted in records of 12 bytes, of which it is no multiple.
#include "tests/programs/program.cuh"

__global__ void fill(float3* out, std::size_t pitch, bool steps_in_bytes) {
  const auto [x, y, z] = thread_position();
  float3* row = steps_in_bytes ? reinterpret_cast<float3*>(reinterpret_cast<char*>(out) + y * pitch)
                               : out + y * (pitch / sizeof(float3));
  row[x] = {1, 2, 3};
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  float3* out = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&out, &pitch, 5 * sizeof(float3), 4);
  fill<<<1, dim3(5, 4)>>>(out, pitch, is_mended);
  std::vector<float> values(60);
  cudaMemcpy2D(values.data(), 60, out, pitch, 60, 4, cudaMemcpyDeviceToHost);
  print_sum(values);
}
