// show_gpu SOURCE: shows 40×30×20 values that count from 1, from that kind of source, and ends.
#include <string>

#include "tests/programs/program.cuh"
#include "voxscope/show.hpp"

namespace {

constexpr cudaExtent extent{40, 30, 20};
constexpr std::size_t count = extent.width * extent.height * extent.depth;

__global__ void count_slowly(float* values) {
  for (const long long start = clock64(); clock64() - start < 400'000'000;) {
  }
  for (std::size_t i = threadIdx.x; i < count; i += blockDim.x)
    values[i] = static_cast<float>(i + 1);
}

cudaTextureObject_t texture_over(const cudaResourceDesc& resource,
                                 const cudaTextureDesc& settings) {
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
  return texture;
}

/// The copy must come after the kernel, and before the memory is cleared.
bool show_on_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  float* values = nullptr;
  cudaMallocAsync(&values, count * sizeof(float), stream);
  cudaMemsetAsync(values, 0, count * sizeof(float), stream);
  count_slowly<<<1, 256, 0, stream>>>(values);
  const bool is_shown = voxscope::show("u", values, extent, {stream});
  cudaMemsetAsync(values, 0, count * sizeof(float), stream);
  return is_shown;
}

bool show_pitched(std::vector<float> values) {
  cudaMemcpy3DParms copy{};
  copy.extent = {extent.width * sizeof(float), extent.height, extent.depth};
  cudaMalloc3D(&copy.dstPtr, copy.extent);
  copy.srcPtr = {values.data(), copy.extent.width, extent.width, extent.height};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return voxscope::show<float>("u", copy.dstPtr, extent);
}

/// Level 1 holds 7 everywhere, and the descriptor reads only that one.
bool show_mipmaps(std::vector<float> values) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, 2);
  for (unsigned level = 0; level < 2; ++level, values.assign(count, 7)) {
    cudaMemcpy3DParms copy{};
    cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level);
    copy.extent = {extent.width >> level, extent.height >> level, extent.depth >> level};
    copy.srcPtr = {values.data(), copy.extent.width * sizeof(float), 0, copy.extent.height};
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
  }
  cudaTextureDesc settings = clamping(cudaFilterModePoint);
  settings.normalizedCoords = 1;
  settings.minMipmapLevelClamp = settings.maxMipmapLevelClamp = 1;
  return voxscope::show("u", texture_over(resource, settings));
}

bool show_source(const std::string& source) {
  const std::vector<float> values = counting(count, 1);
  if (source == "host") return voxscope::show("u", values.data(), extent);
  if (source == "device") return voxscope::show("u", upload(values), {40, 30, 20});
  if (source == "stream") return show_on_stream();
  if (source == "pitched") return show_pitched(values);
  if (source == "array") return voxscope::show("u", array_of(values, extent));
  if (source == "mipmaps") return show_mipmaps(values);
  if (source == "managed") {
    float* managed = nullptr;
    cudaMallocManaged(&managed, count * sizeof(float));
    std::copy(values.begin(), values.end(), managed);
    return voxscope::show("u", managed, extent);
  }
  if (source == "field") {
    std::vector<float2> pairs(count);
    for (std::size_t i = 0; i < count; ++i) pairs[i] = {-1, values[i]};
    voxscope::ShowOptions options;
    options.stride = sizeof(float2);
    return voxscope::show("u", &upload(pairs)->y, extent, options);
  }
  if (source == "reset") {
    voxscope::show("u", upload(counting(count, 0)), extent);
    cudaDeviceReset();
    for (int i = 0; i < 4; ++i) voxscope::show("u", upload(counting(count, 0)), extent);
    return voxscope::show("u", upload(values), extent);
  }
  if (source == "linear") {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {upload(values), cudaCreateChannelDesc<float>(), count * sizeof(float)};
    return voxscope::show("u", texture_over(resource, {}), extent);
  }
  if (source == "mistakes") {
    return !voxscope::show("long", upload(values), {400, 300, 20}) &&
           !voxscope::show("bytes", array_of(values, extent), {160, 30, 20}) &&
           !voxscope::show("handle", cudaTextureObject_t{77}) &&
           voxscope::show("u", upload(values), extent);
  }
  cudaTextureDesc settings = clamping(cudaFilterModeLinear);
  settings.addressMode[0] = settings.addressMode[1] = settings.addressMode[2] =
      cudaAddressModeMirror;
  settings.normalizedCoords = 1;
  return voxscope::show("u", texture_of(array_of(values, extent), settings));
}

}  // namespace

int main(int argc, char** argv) {
  return argc == 2 && show_source(argv[1]) && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
