#pragma once

#include "cuda/device.hpp"

namespace voxscope::cuda {

/// The array, mipmapped array, or linear or pitched memory behind a texture.
class TextureMemory {
 public:
  /// `pitch` is for pitched memory; without it, cudaMallocPitch chooses.
  explicit TextureMemory(const Resource& resource, std::optional<std::int64_t> pitch = {});

  /// Only the destination is filled in. Linear memory takes a volume of `dims`, row after row.
  [[nodiscard]] cudaMemcpy3DParms copy_into(int level, const Int3& dims) const;
  [[nodiscard]] TextureObject make_object(const Descriptor& descriptor) const;

 private:
  Array array_;
  Handle<cudaMipmappedArray, cudaFreeMipmappedArray> mipmaps_;
  DeviceMemory memory_;
  cudaResourceDesc description_{};
  std::size_t texel_bytes_;
};

}  // namespace voxscope::cuda
