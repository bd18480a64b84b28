// What the small programs share. Each makes one mistake, and with the argument "mended" does not.
// Like many real programs, they check no call unless that is their point.
#pragma once

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

inline bool is_given(const char* word, int argc, char** argv) {
  return argc > 1 && std::strcmp(argv[1], word) == 0;
}

inline std::vector<float> counting(std::size_t count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T>
T* allocate(std::size_t count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  return buffer;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* buffer = allocate<T>(values.size());
  cudaMemcpy(static_cast<void*>(buffer), static_cast<const void*>(values.data()),
             values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return buffer;
}

template <class T>
std::vector<T> download(const T* buffer, std::size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), buffer, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

template <class T>
void print_sum(const std::vector<T>& values) {
  std::printf("%.9g\n", std::accumulate(values.begin(), values.end(), 0.0));
}

/// An axis that the array lacks is 0.
template <class T>
cudaArray_t array_of(std::vector<T> texels, cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &format, extent, flags);
  cudaMemcpy3DParms copy{};
  copy.extent = {extent.width, extent.height > 0 ? extent.height : 1,
                 extent.depth > 0 ? extent.depth : 1};
  copy.srcPtr = {texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return array;
}

inline cudaTextureDesc clamping(cudaTextureFilterMode filter) {
  cudaTextureDesc descriptor{};
  for (cudaTextureAddressMode& mode : descriptor.addressMode) mode = cudaAddressModeClamp;
  descriptor.filterMode = filter;
  return descriptor;
}

inline cudaTextureObject_t texture_of(cudaArray_t array, const cudaTextureDesc& descriptor) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &descriptor, nullptr);
  return texture;
}

__device__ inline int3 thread_position() {
  const auto along = [](unsigned block, unsigned size, unsigned thread) {
    return static_cast<int>(block * size + thread);
  };
  return {along(blockIdx.x, blockDim.x, threadIdx.x), along(blockIdx.y, blockDim.y, threadIdx.y),
          along(blockIdx.z, blockDim.z, threadIdx.z)};
}
