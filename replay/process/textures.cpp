#include "replay/process/textures.hpp"

#include "capture/reading/boxes.hpp"

namespace voxscope::replay {
namespace {

using capture::Backing;

CUarray_format format_of(const capture::TexelFormat& format) {
  if (!format.type)
    refuse("it uses a texture with a compressed or planar format, which is not saved");
  return std::array{
      CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8,    CU_AD_FORMAT_UNSIGNED_INT16,
      CU_AD_FORMAT_SIGNED_INT16,  CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
      CU_AD_FORMAT_HALF,          CU_AD_FORMAT_FLOAT}[static_cast<std::size_t>(*format.type)];
}

CUDA_TEXTURE_DESC native(const capture::TextureObject& texture, const Descriptor& given) {
  CUDA_TEXTURE_DESC made{.filterMode = static_cast<CUfilter_mode>(given.filter),
                         .flags = texture.flags & ~unsigned{CU_TRSF_NORMALIZED_COORDINATES},
                         .maxAnisotropy = texture.max_anisotropy,
                         .mipmapFilterMode = static_cast<CUfilter_mode>(given.mip_filter),
                         .mipmapLevelBias = given.mip_bias,
                         .minMipmapLevelClamp = given.min_level,
                         .maxMipmapLevelClamp = given.max_level,
                         .borderColor = {given.border, given.other_borders[0],
                                         given.other_borders[1], given.other_borders[2]}};
  for (std::size_t axis = 0; axis < 3; ++axis)
    made.addressMode[axis] = static_cast<CUaddress_mode>(given.address[axis]);
  if (given.normalized) made.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (given.read_mode != texture.descriptor.read_mode) made.flags ^= CU_TRSF_READ_AS_INTEGER;
  return made;
}

}  // namespace

Array::Array(const capture::Memory& memory) : memory_(memory) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{as_size(memory.extent[0]),
                                      as_size(memory.extent[1]),
                                      as_size(memory.extent[2]),
                                      format_of(memory.format),
                                      static_cast<unsigned>(memory.format.channels),
                                      memory.array_flags};
  if (memory.levels == 0) {
    check(cuArray3DCreate(&levels_.emplace_back(), &shape));
    plain_.reset(levels_[0]);
    return;
  }
  CUmipmappedArray made = nullptr;
  check(cuMipmappedArrayCreate(&made, &shape, static_cast<unsigned>(memory.levels)));
  mipmapped_.reset(made);
  for (unsigned level = 0; level < memory.levels; ++level)
    check(cuMipmappedArrayGetLevel(&levels_.emplace_back(), made, level));
}

void Array::copy(CUdeviceptr bytes, bool to_array) const {
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const capture::ByteBox box = level_box(memory_, static_cast<std::int64_t>(level));
    if (box.end() > memory_.size) refuse("it is damaged: a level is missing");
    CUDA_MEMCPY3D copy{.srcMemoryType = to_array ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY,
                       .dstMemoryType = to_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE,
                       .WidthInBytes = as_size(box.extent[0]),
                       .Height = as_size(box.extent[1]),
                       .Depth = as_size(box.extent[2])};
    (to_array ? copy.dstArray : copy.srcArray) = levels_[level];
    (to_array ? copy.srcDevice : copy.dstDevice) = bytes + as_size(box.offset);
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes;
    copy.srcHeight = copy.dstHeight = copy.Height;
    check(cuMemcpy3D(&copy));
  }
}

void Array::fill_from(CUdeviceptr bytes) const { copy(bytes, true); }
void Array::copy_to(CUdeviceptr bytes) const { copy(bytes, false); }

CUDA_RESOURCE_DESC Array::resource_for(const capture::TextureObject& texture) const {
  CUDA_RESOURCE_DESC resource{};
  if (texture.backing == Backing::mipmapped_array) {
    resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    resource.res.mipmap.hMipmappedArray = mipmapped_.get();
  } else {
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = levels_.at(as_size(texture.level));
  }
  return resource;
}

CUDA_RESOURCE_DESC linear_resource(const capture::TextureObject& texture, CUdeviceptr memory) {
  const CUdeviceptr start = memory + as_size(texture.offset);
  const auto channels = static_cast<unsigned>(texture.format.channels);
  CUDA_RESOURCE_DESC resource{};
  if (texture.backing == Backing::linear) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {start, format_of(texture.format), channels,
                           as_size(texture.extent[0] * texture.format.size())};
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {start,
                            format_of(texture.format),
                            channels,
                            as_size(texture.extent[0]),
                            as_size(texture.extent[1]),
                            as_size(texture.pitch)};
  }
  return resource;
}

TextureHandle::TextureHandle(const capture::TextureObject& texture,
                             const CUDA_RESOURCE_DESC& resource, const Descriptor& descriptor) {
  CUtexObject made = 0;
  if (texture.is_surface) {
    check(cuSurfObjectCreate(&made, &resource));
    surface_ = decltype(surface_)(made);
    return;
  }
  CUDA_RESOURCE_VIEW_DESC view{};
  texture.view.copy(reinterpret_cast<char*>(&view), sizeof view);
  const CUDA_TEXTURE_DESC settings = native(texture, descriptor);
  check(cuTexObjectCreate(&made, &resource, &settings, texture.view.empty() ? nullptr : &view));
  texture_ = decltype(texture_)(made);
}

}  // namespace voxscope::replay
