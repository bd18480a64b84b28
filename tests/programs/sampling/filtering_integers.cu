// Integers are to be filtered, but read as elements. This program checks.
#include "tests/programs/program.cuh"

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModeLinear);
  descriptor.readMode = is_mended ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  texture_of(array_of<unsigned char>({0, 85, 170, 255}, {4, 0, 0}), descriptor);
  const cudaError_t error = cudaGetLastError();
  std::puts(cudaGetErrorName(error));
  return error == cudaSuccess ? 0 : 1;
}
