// The input is copied back in place of the output.
#include "tests/programs/program.cuh"

__global__ void twice(float* in, float* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  float* in = upload(counting(32, 1));
  auto* out = allocate<float>(32);
  for (int repeat = 0; repeat < 3; ++repeat) twice<<<1, 32>>>(in, out);
  print_sum(download(is_mended ? out : in, 32));
}
