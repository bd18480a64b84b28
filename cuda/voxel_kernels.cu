#include <cuda_fp16.h>

#include <cfloat>

#include "cuda/voxel_kernels.hpp"

namespace voxscope::cuda {
namespace {

constexpr int block_size = 256;

unsigned blocks_for(std::int64_t count) {
  return static_cast<unsigned>(divide_up(count, block_size));
}

__device__ std::int64_t my_index() { return std::int64_t{blockIdx.x} * block_size + threadIdx.x; }

template <class T>
__device__ T load(const std::byte* address) {
  return *reinterpret_cast<const T*>(address);
}

__device__ double value_at(const std::byte* address, DType dtype) {
  switch (dtype) {
    case DType::int8: return load<std::int8_t>(address);
    case DType::uint16: return load<std::uint16_t>(address);
    case DType::int16: return load<std::int16_t>(address);
    case DType::uint32: return load<std::uint32_t>(address);
    case DType::int32: return load<std::int32_t>(address);
    case DType::float16: return __half2float(load<__half>(address));
    case DType::float32: return load<float>(address);
    case DType::uint64: return static_cast<double>(load<std::uint64_t>(address));
    case DType::int64: return static_cast<double>(load<std::int64_t>(address));
    case DType::float64: return load<double>(address);
    default: return load<std::uint8_t>(address);
  }
}

/// The bits of the float32 that the host makes of a 64-bit value.
__device__ std::uint32_t narrowed(const std::byte* address, DType dtype, int exponent) {
  const auto bits = load<std::uint64_t>(address);
  if (dtype == DType::uint64) return __float_as_uint(static_cast<float>(bits));
  if (dtype == DType::int64)
    return __float_as_uint(static_cast<float>(load<std::int64_t>(address)));
  const auto value = load<double>(address);
  if (isinf(value)) return __float_as_uint(static_cast<float>(value));
  if (!isnan(value))
    return __float_as_uint(
        static_cast<float>(fmin(fmax(ldexp(value, -exponent), -double{FLT_MAX}), double{FLT_MAX})));
  // The host keeps a NaN's sign and the top of its payload.
  return static_cast<std::uint32_t>(bits >> 63 << 31 | 0x7FC00000 | (bits >> 29 & 0x3FFFFF));
}

__device__ const std::byte* address_of(const DeviceVoxels& voxels, const Int3& at) {
  const Layout& layout = voxels.layout;
  return voxels.bytes + layout.offset + at[0] * layout.stride[0] + at[1] * layout.stride[1] +
         at[2] * layout.stride[2];
}

__global__ void tally(DeviceVoxels voxels, Tally* tallies) {
  const auto [width, height, depth] = voxels.layout.dims;
  Tally own;
  for (std::int64_t row = blockIdx.x; row < height * depth; row += gridDim.x) {
    const std::byte* first = address_of(voxels, {0, row % height, row / height});
    for (std::int64_t x = threadIdx.x; x < width; x += block_size) {
      const double value = value_at(first + x * voxels.layout.stride[0], voxels.layout.dtype);
      if (isfinite(value)) {
        own = own.merged({value, value, value});
      } else {
        ++(isnan(value) ? own.nan_count : own.inf_count);
      }
    }
  }
  // Shared memory cannot be initialized, as a Tally would be.
  alignas(Tally) __shared__ std::byte room[block_size * sizeof(Tally)];
  auto* parts = reinterpret_cast<Tally*>(room);
  parts[threadIdx.x] = own;
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) parts[threadIdx.x] = own = own.merged(parts[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) tallies[blockIdx.x] = own;
}

__global__ void gather(DeviceVoxels voxels, const std::int64_t* byte_offsets, std::int64_t count,
                       double* values) {
  if (const std::int64_t i = my_index(); i < count)
    values[i] = value_at(voxels.bytes + byte_offsets[i], voxels.layout.dtype);
}

__global__ void pack(DeviceVoxels voxels, std::int64_t value_size, int exponent, int channels,
                     std::byte* out) {
  const std::int64_t i = my_index();
  if (i >= voxel_count(voxels.layout.dims)) return;
  const std::byte* address = address_of(voxels, voxel_at(voxels.layout.dims, i));
  const auto put = [&](auto bits) { reinterpret_cast<decltype(bits)*>(out)[i * channels] = bits; };
  switch (value_size) {
    case 1: return put(load<std::uint8_t>(address));
    case 2: return put(load<std::uint16_t>(address));
    case 4: return put(load<std::uint32_t>(address));
    default: return put(narrowed(address, voxels.layout.dtype, exponent));
  }
}

__global__ void widen_bfloat16(const std::uint16_t* halves, std::int64_t count,
                               std::uint32_t* floats) {
  if (const std::int64_t i = my_index(); i < count) floats[i] = std::uint32_t{halves[i]} << 16;
}

}  // namespace

cudaError_t launch_tally(const DeviceVoxels& voxels, Tally* tallies, cudaStream_t stream) {
  tally<<<tally_count, block_size, 0, stream>>>(voxels, tallies);
  return cudaGetLastError();
}

cudaError_t launch_gather(const DeviceVoxels& voxels, const std::int64_t* byte_offsets,
                          std::size_t count, double* values, cudaStream_t stream) {
  const auto all = static_cast<std::int64_t>(count);
  gather<<<blocks_for(all), block_size, 0, stream>>>(voxels, byte_offsets, all, values);
  return cudaGetLastError();
}

cudaError_t launch_pack(const DeviceVoxels& voxels, int texel_exponent, int channels,
                        std::byte* out, cudaStream_t stream) {
  pack<<<blocks_for(voxel_count(voxels.layout.dims)), block_size, 0, stream>>>(
      voxels, size_of(voxels.layout.dtype), texel_exponent, channels, out);
  return cudaGetLastError();
}

cudaError_t launch_widen_bfloat16(const std::uint16_t* halves, std::int64_t count,
                                  std::uint32_t* floats, cudaStream_t stream) {
  widen_bfloat16<<<blocks_for(count), block_size, 0, stream>>>(halves, count, floats);
  return cudaGetLastError();
}

}  // namespace voxscope::cuda
