// A model of CUDA's texture fetches that equals NVIDIA's texture unit to the bit. It needs only
// C++20.
#pragma once

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "voxscope/texture_unit/trace.hpp"

namespace voxscope::texture_unit {

/// A texture object over the caller's texels, which must outlive it. Channels are fastest, then x.
/// The constructors throw std::invalid_argument, with CUDA's name for the error, where CUDA would
/// refuse.
class Texture {
 public:
  /// For tex3D, with one channel.
  template <class T>
  Texture(const T* texels, TexelType type, const Extent& extent, const Descriptor& descriptor)
      : resource_{Kind::array_3d, type, extent}, levels_{texels}, descriptor_(descriptor) {
    if (static_cast<int>(8 * sizeof(T)) != bit_count(type)) {
      throw std::invalid_argument("the size of the texels is not that of their type");
    }
    if (*std::ranges::min_element(extent) < 1) require(Status::invalid_value);
    require(validate(type, descriptor));
  }

  /// Of any kind, with a pointer for each of the resource's levels.
  Texture(const Resource& resource, std::vector<const void*> levels, const Descriptor& descriptor)
      : resource_(resource), levels_(std::move(levels)), descriptor_(descriptor) {
    require(validate(resource));
    require(validate(resource.type, descriptor));
    const int most = is_mipmapped(resource.kind) ? most_levels(resource.extent) : 1;
    if (std::ssize(levels_) != resource.levels || resource.levels < 1 || resource.levels > most)
      throw std::invalid_argument("the number of levels does not fit the resource");
  }

  [[nodiscard]] FetchTrace explain(const Arguments& arguments, int channel) const {
    if (channel < 0 || channel >= resource_.channels)
      throw std::invalid_argument("the texture has no such channel");
    return trace(resource_, of_channel(descriptor_, channel), arguments,
                 [&](int level, const Extent& at) {
                   static_assert(std::endian::native == std::endian::little);
                   const Extent extent = level_extent(resource_.extent, level);
                   const std::int64_t size = bit_count(resource_.type) / 8;
                   const std::int64_t index = (at[2] * extent[1] + at[1]) * extent[0] + at[0];
                   std::uint32_t texel = 0;
                   std::memcpy(&texel,
                               static_cast<const char*>(levels_[static_cast<std::size_t>(level)]) +
                                   (index * resource_.channels + channel) * size,
                               static_cast<std::size_t>(size));
                   return texel;
                 });
  }

  /// A value for each channel, and then zeros; or for tex2Dgather, the four of one component. T is
  /// float, or a 32-bit integer for integers read as elements.
  template <class T = float>
  [[nodiscard]] std::array<T, 4> fetch(const Arguments& arguments, int component = 0) const {
    const bool gives_floats =
        result_type(resource_.type, descriptor_.read_mode) == ResultType::float32;
    if (gives_floats != std::is_floating_point_v<T>) {
      throw std::invalid_argument("T is not the type that this texture returns");
    }
    if (resource_.kind == Kind::gather)
      return std::bit_cast<std::array<T, 4>>(explain(arguments, component).results);
    std::array<T, 4> values{};
    for (int channel = 0; channel < resource_.channels; ++channel) {
      values[static_cast<std::size_t>(channel)] =
          std::bit_cast<T>(explain(arguments, channel).results[0]);
    }
    return values;
  }

  [[nodiscard]] Trace explain(float x, float y, float z) const {
    const FetchTrace all = explain({x, y, z}, 0);
    Trace steps = all.levels[0].steps;
    steps.result = all.results[0];
    return steps;
  }

  template <class T = float>
  [[nodiscard]] T tex3d(float x, float y, float z) const {
    return fetch<T>({x, y, z})[0];
  }

 private:
  static void require(Status status) {
    if (status != Status::success) throw std::invalid_argument(cuda_error_name(status));
  }

  Resource resource_;
  std::vector<const void*> levels_;
  Descriptor descriptor_;
};

}  // namespace voxscope::texture_unit
