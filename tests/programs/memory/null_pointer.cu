// The second of three launches is given a buffer that was never allocated.
#include "tests/programs/program.cuh"

__global__ void clear(float* out) { out[threadIdx.x] = 0; }

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  auto* first = allocate<float>(32);
  float* second = is_mended ? first : nullptr;
  clear<<<1, 32>>>(first);
  clear<<<1, 32>>>(second);
  clear<<<1, 32>>>(first);
  print_sum(download(first, 32));
}
