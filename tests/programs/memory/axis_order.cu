// The host's array is [x][y][z], but CUDA's width is the fastest axis. Its pitch is taken from y.
#include "tests/programs/program.cuh"

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  float host[4][3][2] = {};
  const cudaExtent extent = is_mended ? cudaExtent{2, 3, 4} : cudaExtent{4, 3, 2};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms copy{};
  cudaMalloc3DArray(&copy.dstArray, &format, extent);
  copy.srcPtr = {host, (is_mended ? 2 : 3) * sizeof(float), extent.width, extent.height};
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}
