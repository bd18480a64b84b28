#include "session/volume_options.hpp"

#include <tuple>

namespace voxscope {

void SamplerOptions::apply_to(Sampler& sampler) const {
  if (read_mode) sampler.read_mode = read_mode;
  sampler.address = address.value_or(sampler.address);
  sampler.filter = filter.value_or(sampler.filter);
  for (std::size_t i = 0; i < 4 && !border.empty(); ++i)
    sampler.border_of(static_cast<int>(i)) =
        i < border.size() ? border[i] : (border.size() == 1 ? border[0] : 0);
  sampler.kind = kind.value_or(sampler.kind);
  sampler.channels = channels.value_or(sampler.channels);
  if (const auto problem = resource_problem({.channels = sampler.channels}))
    refuse("--channels: {}", *problem);
  sampler.mip.filter = mip_filter.value_or(sampler.mip.filter);
  sampler.mip.lod = lod.value_or(sampler.mip.lod);
  sampler.mip.bias = lod_bias.value_or(sampler.mip.bias);
  if (lod_clamp)
    std::tie(sampler.mip.min_level, sampler.mip.max_level) = std::tuple_cat(*lod_clamp);
  if (pitch) sampler.pitch = pitch;
  sampler.interpolation = interpolation.value_or(sampler.interpolation);
  // Flags describe a whole descriptor, so an address mode without --normalized means without.
  sampler.normalized = normalized || (sampler.normalized && !address);
}

void VolumeOptions::apply_to(Scene& scene) const {
  Layer& layer = scene.layer();
  if (sampler.address) scene.set_address(*sampler.address);
  sampler.apply_to(layer.sampler);
  if (!mip_files.empty()) layer.mip_files = mip_files;
  if (grid) scene.slice_launch.grid = grid;
  layer.component = component.value_or(layer.component);
  layer.source.axes = axes.value_or(layer.source.axes);
  layer.source.level = level.value_or(layer.source.level);
  layer.source.derived = derived.value_or(layer.source.derived);
  scene.slice_launch.block = block.value_or(scene.slice_launch.block);
  scene.frame = frame.value_or(scene.frame);
  scene.view.arrangement = arrangement.value_or(scene.view.arrangement);
  for (const auto& change : changes) change(scene);
}

void VolumeOptions::apply_to(Defaults& defaults) const {
  const auto [kind, channels] = std::pair(sampler.kind, sampler.channels);
  if (sampler.filter || sampler.read_mode || kind || channels) defaults.sampler = false;
  if (component || kind || channels) defaults.channels = Defaults::Channels::one;
  if (kind || channels) defaults.last_axis = Defaults::LastAxis::channels;
  defaults.texture_channels = kind && !channels && (!component || kind == TextureKind::gather);
}

std::vector<Path> VolumeOptions::with_named_files(std::vector<Path> files) const {
  for (const Source& source : sources) files.emplace_back(source.path);
  return files;
}

}  // namespace voxscope
