// A program as it was written for CUDA 11.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

// The build gives it by -include. This line is for the linter.
#include "voxscope/texture_references.cuh"

texture<float, 3, cudaReadModeElementType> volume;
texture<uchar4, cudaTextureType2D, cudaReadModeNormalizedFloat> colours;
static texture<int> numbers;
texture<float, 2> rows;
surface<void, cudaSurfaceType2D> canvas;

__global__ void sample(float* out) {
  const unsigned i = threadIdx.x;
  const float x = static_cast<float>(i) * 0.5F - 1;
  out[i] = tex3D(volume, x, 0.5F, 1.5F);
  out[8 + i] = tex2D(colours, x, 0.5F).y;
  out[16 + i] = static_cast<float>(tex1Dfetch(numbers, static_cast<int>(i)));
  out[24 + i] = tex2D(rows, x, 1.5F);
  surf2Dwrite(x, canvas, static_cast<int>(4 * i), 0);
}

void sample_and_print(float* out) {
  sample<<<1, 8>>>(out);
  std::vector<float> values(32);
  cudaMemcpy(values.data(), out, 32 * sizeof(float), cudaMemcpyDeviceToHost);
  for (const float value : values) std::printf("%g ", value);
  std::puts(cudaGetErrorName(cudaGetLastError()));
}

int main() {
  std::vector<float> floats{1, 2, 3, 4, 5, 6, 7, 8};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms copy{};
  cudaMalloc3DArray(&copy.dstArray, &format, {2, 2, 2});
  copy.srcPtr = {floats.data(), 8, 2, 2};
  copy.extent = {2, 2, 2};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaBindTextureToArray(volume, copy.dstArray, format);

  const std::vector<uchar4> texels{{0, 0, 0, 0}, {0, 255, 0, 0}};
  const cudaChannelFormatDesc colour_format = cudaCreateChannelDesc<uchar4>();
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &colour_format, 2, 1);
  cudaMemcpy2DToArray(array, 0, 0, texels.data(), 8, 8, 1, cudaMemcpyHostToDevice);
  colours.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(colours, array);

  const std::vector<int> integers{9, 8, 7, 6, 5, 4, 3, 2};
  int* linear = nullptr;
  cudaMalloc(&linear, 32);
  cudaMemcpy(linear, integers.data(), 32, cudaMemcpyHostToDevice);
  cudaBindTexture(nullptr, numbers, linear);

  float* pitched = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&pitched, &pitch, 16, 2);
  cudaMemcpy2D(pitched, pitch, floats.data(), 16, 16, 2, cudaMemcpyHostToDevice);
  cudaBindTexture2D(nullptr, &rows, pitched, &rows.channelDesc, 4, 2, pitch);

  cudaMallocArray(&array, &format, 8, 1, cudaArraySurfaceLoadStore);
  cudaBindSurfaceToArray(canvas, array);
  float* out = nullptr;
  cudaMalloc(&out, 32 * sizeof(float));
  sample_and_print(out);
  // As it did, a change counts with no new binding.
  volume.filterMode = cudaFilterModeLinear;
  volume.addressMode[0] = cudaAddressModeBorder;
  sample_and_print(out);
  cudaMemcpy2DFromArray(floats.data(), 32, array, 0, 0, 32, 1, cudaMemcpyDeviceToHost);
  std::printf("%g\n", floats[7]);
  return cudaUnbindTexture(volume);
}
