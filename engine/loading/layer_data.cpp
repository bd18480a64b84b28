#include "engine/loading/layer_data.hpp"

#include <glm/common.hpp>

#include <algorithm>

#include "sampling/texture_source.hpp"
#include "volume/analysis/mipmaps.hpp"
#include "volume/chunks/samples.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/labels/tables.hpp"

namespace voxscope {
namespace {

void read_labels(LayerData& data, Progress& progress) {
  try {
    const Volume joined = with_masks_joined(data.volume, data.recipe.are_masks, progress);
    const std::int64_t component = std::min(data.component, joined.layout.components - 1);
    data.labels = segmentation_of(joined, component, progress);
    data.volume = joined;
    data.component = component;
  } catch (const InputError& error) {
    data.notices.warn(Code::labels_failed, "It is shown as values, and not as labels: {}.",
                      error.what());
    return;
  }
  Segments& segments = data.labels->segments;
  const std::string& table = data.recipe.label_table;
  try {
    if (!table.empty()) segments.table = parse_label_table(MappedFile(table).text());
  } catch (const InputError& error) {
    data.notices.warn(Code::labels_failed, "Its labels have no names. {}: {}.", table,
                      error.what());
  }
}

/// If the user has made frames of the uneven axis, there is nothing to repeat.
Volume arranged(const Volume& stored, const Source& source, Progress& progress) {
  if (!stored.uneven_original || source.axes.empty()) return arrange(stored, source, progress);
  Volume original = arrange(*stored.uneven_original, source, progress);
  return are_even(original.geometry.steps) ? read_whole(std::move(original), progress)
                                           : arrange(stored, source, progress);
}

/// Null if these values are the first of their run.
LayerDataPtr earlier_values(const Recipe& recipe, std::span<const LayerDataPtr> known) {
  const Volume& stored = *recipe.stored;
  const auto found = std::ranges::find_if(known, [&](const LayerDataPtr& other) {
    return other->statistics && other->recipe.source == recipe.source &&
           other->recipe.component == recipe.component &&
           other->recipe.stored->program_run == stored.program_run &&
           other->recipe.reinterpretation == recipe.reinterpretation;
  });
  // A replay has a contrast of its own.
  const bool is_in_time = !recipe.source.feed || stored.program_run > 0;
  return found == known.end() || !is_in_time ? nullptr : *found;
}

unsigned mipmap_axes_of(TextureKind kind) {
  return is_mipmapped(kind) ? coordinate_count(kind) : 0;
}

void add_mipmaps(LayerData& data, std::span<const LayerDataPtr> known, Progress& progress) try {
  const auto key = [](const Recipe& it) {
    return std::tie(it.stored, it.source, it.reinterpretation, it.mipmap_axes, it.mip_files);
  };
  const Recipe& recipe = data.recipe;
  const auto same = std::ranges::find_if(known, [&](const LayerDataPtr& other) {
    return key(other->recipe) == key(recipe) && other->notices.find(Code::mipmaps) == nullptr;
  });
  if (same != known.end()) {
    data.mipmaps = (*same)->mipmaps;
  } else if (data.volume.coarser_levels && recipe.mip_files.empty() && !recipe.reinterpretation &&
             recipe.source.axes.empty() &&
             recipe.mipmap_axes == (data.volume.layout.dims[2] > 1 ? 3 : 2)) {
    for (const Layout& level : *data.volume.coarser_levels)
      data.mipmaps.push_back({.storage = data.volume.storage, .layout = level});
  } else if (recipe.mip_files.empty()) {
    data.mipmaps = build_mipmaps(data.volume, recipe.mipmap_axes, progress);
  } else {
    data.mipmaps = read_mipmaps(data.volume, recipe.mipmap_axes, recipe.mip_files, progress);
  }
} catch (const InputError& error) {
  data.notices.warn(Code::mipmaps, "Its texture has only level 0: {}.", error.what());
}

}  // namespace

Recipe::Recipe(std::shared_ptr<const Volume> volume, const Layer& layer)
    : stored(std::move(volume)),
      source(layer.source),
      reinterpretation(layer.reinterpretation),
      component(layer.component),
      is_labels(layer.is_labels),
      are_masks(is_labels && layer.labels.are_masks),
      label_table(is_labels ? layer.labels.table : ""),
      mipmap_axes(is_labels ? 0 : mipmap_axes_of(layer.sampler.kind)),
      mip_files(mipmap_axes > 0 ? layer.mip_files : std::vector<std::string>()) {}

VoxelView LayerData::view(std::int64_t frame) const {
  frame = std::min(frame, volume.layout.frames - 1);
  return labels ? labels->texels[labels->index_of(frame)] : volume.view(frame, component);
}

std::vector<VoxelView> LayerData::vector_views(std::int64_t frame) const {
  const Volume& whole = parts ? *parts : volume;
  const Layout& layout = whole.layout;
  std::vector<VoxelView> views;
  if (labels || whole.is_complex || layout.components == 1 || layout.components > 3) return views;
  for (std::int64_t i = 0; i < layout.components; ++i)
    views.push_back(whole.view(std::min(frame, layout.frames - 1), i));
  return views;
}

VoxelView LayerData::file_view(std::int64_t frame) const {
  frame = std::min(frame, volume.layout.frames - 1);
  if (labels && !uneven) return labels->numbers[labels->index_of(frame)];
  return file_volume().view(frame, component);
}

Int3 LayerData::file_voxel(const Int3& voxel) const {
  if (!uneven) return voxel;
  const dvec3 position = uneven->file_position(to_vec(voxel) + 0.5);
  return voxel_of(contains(volume.layout.dims, voxel)
                      ? clamp(position, dvec3(0), to_vec(uneven->in_file.dims) - 0.5)
                      : position);
}

Scan LayerData::as_scan() const { return {file_volume().layout, file_volume().geometry}; }

VoxelView LayerData::specimen(std::int64_t of_component) const {
  return middle ? middle->view(0, of_component % most_sampled_components)
                : volume.view(0, of_component);
}

TextureData LayerData::texture(const Sampler& sampler, std::int64_t frame,
                               const Int3& voxel) const {
  if (is_labels() || volume.storage->is_in_chunks()) return view(frame);
  // Just after a change of kind, the levels are still those of the old one.
  const bool has_levels = recipe.mipmap_axes == mipmap_axes_of(sampler.kind);
  return texture_data(sampler,
                      {.volume = &volume,
                       .mipmaps = std::span(mipmaps).first(has_levels ? mipmaps.size() : 0),
                       .frame = std::min(frame, volume.layout.frames - 1),
                       .component = component,
                       .voxel = voxel});
}

std::vector<VoxelView> LayerData::pooled_frames() const {
  if (unwritten) return {unwritten->written_values};
  const std::int64_t last = volume.layout.frames - 1;
  const std::int64_t steps = std::min<std::int64_t>(last, 7);
  std::vector<VoxelView> views{view(0)};
  for (std::int64_t step = 1; step <= steps; ++step) views.push_back(view(step * last / steps));
  return views;
}

std::vector<Path> LayerData::files() const {
  std::vector<Path> all = loaded.files;
  if (recipe.source.is_local_file()) all.emplace_back(recipe.source.path);
  if (!recipe.label_table.empty()) all.emplace_back(recipe.label_table);
  all.insert(all.end(), recipe.mip_files.begin(), recipe.mip_files.end());
  return all;
}

std::string channel_name(const Volume& volume, std::int64_t component) {
  const auto index = static_cast<std::size_t>(component);
  if (volume.derived_from > 0) return volume.name;
  // Or it would have the name of its image's channel.
  if (volume.meaning == Meaning::labels)
    return fmt::format("{}, channel {}", volume.name, component);
  if (std::ssize(volume.channels) == volume.layout.components &&
      !volume.channels[index].name.empty())
    return volume.channels[index].name;
  return fmt::format("channel {}", component);
}

LayerDataPtr data_read_from(const Source& source, std::span<const LayerDataPtr> known) {
  const auto found = std::ranges::find_if(
      known, [&](const LayerDataPtr& data) { return data->recipe.source.reads_same_as(source); });
  return found == known.end() ? nullptr : *found;
}

LayerDataPtr prepare(const Recipe& recipe, std::span<const LayerDataPtr> known,
                     bool wants_statistics, Progress& progress) {
  if (const auto same = std::ranges::find(known, recipe, &LayerData::recipe); same != known.end())
    return *same;
  const auto alike = std::ranges::find_if(known, [&](const LayerDataPtr& other) {
    return other->recipe.stored == recipe.stored && other->recipe.source == recipe.source;
  });
  const auto data = std::make_shared<LayerData>(LayerData{.recipe = recipe});
  data->loaded =
      alike != known.end() ? (*alike)->loaded : arranged(*recipe.stored, recipe.source, progress);
  if (Source plain = recipe.source;
      data->loaded.derived_from > 0 && !data->loaded.is_complex && !recipe.reinterpretation) {
    plain.derived = Derived::none;
    data->parts = read_whole(arranged(*recipe.stored, plain, progress), progress);
  }
  bool is_in_parts = data->loaded.storage->is_in_chunks();
  try {
    if (is_in_parts && recipe.reinterpretation) refuse("it is not all in memory");
    data->volume = recipe.reinterpretation ? reinterpret(data->loaded, *recipe.reinterpretation)
                                           : data->loaded;
  } catch (const InputError& error) {
    data->volume = alike != known.end() ? (*alike)->volume : data->loaded;
    data->layout_problem = an_error(Code::layout, "{}", error.what());
  }
  data->component =
      std::clamp<std::int64_t>(recipe.component, 0, data->volume.layout.components - 1);
  data->notices = data->loaded.notices;
  if (const auto& original = data->volume.uneven_original) {
    const Volume in_file = arrange(*original, recipe.source, progress);
    data->uneven = {in_file, grid_of(in_file), grid_of(data->volume)};
  }
  if (recipe.is_labels) read_labels(*data, progress);
  is_in_parts = data->volume.storage->is_in_chunks();
  if (recipe.mipmap_axes > 0 && !is_in_parts) add_mipmaps(*data, known, progress);
  if ((data->volume.marked || data->volume.write_counts) && data->volume.layout.frames == 1 &&
      !data->is_labels())
    data->unwritten = find_unwritten_voxels(data->volume, data->view(0), progress);
  if (!wants_statistics) return data;
  if (is_in_parts) {
    data->middle = middle_of(data->volume,
                             data->component - data->component % most_sampled_components, progress);
  }
  Statistics statistics = is_in_parts
                              ? Statistics::of_parts(std::array{data->specimen(data->component)})
                              : Statistics::quick(data->pooled_frames());
  const LayerDataPtr earlier = earlier_values(recipe, known);
  if (earlier && !is_in_parts && !earlier->middle) {
    earlier->recipe.stored == recipe.stored ? statistics.keep_contrast_of(*earlier->statistics)
                                            : statistics.follow(*earlier->statistics);
  }
  if (recipe.stored->step || (earlier && earlier->recipe.stored != recipe.stored))
    statistics.look_past_explosion();
  data->statistics = std::make_shared<Statistics>(std::move(statistics));
  return data;
}

}  // namespace voxscope
