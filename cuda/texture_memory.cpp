#include "cuda/texture_memory.hpp"

#include <algorithm>

namespace voxscope::cuda {
namespace {

cudaChannelFormatDesc channel_format(const Resource& resource) {
  cudaChannelFormatKind kind = is_signed_integer(resource.type) ? cudaChannelFormatKindSigned
                                                                : cudaChannelFormatKindUnsigned;
  if (is_float(resource.type)) kind = cudaChannelFormatKindFloat;
  const auto bits = [&](int channel) {
    return channel < resource.channels ? bit_count(resource.type) : 0;
  };
  return cudaCreateChannelDesc(bits(0), bits(1), bits(2), bits(3), kind);
}

/// An axis that an array lacks is 0 long.
cudaExtent array_extent(const Resource& resource) {
  const auto length = [&](std::size_t axis) {
    const bool has_it =
        axis < coordinate_count(resource.kind) || (axis == 2 && is_layered(resource.kind));
    return has_it ? static_cast<std::size_t>(resource.extent[axis]) : 0;
  };
  return {length(0), length(1), length(2)};
}

}  // namespace

TextureMemory::TextureMemory(const Resource& resource, std::optional<std::int64_t> pitch)
    : texel_bytes_(static_cast<std::size_t>(size_of(resource.type) * resource.channels)) {
  const cudaChannelFormatDesc format = channel_format(resource);
  const auto width = static_cast<std::size_t>(resource.extent[0]);
  const auto height = static_cast<std::size_t>(resource.extent[1]);
  if (resource.kind == TextureKind::linear) {
    memory_ = allocate(width * texel_bytes_);
    description_.resType = cudaResourceTypeLinear;
    description_.res.linear = {memory_.get(), format, width * texel_bytes_};
  } else if (resource.kind == TextureKind::pitch_2d) {
    auto bytes = static_cast<std::size_t>(pitch.value_or(0));
    if (!pitch) {
      void* memory = nullptr;
      check(cudaMallocPitch(&memory, &bytes, width * texel_bytes_, height),
            "allocating pitched memory");
      memory_.reset(memory);
    } else {
      memory_ = allocate(bytes * height);
    }
    description_.resType = cudaResourceTypePitch2D;
    // The very widest rows are padded past the limit, though they fit in it.
    description_.res.pitch2D = {memory_.get(), format, width, height,
                                std::min<std::size_t>(bytes, texture_unit::largest_pitch)};
  } else if (is_mipmapped(resource.kind)) {
    cudaMipmappedArray_t made = nullptr;
    check(cudaMallocMipmappedArray(&made, &format, array_extent(resource),
                                   static_cast<unsigned>(resource.levels)),
          "allocating the mipmapped array");
    mipmaps_.reset(made);
    description_.resType = cudaResourceTypeMipmappedArray;
    description_.res.mipmap.mipmap = made;
  } else {
    unsigned flags = is_layered(resource.kind) ? cudaArrayLayered : cudaArrayDefault;
    if (resource.kind == TextureKind::gather) flags = cudaArrayTextureGather;
    cudaArray_t made = nullptr;
    check(cudaMalloc3DArray(&made, &format, array_extent(resource), flags),
          "allocating the cudaArray");
    array_.reset(made);
    description_.resType = cudaResourceTypeArray;
    description_.res.array.array = made;
  }
}

cudaMemcpy3DParms TextureMemory::copy_into(int level, const Int3& dims) const {
  cudaMemcpy3DParms copy{};
  copy.dstArray = array_.get();
  if (mipmaps_) {
    check(cudaGetMipmappedArrayLevel(&copy.dstArray, mipmaps_.get(), static_cast<unsigned>(level)),
          "asking for a mipmap level");
  }
  if (!memory_) return copy;
  const std::size_t row = static_cast<std::size_t>(dims[0]) * texel_bytes_;
  const bool is_pitched = description_.resType == cudaResourceTypePitch2D;
  copy.dstPtr = {memory_.get(), is_pitched ? description_.res.pitch2D.pitchInBytes : row, row,
                 static_cast<std::size_t>(dims[1])};
  return copy;
}

TextureObject TextureMemory::make_object(const Descriptor& descriptor) const {
  cudaTextureDesc settings{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    settings.addressMode[axis] = static_cast<cudaTextureAddressMode>(descriptor.address[axis]);
  settings.filterMode = static_cast<cudaTextureFilterMode>(descriptor.filter);
  settings.readMode = static_cast<cudaTextureReadMode>(descriptor.read_mode);
  settings.normalizedCoords = descriptor.normalized ? 1 : 0;
  for (int channel = 0; channel < 4; ++channel)
    settings.borderColor[channel] = of_channel(descriptor, channel).border;
  settings.mipmapFilterMode = static_cast<cudaTextureFilterMode>(descriptor.mip_filter);
  settings.mipmapLevelBias = descriptor.mip_bias;
  settings.minMipmapLevelClamp = descriptor.min_level;
  settings.maxMipmapLevelClamp = descriptor.max_level;
  cudaTextureObject_t object = 0;
  check(cudaCreateTextureObject(&object, &description_, &settings, nullptr),
        "creating the texture object");
  return TextureObject(object);
}

}  // namespace voxscope::cuda
