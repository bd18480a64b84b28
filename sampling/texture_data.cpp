#include "sampling/texture_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "sampling/explain/advice.hpp"
#include "sampling/texture_source.hpp"

namespace voxscope {
namespace {

bool takes_axis(TextureKind kind, const Int3& dims, std::size_t axis) {
  if (kind == TextureKind::linear || axis < coordinate_count(kind)) return true;
  return is_layered(kind) && axis == (has_rows_as_layers(kind, to_float3(dims)) ? 1 : 2);
}

}  // namespace

Resource TextureData::resource() const {
  const Int3& dims = shown().dims();
  return {.kind = kind,
          .type = texel_type(shown()),
          .extent = kind == TextureKind::linear ? Int3{voxel_count(dims), 1, 1} : dims,
          .channels = channels,
          .levels = static_cast<int>(levels.size())};
}

std::uint32_t TextureData::texel(int level, int of_channel, const Int3& at) const {
  const std::vector<VoxelView>& views = levels[static_cast<std::size_t>(level)];
  if (of_channel >= std::ssize(views)) return 0;
  const VoxelView& view = views[static_cast<std::size_t>(of_channel)];
  return load_texel(view, kind == TextureKind::linear ? voxel_at(view.dims(), at[0]) : at);
}

long double TextureData::stored(int level, int of_channel, const Int3& at) const {
  const VoxelView& view =
      levels[static_cast<std::size_t>(level)][static_cast<std::size_t>(of_channel)];
  return view.stored(kind == TextureKind::linear ? voxel_at(view.dims(), at[0]) : at);
}

Int3 TextureData::voxel_of(const Int3& at) const {
  if (kind == TextureKind::linear) return voxel_at(shown().dims(), at[0]);
  if (has_rows_as_layers) return {at[0], at[2], 0};
  return {at[0], origin[1] + at[1], origin[2] + at[2]};
}

bool takes_all(TextureKind kind, const Int3& dims) {
  return (dims[1] == 1 || takes_axis(kind, dims, 1)) && (dims[2] == 1 || takes_axis(kind, dims, 2));
}

std::string part_taken(const TextureData& data, const Int3& dims) {
  std::vector<std::string> fixed;
  for (std::size_t axis = 1; axis < 3; ++axis) {
    if (dims[axis] > 1 && !takes_axis(data.kind, dims, axis))
      fixed.push_back(fmt::format("{} = {}", axis_letters[axis], data.origin[axis]));
  }
  if (fixed.empty()) return "";
  const bool is_row = data.kind == TextureKind::array_1d;
  return fmt::format("{} {}", is_row ? "row" : "slice", fmt::join(fixed, ", "));
}

std::optional<Diagnostic> padding_notice(const TextureData& data) {
  const std::size_t filled = data.levels[0].size();
  if (std::cmp_equal(filled, data.channels)) return std::nullopt;
  return a_note(Code::texture, "The volume fills {} of the {} channels. The rest are 0.", filled,
                data.channels);
}

TextureData texture_data(const Sampler& sampler, const TextureSource& source) {
  const Layout& whole = source.volume->layout;
  TextureData data;
  data.kind = sampler.kind;
  data.channels = sampler.channels;
  data.channel = static_cast<int>(source.component % sampler.channels);
  data.has_rows_as_layers = has_rows_as_layers(sampler.kind, to_float3(whole.dims));
  if (sampler.kind == TextureKind::pitch_2d &&
      !review_pitch(sampler, texel_type(whole.dtype), whole.dims[0]))
    data.pitch = sampler.pitch;

  const auto add_level = [&](const Volume& volume) {
    std::vector<VoxelView>& views = data.levels.emplace_back();
    const std::int64_t first = source.component - data.channel;
    for (std::int64_t i = first; i < std::min(first + data.channels, whole.components); ++i) {
      Layout& layout = views.emplace_back(volume.view(source.frame, i)).layout;
      for (std::size_t axis = 1; axis < 3; ++axis) {
        if (takes_axis(sampler.kind, whole.dims, axis)) continue;
        data.origin[axis] = std::clamp<std::int64_t>(source.voxel[axis], 0, whole.dims[axis] - 1);
        layout.offset += data.origin[axis] * layout.stride[axis];
        layout.dims[axis] = 1;
      }
      if (!data.has_rows_as_layers) continue;
      std::swap(layout.dims[1], layout.dims[2]);
      layout.stride[2] = layout.stride[1];
    }
  };
  add_level(*source.volume);
  if (is_mipmapped(sampler.kind)) std::ranges::for_each(source.mipmaps, add_level);
  return data;
}

std::optional<std::string> resource_problem(const Resource& resource) {
  const texture_unit::Status status = validate(resource);
  if (status == texture_unit::Status::invalid_channel_descriptor) {
    return fmt::format("a texture has 1, 2 or 4 channels, never {} ({})", resource.channels,
                       cuda_error_name(status));
  }
  const Int3 most = largest_extent(resource);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (resource.extent[axis] <= most[axis]) continue;
    const std::string length =
        is_layered(resource.kind) && axis == 2
            ? fmt::format("there are {} layers", resource.extent[axis])
            : fmt::format("{} is {} long", axis_letters[axis], resource.extent[axis]);
    return fmt::format("{}, and the limit for {} is {}, however much memory is free ({})", length,
                       resource_name(resource.kind), most[axis], cuda_error_name(status));
  }
  return std::nullopt;
}

}  // namespace voxscope
