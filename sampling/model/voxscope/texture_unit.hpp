// A model of tex3D that equals NVIDIA's texture unit to the bit. It needs only C++20.
#pragma once

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "voxscope/texture_unit/blending.hpp"

namespace voxscope::texture_unit {

/// Every step of one fetch.
struct Trace {
  std::array<AxisTrace, 3> axes{};
  unsigned in_use = 0;  ///< Bit k is set if corner k was read.
  Corners texels{};
  Weights weights{};
  std::uint32_t result = 0;  ///< The bits of the T that tex3D<T> returns.

  /// The texel at a corner; an index is border_texel where the border stands in.
  [[nodiscard]] constexpr Extent index(unsigned corner) const {
    return {axes[0].texel[corner & 1U], axes[1].texel[(corner >> 1) & 1U],
            axes[2].texel[corner >> 2]};
  }
  [[nodiscard]] constexpr bool uses(unsigned corner) const {
    return ((in_use >> corner) & 1U) != 0;
  }
  [[nodiscard]] constexpr bool is_border(unsigned corner) const {
    const Extent at = index(corner);
    return at[0] == border_texel || at[1] == border_texel || at[2] == border_texel;
  }
};

/// One fetch from texels that lie anywhere: `load(index)` returns the bits of one.
/// The descriptor must pass validate().
template <class Load>
Trace trace(TexelType type, const Extent& extent, const Descriptor& descriptor,
            const std::array<float, 3>& coordinate, const Load& load) {
  Trace steps;
  const std::array<int, 3> bits = coordinate_bits(extent);
  for (unsigned axis = 0; axis < 3; ++axis) {
    steps.axes[axis] = trace_axis(coordinate[axis], extent[axis], bits[axis],
                                  descriptor.address[axis], descriptor);
  }
  const auto& [x, y, z] = steps.axes;
  steps.in_use = corners_in_use(x.fraction, y.fraction, z.fraction);
  steps.weights = corner_weights(x.fraction, y.fraction, z.fraction);
  for (unsigned k = 0; k < 8; ++k) {
    if (!steps.uses(k)) continue;
    steps.texels[k] = steps.is_border(k) ? border_as_texel(type, descriptor) : load(steps.index(k));
  }
  steps.result = descriptor.filter == Filter::point
                     ? read_texel(type, descriptor.read_mode, steps.texels[0])
                     : blend(type, steps.texels, steps.weights, steps.in_use);
  return steps;
}

/// A texture object over the caller's texels, x fastest, which must outlive it.
class Texture {
 public:
  /// Throws std::invalid_argument, with CUDA's name for the error, where CUDA would refuse.
  template <class T>
  Texture(const T* texels, TexelType type, const Extent& extent, const Descriptor& descriptor)
      : texels_(reinterpret_cast<const unsigned char*>(texels)),
        type_(type),
        extent_(extent),
        descriptor_(descriptor) {
    if (static_cast<int>(8 * sizeof(T)) != bit_count(type)) {
      throw std::invalid_argument("the size of the texels is not that of their type");
    }
    if (*std::ranges::min_element(extent) < 1) throw std::invalid_argument("cudaErrorInvalidValue");
    const Status status = validate(type, descriptor);
    if (status != Status::success) throw std::invalid_argument(cuda_error_name(status));
  }

  [[nodiscard]] Trace explain(float x, float y, float z) const {
    return trace(type_, extent_, descriptor_, {x, y, z}, [this](const Extent& at) {
      static_assert(std::endian::native == std::endian::little);
      const std::int64_t size = bit_count(type_) / 8;
      const std::int64_t index = (at[2] * extent_[1] + at[1]) * extent_[0] + at[0];
      std::uint32_t texel = 0;
      std::memcpy(&texel, texels_ + index * size, static_cast<std::size_t>(size));
      return texel;
    });
  }

  /// T is float, or a 32-bit integer for integers read as elements.
  template <class T = float>
  [[nodiscard]] T tex3d(float x, float y, float z) const {
    const bool gives_floats = result_type(type_, descriptor_.read_mode) == ResultType::float32;
    if (gives_floats != std::is_floating_point_v<T>) {
      throw std::invalid_argument("T is not the type that this texture returns");
    }
    return std::bit_cast<T>(explain(x, y, z).result);
  }

 private:
  const unsigned char* texels_;
  TexelType type_;
  Extent extent_;
  Descriptor descriptor_;
};

}  // namespace voxscope::texture_unit
