// Arrays, and texture and surface objects.
#pragma once

#include "replay/messages.hpp"
#include "replay/process/driver.hpp"

namespace voxscope::replay {

class Array {
 public:
  explicit Array(const capture::Memory& memory);

  /// All its levels, packed.
  void fill_from(CUdeviceptr bytes) const;
  void copy_to(CUdeviceptr bytes) const;
  [[nodiscard]] CUDA_RESOURCE_DESC resource_for(const capture::TextureObject& texture) const;

 private:
  void copy(CUdeviceptr bytes, bool to_array) const;

  capture::Memory memory_;
  Owned<CUarray_st, cuArrayDestroy> plain_;
  Owned<CUmipmappedArray_st, cuMipmappedArrayDestroy> mipmapped_;
  std::vector<CUarray> levels_;
};

/// `memory` is the start of the buffer that the texture lies in.
CUDA_RESOURCE_DESC linear_resource(const capture::TextureObject& texture, CUdeviceptr memory);

class TextureHandle {
 public:
  TextureHandle(const capture::TextureObject& texture, const CUDA_RESOURCE_DESC& resource,
                const Descriptor& descriptor);

  [[nodiscard]] std::uint64_t get() const { return surface_ ? surface_.get() : texture_.get(); }

 private:
  OwnedId<CUtexObject, cuTexObjectDestroy> texture_;
  OwnedId<CUsurfObject, cuSurfObjectDestroy> surface_;
};

}  // namespace voxscope::replay
