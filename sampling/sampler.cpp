#include "sampling/sampler.hpp"

namespace voxscope {

Float3 coordinate_for(const Call& call, const Arguments& arguments) {
  if (call.kind == TextureKind::linear) {
    const auto whole = [](float length) { return static_cast<std::int64_t>(length); };
    return to_float3(voxel_at({whole(call.extent.x), whole(call.extent.y), 1}, arguments.index));
  }
  Float3 at{arguments.x, arguments.y, arguments.z};
  if (is_layered(call.kind))
    (has_rows_as_layers(call.kind, call.extent) ? at.y : at.z) =
        static_cast<float>(arguments.index);
  return at;
}

bool same_descriptor(Descriptor a, Descriptor b) {
  const auto take_bits = [](Descriptor& it) {
    const auto take = [](float& value) { return bits_of(std::exchange(value, 0)); };
    return std::array{take(it.border),           take(it.other_borders[0]),
                      take(it.other_borders[1]), take(it.other_borders[2]),
                      take(it.mip_bias),         take(it.min_level),
                      take(it.max_level)};
  };
  return take_bits(a) == take_bits(b) && a == b;
}

Float3 to_float3(const Int3& whole) {
  return {static_cast<float>(whole[0]), static_cast<float>(whole[1]), static_cast<float>(whole[2])};
}

Descriptor requested_descriptor(const Sampler& sampler, TexelType type) {
  Descriptor descriptor{
      .filter = sampler.filter, .address = sampler.address, .normalized = sampler.normalized};
  const Interpolation interpolation =
      can_interpolate(sampler.kind) ? sampler.interpolation : Interpolation::hardware;
  if (interpolation == Interpolation::cubic) descriptor.filter = Filter::linear;
  const bool needs_floats = descriptor.filter == Filter::linear && can_normalize(type);
  descriptor.read_mode =
      sampler.read_mode.value_or(needs_floats ? ReadMode::normalized_float : ReadMode::element);
  if (interpolation == Interpolation::exact) descriptor.filter = Filter::point;
  const bool takes_bits =
      sampler.border_as_integer && !is_float(type) && descriptor.read_mode == ReadMode::element;
  const auto border = [takes_bits](double value) {
    return takes_bits ? float_of(static_cast<std::uint32_t>(std::llround(value)))
                      : static_cast<float>(value);
  };
  descriptor.border = border(sampler.border);
  for (std::size_t i = 0; std::cmp_less(i + 1, sampler.channels); ++i)
    descriptor.other_borders.at(i) = border(sampler.other_borders.at(i));
  if (is_mipmapped(sampler.kind)) {
    descriptor.mip_filter = sampler.mip.filter;
    descriptor.mip_bias = finite_float(sampler.mip.bias);
    descriptor.min_level = finite_float(sampler.mip.min_level);
    descriptor.max_level = finite_float(sampler.mip.max_level);
  }
  return descriptor;
}

Sampler accepted(Sampler sampler, TexelType type) {
  const auto is_accepted = [&] {
    return validate(type, requested_descriptor(sampler, type)) == texture_unit::Status::success;
  };
  if (!is_accepted()) sampler.read_mode.reset();
  if (is_accepted()) return sampler;
  sampler.filter = Filter::point;
  if (sampler.interpolation == Interpolation::cubic)
    sampler.interpolation = Interpolation::hardware;
  return sampler;
}

Sampling resolve(const Sampler& sampler, const VoxelView& view) {
  const TexelType type = texel_type(view);
  const Sampler working = accepted(sampler, type);
  const TextureKind kind = working.kind;
  const Float3 extent = to_float3(view.dims());
  // `value` on the axes that are coordinates, and `otherwise` on the rest.
  const auto on_coordinates = [count = coordinate_count(kind)](Float3 value, float otherwise) {
    return Float3{count > 0 ? value.x : otherwise, count > 1 ? value.y : otherwise,
                  count > 2 ? value.z : otherwise};
  };
  const Float3 whole{1, 1, 1};
  const Float3 fraction = on_coordinates({1 / extent.x, 1 / extent.y, 1 / extent.z}, 1);
  const bool passes_fractions = working.units == CoordinateUnits::matching
                                    ? spans_one(working)
                                    : working.units == CoordinateUnits::normalized;
  return {.descriptor = requested_descriptor(working, type),
          .map = {.shift = working.half_texel_offset ? Float3{} : on_coordinates(whole * -0.5F, 0),
                  .scale = passes_fractions ? fraction : whole},
          .interpolation = can_interpolate(kind) ? working.interpolation : Interpolation::hardware,
          .extent = extent,
          .texel = spans_one(working) ? fraction : whole,
          .call = {.kind = kind,
                   .extent = extent,
                   .lod = is_mipmapped(kind) ? finite_float(working.mip.lod) : 0,
                   .gathered = kind == TextureKind::gather ? working.gathered : 0}};
}

Sampling resolve_single_fetch(Sampler sampler, const VoxelView& view) {
  sampler.interpolation = Interpolation::hardware;
  return resolve(sampler, view);
}

}  // namespace voxscope
