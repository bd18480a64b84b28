// cudaArrays and texture objects, which know their own type and size.
#pragma once

#include <optional>

#include "voxscope/show/device_memory.hpp"

namespace voxscope::live {

/// Width, height and depth.
using Size3 = std::array<std::int64_t, 3>;

inline ValueType type_of(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: return {'u', 1};
    case CU_AD_FORMAT_UNSIGNED_INT16: return {'u', 2};
    case CU_AD_FORMAT_UNSIGNED_INT32: return {'u', 4};
    case CU_AD_FORMAT_SIGNED_INT8: return {'i', 1};
    case CU_AD_FORMAT_SIGNED_INT16: return {'i', 2};
    case CU_AD_FORMAT_SIGNED_INT32: return {'i', 4};
    case CU_AD_FORMAT_HALF: return {'f', 2};
    case CU_AD_FORMAT_FLOAT: return {'f', 4};
    default:
      throw std::invalid_argument("its texels are in a format other than integers and floats");
  }
}

inline Context current_context() {
  if (driver_library() == nullptr) throw std::invalid_argument("CUDA has not been started");
  return Context::on_device(-1);
}

/// One cudaArray, or the levels of a mipmapped one.
class CudaArrays final : public GpuArray {
 public:
  CudaArrays(std::vector<CUarray> levels, CUstream stream)
      : GpuArray(current_context(), stream), levels_(std::move(levels)) {
    if (levels_[0] == nullptr) throw std::invalid_argument("the cudaArray is null");
    VOXSCOPE_CHECKED(cuArray3DGetDescriptor, &first_, levels_[0]);
    const auto [width, height, depth] = size_of_level(0);
    set_shape(description, type_of(first_.Format), {depth, height, width, first_.NumChannels});
    if (kind() == TextureKind::layered_1d || kind() == TextureKind::layered_2d ||
        kind() == TextureKind::array_1d)
      levels_.resize(1);
    description.levels = static_cast<std::uint8_t>(levels_.size());
    for (std::size_t level = 0; level < levels_.size(); ++level) bytes += bytes_of_level(level);
  }

  std::uint64_t copy_to_host(char* values) const override {
    CUDA_MEMCPY3D copy{};
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = values;
    queue_levels(copy);
    VOXSCOPE_CHECKED(cuStreamSynchronize, stream());
    return count_not_finite(values, *this);
  }

  [[nodiscard]] TextureKind kind() const {
    const bool has_rows = first_.Height > 0;
    if ((first_.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0)
      return has_rows ? TextureKind::layered_2d : TextureKind::layered_1d;
    if (!has_rows) return TextureKind::array_1d;
    return first_.Depth > 0 ? TextureKind::array_3d : TextureKind::array_2d;
  }
  [[nodiscard]] bool is_cube_map() const { return (first_.Flags & CUDA_ARRAY3D_CUBEMAP) != 0; }

 private:
  [[nodiscard]] Size3 size_of_level(std::size_t level) const {
    const auto halved = [level](std::size_t length) {
      return std::max<std::int64_t>(static_cast<std::int64_t>(length >> level), 1);
    };
    return {halved(first_.Width), halved(first_.Height), halved(first_.Depth)};
  }

  [[nodiscard]] std::int64_t bytes_of_level(std::size_t level) const {
    const auto [width, height, depth] = size_of_level(level);
    return width * height * depth * description.strides[2];
  }

  void queue_levels(CUDA_MEMCPY3D copy) const {
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      const auto [width, height, depth] = size_of_level(level);
      copy.srcArray = levels_[level];
      copy.dstPitch = copy.WidthInBytes = static_cast<std::size_t>(width * description.strides[2]);
      copy.dstHeight = copy.Height = static_cast<std::size_t>(height);
      copy.Depth = static_cast<std::size_t>(depth);
      VOXSCOPE_CHECKED(cuMemcpy3DAsync, &copy, stream());
      if (copy.dstMemoryType == CU_MEMORYTYPE_HOST) {
        copy.dstHost = static_cast<char*>(copy.dstHost) + bytes_of_level(level);
      } else {
        copy.dstDevice += static_cast<CUdeviceptr>(bytes_of_level(level));
      }
    }
  }

  void queue_copy_to(StagingBuffer& staging) const override {
    CUDA_MEMCPY3D copy{};
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = staging.address();
    queue_levels(copy);
  }

  std::vector<CUarray> levels_;
  CUDA_ARRAY3D_DESCRIPTOR first_{};
};

/// The driver does not say how many there are, but it refuses one that does not exist.
inline std::vector<CUarray> levels_of(CUmipmappedArray mipmaps) {
  std::vector<CUarray> levels(1);
  VOXSCOPE_CHECKED(cuMipmappedArrayGetLevel, levels.data(), mipmaps, 0);
  for (CUarray next = nullptr;
       VOXSCOPE_DRIVER(cuMipmappedArrayGetLevel)(
           &next, mipmaps, static_cast<unsigned>(levels.size())) == CUDA_SUCCESS;)
    levels.push_back(next);
  return levels;
}

inline void check_size(const Array& array, const std::optional<Size3>& size) {
  const auto& lengths = array.description.lengths;
  if (size && *size != Size3{lengths[2], lengths[1], lengths[0]})
    throw std::invalid_argument("its size in texels is " +
                                shape_text({lengths[2], lengths[1], lengths[0]}) + ", and not " +
                                shape_text({size->begin(), size->end()}));
}

/// The runtime's handle is the driver's too.
inline std::unique_ptr<Array> cuda_array(const void* handle, const std::optional<Size3>& size,
                                         CUstream stream) {
  auto array = std::make_unique<CudaArrays>(
      std::vector{static_cast<CUarray>(const_cast<void*>(handle))}, stream);
  check_size(*array, size);
  return array;
}

/// Linear memory has no shape of its own, so it takes `size` if there is one.
inline std::unique_ptr<Array> texels_of(const CUDA_RESOURCE_DESC& resource,
                                        const std::optional<Size3>& size, CUstream stream) {
  const auto in_memory = [stream](const auto& given, const Size3& extent, std::size_t pitch) {
    const ValueType type = type_of(given.format);
    const std::int64_t texel = type.size * std::int64_t{given.numChannels};
    const std::int64_t row = pitch > 0 ? static_cast<std::int64_t>(pitch) : extent[0] * texel;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return array_anywhere({reinterpret_cast<const void*>(given.devPtr),
                           type,
                           {extent[2], extent[1], extent[0], given.numChannels},
                           {row * extent[1], row, texel, type.size}},
                          stream);
  };
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& given = resource.res.linear;
    const auto count = static_cast<std::int64_t>(given.sizeInBytes / type_of(given.format).size /
                                                 given.numChannels);
    const Size3 extent = size.value_or(Size3{count, 1, 1});
    std::unique_ptr<Array> array = in_memory(given, extent, 0);
    if (extent[0] * extent[1] * extent[2] != count)
      throw std::invalid_argument("the size is not that of its " + std::to_string(count) +
                                  " texels");
    array->description.texture.kind = TextureKind::linear;
    return array;
  }
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& given = resource.res.pitch2D;
    std::unique_ptr<Array> array = in_memory(
        given, {static_cast<std::int64_t>(given.width), static_cast<std::int64_t>(given.height), 1},
        given.pitchInBytes);
    array->description.texture.kind = TextureKind::pitch_2d;
    array->description.texture.pitch = static_cast<std::uint32_t>(given.pitchInBytes);
    return array;
  }
  const bool has_mipmaps = resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  auto arrays =
      std::make_unique<CudaArrays>(has_mipmaps ? levels_of(resource.res.mipmap.hMipmappedArray)
                                               : std::vector{resource.res.array.hArray},
                                   stream);
  TextureKind& kind = arrays->description.texture.kind = arrays->kind();
  if (has_mipmaps && kind == TextureKind::array_2d) kind = TextureKind::mipmapped_2d;
  if (has_mipmaps && kind == TextureKind::array_3d) kind = TextureKind::mipmapped_3d;
  if (arrays->is_cube_map() || (has_mipmaps && kind < TextureKind::mipmapped_2d))
    arrays->description.caveat = Caveat::texture_is_not_modelled;
  return arrays;
}

/// Of the current context, with its descriptor.
inline std::unique_ptr<Array> texture_array(CUtexObject texture, const std::optional<Size3>& size,
                                            CUstream stream) {
  Cleanup scope;
  current_context().enter(scope);
  CUDA_RESOURCE_DESC resource{};
  if (texture == 0 ||
      VOXSCOPE_DRIVER(cuTexObjectGetResourceDesc)(&resource, texture) != CUDA_SUCCESS)
    throw std::invalid_argument(std::to_string(texture) + " is not a texture object of this GPU");
  CUDA_TEXTURE_DESC given{};
  VOXSCOPE_CHECKED(cuTexObjectGetTextureDesc, &given, texture);
  CUDA_RESOURCE_VIEW_DESC view{};
  const bool has_view =
      VOXSCOPE_DRIVER(cuTexObjectGetResourceViewDesc)(&view, texture) == CUDA_SUCCESS &&
      view.width > 0;

  std::unique_ptr<Array> array = texels_of(resource, size, stream);
  check_size(*array, size);
  TextureSettings& settings = array->description.texture;
  settings.filter = static_cast<std::uint8_t>(given.filterMode);
  for (std::size_t axis = 0; axis < 3; ++axis)
    settings.address[axis] = static_cast<std::uint8_t>(given.addressMode[axis]);
  settings.has_normalized_coordinates = (given.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0 ? 1 : 0;
  settings.reads_integers = (given.flags & CU_TRSF_READ_AS_INTEGER) != 0 ? 1 : 0;
  settings.mip_filter = static_cast<std::uint8_t>(given.mipmapFilterMode);
  std::copy_n(&given.borderColor[0], 4, settings.border.begin());
  settings.mip_bias = given.mipmapLevelBias;
  settings.min_level = given.minMipmapLevelClamp;
  settings.max_level = given.maxMipmapLevelClamp;
  const bool changes_mipmaps =
      given.maxAnisotropy > 1 || (given.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0;
  if (has_view || (given.flags & CU_TRSF_SRGB) != 0 ||
      (changes_mipmaps && settings.kind >= TextureKind::mipmapped_2d))
    array->description.caveat = Caveat::texture_is_not_modelled;
  return array;
}

}  // namespace voxscope::live
