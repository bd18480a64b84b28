// Arrays, and texture and surface objects with the program's own handles.
#pragma once

#include <map>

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

/// A kernel may have a handle anywhere, in any form, so each object must get the program's number.
/// The driver gives out the lowest that is free, so placeholders hold all the others.
class TextureHandles {
 public:
  void bind(const capture::TextureObject& texture, const CUDA_RESOURCE_DESC& resource,
            const Descriptor& descriptor);
  /// Before their memory goes.
  void unbind_all();

 private:
  struct Object {
    OwnedId<CUtexObject, cuTexObjectDestroy> texture;
    OwnedId<CUsurfObject, cuSurfObjectDestroy> surface;
    bool is_placeholder = false;
  };

  void add_placeholder();

  DeviceBuffer nothing_ = allocate_on_device(4);
  std::map<std::uint64_t, Object> objects_;
};

}  // namespace voxscope::replay
