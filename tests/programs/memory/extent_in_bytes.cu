// An extent's width is in bytes, though an array takes part.
#include "tests/programs/program.cuh"

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  std::vector<float> host = counting(64, 0);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms copy{};
  cudaMalloc3DArray(&copy.dstArray, &format, {4, 4, 4});
  copy.srcPtr = {host.data(), 4 * sizeof(float), 4, 4};
  copy.extent = {is_mended ? 4 : 4 * sizeof(float), 4, 4};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}
