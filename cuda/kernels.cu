#include "cuda/fetch.cuh"
#include "cuda/pixels.cuh"
#include "sampling/slices/blend.hpp"

namespace voxscope::cuda {
namespace {

// Kernels that take the user's block must fit the largest one.
constexpr int largest_block = 1024;

__global__ void sample_kernel(BoundTexture texture, const Arguments* calls, std::size_t count,
                              uint4* results) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint4 all = fetch_any(texture, calls[i]);
  const int given = texture.kind == TextureKind::gather ? 4 : texture.channels;
  results[i] = {all.x, given > 1 ? all.y : 0, given > 2 ? all.z : 0, given > 2 ? all.w : 0};
}

template <class Fetch>
__global__ void __launch_bounds__(largest_block)
    slice_kernel(Fetch fetch, Plane plane, CoordinateMap map, int width, int height,
                 bool keeps_integers, std::uint32_t* pixels) {
  int column = 0;
  int row = 0;
  if (!my_pixel(width, height, column, row)) return;
  const Float3 at = map(plane.at(column, row));
  put(pixels, width, column, row, keeps_integers ? fetch.bits(at) : pixel_of(fetch(at)));
}

template <class Fetch>
__global__ void __launch_bounds__(largest_block)
    compound_slice_kernel(Fetch fetch, SliceJob job, std::uint32_t* pixels) {
  int column = 0;
  int row = 0;
  if (!my_pixel(job.width, job.height, column, row)) return;
  put(pixels, job.width, column, row, pixel_of(compound_pixel(job, column, row, fetch)));
}

__global__ void blend_kernel(BlendSettings settings, const BoundLayer* __restrict__ layers,
                             int layer_count, std::uint32_t* picture) {
  int column = 0;
  int row = 0;
  if (my_pixel(settings.width, settings.height, column, row))
    BlendRun<1>(settings, layers, layer_count, column, row, 1).write(picture);
}

template <class Write>
__device__ void run_my_thread(const KernelShape& shape, const Write& write) {
  const Int3 thread{std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x,
                    std::int64_t{blockIdx.y} * blockDim.y + threadIdx.y,
                    std::int64_t{blockIdx.z} * blockDim.z + threadIdx.z};
  const Int3 span{std::int64_t{gridDim.x} * blockDim.x, std::int64_t{gridDim.y} * blockDim.y,
                  std::int64_t{gridDim.z} * blockDim.z};
  run_thread(shape, thread, span, write);
}

template <class Fetch>
__global__ void __launch_bounds__(largest_block)
    counted_copy_kernel(Fetch fetch, CopyJob job, CopyCounters counters) {
  using Wide = unsigned long long;
  const Int3& extent = job.shape.extent;
  Wide dropped = 0;
  run_my_thread(job.shape, [&](const Int3& at) {
    const std::int64_t index = linear_index(extent, at);
    if (index >= voxel_count(extent)) {
      ++dropped;
      return;
    }
    atomicAdd(&counters.writes[index], 1U);
    atomicMax(reinterpret_cast<Wide*>(&counters.marks[index]),
              Wide{write_mark(fetch(job.coordinate_of(at)), !contains(extent, at))});
  });
  if (dropped != 0) atomicAdd(reinterpret_cast<Wide*>(counters.dropped), dropped);
}

template <class Fetch>
__global__ void __launch_bounds__(largest_block)
    plain_copy_kernel(Fetch fetch, CopyJob job, float* buffer) {
  run_my_thread(job.shape, [&](const Int3& at) {
    const std::int64_t index = linear_index(job.shape.extent, at);
    if (index < voxel_count(job.shape.extent)) buffer[index] = fetch(job.coordinate_of(at));
  });
}

template <class Fetch>
cudaError_t occupancy_of(Fetch /*fetch*/, int threads, std::size_t shared_bytes, int* blocks) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, plain_copy_kernel<Fetch>, threads,
                                                       shared_bytes);
}

}  // namespace

cudaError_t launch_sample(BoundTexture texture, const Arguments* calls, std::size_t count,
                          std::uint32_t* results, cudaStream_t stream) {
  constexpr unsigned block = 256;
  const auto grid = static_cast<unsigned>((count + block - 1) / block);
  sample_kernel<<<grid, block, 0, stream>>>(texture, calls, count,
                                            reinterpret_cast<uint4*>(results));
  return cudaGetLastError();
}

cudaError_t launch_slice(BoundTexture texture, const SliceJob& job, std::uint32_t* pixels,
                         cudaStream_t stream) {
  const Launch launch = job.launch_to_run();
  const dim3 grid = to_dim3(launch.grid);
  const dim3 block = to_dim3(launch.block);
  return with_fetch(texture, job.sampling.call, [&](auto fetch) {
    if (job.is_plain()) {
      slice_kernel<<<grid, block, 0, stream>>>(fetch, job.plane, job.sampling.map, job.width,
                                               job.height, job.keeps_integers, pixels);
    } else {
      compound_slice_kernel<<<grid, block, 0, stream>>>(fetch, job, pixels);
    }
  });
}

cudaError_t launch_blend(const BlendSettings& settings, const BoundLayer* layers, int layer_count,
                         std::uint32_t* picture, cudaStream_t stream) {
  const dim3 block(64, 4);
  blend_kernel<<<blocks_for(settings.width, settings.height, block), block, 0, stream>>>(
      settings, layers, layer_count, picture);
  return cudaGetLastError();
}

cudaError_t launch_counted_copy(BoundTexture texture, const CopyJob& job, CopyCounters counters,
                                cudaStream_t stream) {
  const Launch& launch = job.shape.launch;
  return with_fetch(texture, job.sampling.call, [&](auto fetch) {
    counted_copy_kernel<<<to_dim3(launch.grid), to_dim3(launch.block), 0, stream>>>(fetch, job,
                                                                                    counters);
  });
}

cudaError_t launch_plain_copy(BoundTexture texture, const CopyJob& job, float* buffer,
                              cudaStream_t stream) {
  const Launch& launch = job.shape.launch;
  const auto shared_bytes = static_cast<std::size_t>(job.shape.shared_bytes);
  return with_fetch(texture, job.sampling.call, [&](auto fetch) {
    plain_copy_kernel<<<to_dim3(launch.grid), to_dim3(launch.block), shared_bytes, stream>>>(
        fetch, job, buffer);
  });
}

cudaError_t plain_copy_occupancy(BoundTexture texture, int threads, std::size_t shared_bytes,
                                 int* blocks) {
  cudaError_t status = cudaSuccess;
  const cudaError_t earlier = with_fetch(texture, {}, [&](auto fetch) {
    status = occupancy_of(fetch, threads, shared_bytes, blocks);
  });
  return status != cudaSuccess ? status : earlier;
}

}  // namespace voxscope::cuda
