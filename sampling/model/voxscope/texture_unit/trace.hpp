// One fetch of one channel, step by step, from texels that lie anywhere.
#pragma once

#include "voxscope/texture_unit/blending.hpp"

namespace voxscope::texture_unit {

/// Every step of one fetch from one level.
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

namespace detail {

/// Which texels are read, with weights that add up to `share`.
inline Trace locate(const Extent& extent, const std::array<int, 3>& bits,
                    const Descriptor& descriptor, const std::array<float, 3>& coordinate,
                    int share = 256) {
  Trace steps;
  for (unsigned axis = 0; axis < 3; ++axis) {
    steps.axes[axis] = trace_axis(coordinate[axis], extent[axis], bits[axis],
                                  descriptor.address[axis], descriptor);
  }
  const auto& [x, y, z] = steps.axes;
  steps.weights = corner_weights(x.fraction, y.fraction, z.fraction, share);
  const int far = far_share(z.fraction, share);
  steps.in_use = corners_in_use(x.fraction, y.fraction, far) & (far == share ? 0xF0U : 0xFFU);
  return steps;
}

template <class Load>
void load_corners(Trace& steps, TexelType type, const Descriptor& descriptor, const Load& load) {
  for (unsigned k = 0; k < 8; ++k) {
    if (!steps.uses(k)) continue;
    steps.texels[k] = steps.is_border(k) ? border_as_texel(type, descriptor) : load(steps.index(k));
  }
}

constexpr std::uint32_t filtered(const Trace& steps, TexelType type, const Descriptor& descriptor) {
  return descriptor.filter == Filter::point
             ? read_texel(type, descriptor.read_mode, steps.texels[0])
             : blend(type, steps.texels, steps.weights, steps.in_use);
}

}  // namespace detail

/// One tex3D: `load(index)` returns the bits of a texel. The descriptor must pass validate().
template <class Load>
Trace trace(TexelType type, const Extent& extent, const Descriptor& descriptor,
            const std::array<float, 3>& coordinate, const Load& load) {
  Trace steps = detail::locate(extent, coordinate_bits(extent), descriptor, coordinate);
  detail::load_corners(steps, type, descriptor, load);
  steps.result = detail::filtered(steps, type, descriptor);
  return steps;
}

/// A fetch of any kind.
struct FetchTrace {
  struct Level {
    int level = 0;
    Extent extent{};
    int share = 256;  ///< Of the result, in 256ths. Its weights add up to this.
    Trace steps;      ///< Without a result. The z of a layered texture is its layer.
  };

  int lod = 0;  ///< In 256ths, after the bias and the clamps.
  unsigned level_count = 1;
  std::array<Level, 2> levels{};
  std::array<std::uint32_t, 4> results{};  ///< One, or tex2Dgather's four.
};

/// The corners that tex2Dgather returns as x, y, z and w.
inline constexpr std::array<unsigned, 4> gathered_corners{2, 3, 1, 0};

/// The coordinates and descriptor of the tex3D that reads one level or layer as a kind does.
struct AsVolume {
  std::array<float, 3> coordinate;
  Descriptor descriptor;
};

constexpr AsVolume as_volume(const Resource& resource, Descriptor descriptor,
                             const Arguments& arguments) {
  const Kind kind = resource.kind;
  std::array coordinate{arguments.x, arguments.y, arguments.z};
  for (unsigned axis = 0; axis < 3; ++axis) {
    Address& mode = descriptor.address[axis];
    mode = effective_address(mode, descriptor.normalized);
    if (axis < coordinate_count(kind)) continue;
    // tex1D is tex2D at y = 0, on the edge of its only row.
    const bool is_on_edge = kind == Kind::array_1d && axis == 1;
    coordinate[axis] = is_on_edge ? 0 : 0.5F;
    if (!is_on_edge) mode = Address::clamp;
  }
  if (resource.levels > 1) descriptor.normalized = true;
  if (kind == Kind::gather) descriptor.filter = Filter::linear;
  return {coordinate, descriptor};
}

/// A layer that does not exist, a negative one too, is the last.
constexpr std::int64_t layer_read(std::int32_t layer, std::int64_t layers) {
  return layer < 0 || layer >= layers ? layers - 1 : layer;
}

namespace detail {

template <class Load>
FetchTrace fetch_by_index(const Resource& resource, ReadMode read_mode, std::int64_t index,
                          const Load& load) {
  FetchTrace fetch;
  fetch.levels[0].extent = resource.extent;
  Trace& steps = fetch.levels[0].steps;
  const bool exists = index >= 0 && index < resource.extent[0];
  const std::int64_t texel = exists ? index : border_texel;
  steps.axes[0] = {
      Address::border, static_cast<double>(index) + 0.5, {index, index}, {texel, texel}};
  steps.in_use = 1;
  steps.weights[0] = 256;
  steps.texels[0] = exists ? load(0, Extent{index, 0, 0}) : 0;
  fetch.results[0] = read_texel(resource.type, read_mode, steps.texels[0]);
  return fetch;
}

inline void choose_levels(FetchTrace& fetch, int levels, const Descriptor& descriptor, float lod) {
  fetch.lod = level_of_detail(lod, descriptor, levels);
  const bool blends = descriptor.mip_filter == Filter::linear;
  const int upper_share = blends ? fetch.lod % 256 : 0;
  fetch.level_count = upper_share == 0 ? 1 : 2;
  fetch.levels[0].level = (fetch.lod + (blends ? 0 : 128)) / 256;
  fetch.levels[0].share = 256 - upper_share;
  fetch.levels[1].level = fetch.levels[0].level + 1;
  fetch.levels[1].share = upper_share;
}

}  // namespace detail

/// `load(level, index)` returns the bits of a texel's channel, whose border must be
/// `descriptor.border`. Both the resource and the descriptor must pass validate().
template <class Load>
FetchTrace trace(const Resource& resource, const Descriptor& descriptor, const Arguments& arguments,
                 const Load& load) {
  const Kind kind = resource.kind;
  const TexelType type = resource.type;
  if (kind == Kind::linear)
    return detail::fetch_by_index(resource, descriptor.read_mode, arguments.index, load);
  FetchTrace fetch;
  if (is_mipmapped(kind)) detail::choose_levels(fetch, resource.levels, descriptor, arguments.lod);
  const AsVolume volume = as_volume(resource, descriptor, arguments);
  for (unsigned i = 0; i < fetch.level_count; ++i) {
    FetchTrace::Level& it = fetch.levels[i];
    it.extent = level_extent(resource.extent, it.level);
    const Extent filtered{it.extent[0], it.extent[1], is_layered(kind) ? 1 : it.extent[2]};
    it.steps = detail::locate(filtered, coordinate_bits(kind, filtered), volume.descriptor,
                              volume.coordinate, it.share);
    if (is_layered(kind)) {
      const std::int64_t layer = layer_read(arguments.index, it.extent[2]);
      it.steps.axes[2] = {Address::clamp,
                          arguments.index + 0.5,
                          {arguments.index, arguments.index},
                          {layer, layer}};
    }
    if (kind == Kind::gather) it.steps.in_use = 0x0F;
    detail::load_corners(it.steps, type, descriptor,
                         [&](const Extent& at) { return load(it.level, at); });
  }
  const Trace& lower = fetch.levels[0].steps;
  const Trace& upper = fetch.levels[1].steps;
  if (kind == Kind::gather) {
    // Each goes through the filter by itself.
    for (unsigned k = 0; k < 4; ++k) {
      fetch.results[k] =
          blend(type, descriptor.read_mode, {{lower.texels[gathered_corners[k]]}, {256}, 1}, {});
    }
  } else if (is_mipmapped(kind) && descriptor.mip_filter == Filter::linear) {
    fetch.results[0] =
        blend(type, descriptor.read_mode, {lower.texels, lower.weights, lower.in_use},
              {upper.texels, upper.weights, upper.in_use});
  } else {
    fetch.results[0] = detail::filtered(lower, type, descriptor);
  }
  return fetch;
}

}  // namespace voxscope::texture_unit
