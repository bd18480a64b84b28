// Without dim3, the parentheses are the comma operator.
#include "tests/programs/program.cuh"

#pragma nv_diag_suppress 174
#pragma GCC diagnostic ignored "-Wunused-value"

__global__ void copy(const float* in, float* out, int width, int height, int depth) {
  const auto [x, y, z] = thread_position();
  if (x >= width || y >= height || z >= depth) return;
  const int index = (z * height + y) * width + x;
  out[index] = in[index];
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const float* in = upload(counting(24, 1));
  auto* out = allocate<float>(24);
  if (is_mended) {
    copy<<<dim3(1, 1, 1), dim3(6, 6, 6)>>>(in, out, 4, 3, 2);
  } else {
    copy<<<(6, 6, 6), (512, 512, 512)>>>(in, out, 4, 3, 2);
  }
  print_sum(download(out, 24));
}
