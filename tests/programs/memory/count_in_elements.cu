// An array is filled by a copy whose width counts elements, where it takes bytes.
#include "tests/programs/program.cuh"

__global__ void copy(cudaTextureObject_t texture, float* out) {
  const auto [x, y, z] = thread_position();
  out[y * 8 + x] = 1 + tex2D<float>(texture, x, y);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &format, 8, 8);
  cudaMemcpy2DToArray(array, 0, 0, counting(64, 0).data(), 32, is_mended ? 32 : 8, 8,
                      cudaMemcpyHostToDevice);
  auto* out = allocate<float>(64);
  const cudaTextureObject_t texture = texture_of(array, clamping(cudaFilterModePoint));
  copy<<<1, dim3(8, 8)>>>(texture, out);
  print_sum(download(out, 64));
}
