// cudaMalloc3D gets its width in elements. The argument is that width.
#include <string>

#include "tests/programs/program.cuh"

__global__ void fill(cudaPitchedPtr volume, int width, int height) {
  const auto [x, y, z] = thread_position();
  auto* row =
      reinterpret_cast<float*>(static_cast<char*>(volume.ptr) + (z * height + y) * volume.pitch);
  if (x < width) row[x] = 0.3F + static_cast<float>(x + y + z);
}

int main(int argc, char** argv) {
  const int width = argc > 1 ? std::stoi(argv[1]) : 1;
  const auto columns = static_cast<std::size_t>(width);
  cudaPitchedPtr volume{};
  cudaMalloc3D(&volume, {columns, 5, 3});
  fill<<<dim3(1, 5, 3), 256>>>(volume, width, 5);
  std::vector<char> host(columns * 15);
  cudaMemcpy2D(host.data(), columns, volume.ptr, volume.pitch, columns, 15, cudaMemcpyDeviceToHost);
}
