// Fractions are expected from 16-bit texels, but the result has 16 bits too.
#include "tests/programs/program.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out, float x) {
  *out = tex1D<float>(texture, x);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  cudaTextureDesc descriptor = clamping(cudaFilterModeLinear);
  descriptor.normalizedCoords = 1;
  descriptor.readMode = is_mended ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  cudaArray_t array = is_mended ? array_of<float>({11, 12}, {2, 0, 0})
                                : array_of<unsigned short>({11, 12}, {2, 0, 0});
  const cudaTextureObject_t texture = texture_of(array, descriptor);
  auto* out = allocate<float>(1);
  fetch<<<1, 1>>>(texture, out, 0.5F);
  print_sum(download(out, 1));
}
