// One axis is over its limit, however little memory the array needs.
#include "tests/programs/program.cuh"

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  const cudaError_t error = cudaMalloc3DArray(&array, &format, {1, is_mended ? 16384U : 16385U, 1});
  std::puts(cudaGetErrorString(error));
}
