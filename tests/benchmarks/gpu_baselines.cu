// The plainest CUDA that does what our kernels do.
#include "tests/benchmarks/gpu_baselines.hpp"

namespace voxscope::baseline {
namespace {

__global__ void bare_slice_kernel(cudaTextureObject_t texture, Plane plane, int width, int height,
                                  float* image) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column >= width || row >= height) return;
  const Float3 at = plane.at(column, row);
  image[row * width + column] = tex3D<float>(texture, at.x, at.y, at.z);
}

// Fixed steps from the box's near side, a filtered lookup of the transfer function, and an early
// exit.
__global__ void plain_march_kernel(cudaTextureObject_t volume, cudaTextureObject_t transfer,
                                   RayParameters rays, RayLook look, uchar4* image) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column >= rays.width || row >= rays.height) return;
  const Float3 start = look.frame.position(rays.start.at(column, row));
  const Float3 heading = rays.direction.at(column, row);
  const Float3 step = heading * (rays.step * rsqrtf(dot(heading, heading)));
  const Float3 per_step{1 / step.x, 1 / step.y, 1 / step.z};
  const Float3 low = start * per_step * -1;
  const Float3 high = (look.sampling.extent - start) * per_step;
  const float entry =
      fmaxf(fmaxf(fminf(low.x, high.x), fminf(low.y, high.y)), fminf(low.z, high.z));
  const float exit = fminf(fminf(fmaxf(low.x, high.x), fmaxf(low.y, high.y)), fmaxf(low.z, high.z));
  const float offset = 1.5F - look.transfer_low * look.transfer_scale;
  float4 sum{0, 0, 0, 0};
  Float3 at = start + step * entry;
  const auto steps = static_cast<int>(exit - entry);
  for (int k = 0; k < steps && sum.w < 0.95F; ++k) {
    const float value = tex3D<float>(volume, at.x, at.y, at.z);
    const auto colour = tex1D<float4>(transfer, fmaf(value, look.transfer_scale, offset));
    const float weight = colour.w * (1 - sum.w);
    sum = {fmaf(weight, colour.x, sum.x), fmaf(weight, colour.y, sum.y),
           fmaf(weight, colour.z, sum.z), sum.w + weight};
    at = at + step;
  }
  const auto byte = [](float channel) { return static_cast<unsigned char>(255 * channel); };
  image[row * rays.width + column] = {byte(sum.x), byte(sum.y), byte(sum.z), byte(sum.w)};
}

dim3 blocks_for(int width, int height) {
  return {static_cast<unsigned>(width + 15) / 16, static_cast<unsigned>(height + 15) / 16};
}

}  // namespace

cudaError_t launch_bare_slice(cudaTextureObject_t texture, const SliceJob& job, float* image,
                              cudaStream_t stream) {
  bare_slice_kernel<<<blocks_for(job.width, job.height), dim3(16, 16), 0, stream>>>(
      texture, job.plane, job.width, job.height, image);
  return cudaGetLastError();
}

cudaError_t launch_plain_march(cudaTextureObject_t volume, cudaTextureObject_t transfer,
                               const RayParameters& rays, const RayLook& look, uchar4* image,
                               cudaStream_t stream) {
  plain_march_kernel<<<blocks_for(rays.width, rays.height), dim3(16, 16), 0, stream>>>(
      volume, transfer, rays, look, image);
  return cudaGetLastError();
}

}  // namespace voxscope::baseline
