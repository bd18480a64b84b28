#include "engine/layer_data.hpp"

#include <algorithm>

#include "engine/scene/shading.hpp"

namespace voxscope {
namespace {

void read_labels(LayerData& data, Progress& progress) {
  try {
    data.label_frames = as_label_frames(data.volume, data.component, progress);
  } catch (const InputError& error) {
    data.notices.push_back(
        fmt::format("It is shown as values, and not as labels: {}.", error.what()));
  }
  const std::string& table = data.recipe.label_table;
  try {
    if (!table.empty()) data.label_table = parse_label_table(Storage::map_file(table)->text());
    data.label_colours = colours_in(data.label_table);
  } catch (const InputError& error) {
    data.notices.push_back(fmt::format("Its labels have no names. {}: {}.", table, error.what()));
  }
}

}  // namespace

Recipe::Recipe(std::shared_ptr<const Volume> volume, const Layer& layer)
    : stored(std::move(volume)),
      source(layer.source),
      reinterpretation(layer.reinterpretation),
      component(layer.component),
      is_labels(layer.is_labels),
      label_table(is_labels ? layer.labels.table : "") {}

VoxelView LayerData::view(std::int64_t frame) const {
  frame = std::min(frame, volume.layout.frames - 1);
  return is_labels() ? label_frames[static_cast<std::size_t>(frame)]
                     : volume.view(frame, component);
}

std::vector<VoxelView> LayerData::pooled_frames() const {
  const std::int64_t last = volume.layout.frames - 1;
  const std::int64_t steps = std::min<std::int64_t>(last, 7);
  std::vector<VoxelView> views{view(0)};
  for (std::int64_t step = 1; step <= steps; ++step) views.push_back(view(step * last / steps));
  return views;
}

std::vector<Path> LayerData::files() const {
  std::vector<Path> all = loaded.files;
  if (recipe.source.is_file()) all.emplace_back(recipe.source.path);
  if (!recipe.label_table.empty()) all.emplace_back(recipe.label_table);
  return all;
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
      alike != known.end() ? (*alike)->loaded : arrange(*recipe.stored, recipe.source, progress);
  try {
    data->volume = recipe.reinterpretation ? reinterpret(data->loaded, *recipe.reinterpretation)
                                           : data->loaded;
  } catch (const InputError& error) {
    data->volume = alike != known.end() ? (*alike)->volume : data->loaded;
    data->layout_problem = error.what();
  }
  data->component =
      std::clamp<std::int64_t>(recipe.component, 0, data->volume.layout.components - 1);
  data->notices = data->loaded.notices;
  if (recipe.is_labels) read_labels(*data, progress);
  if (wants_statistics)
    data->statistics = std::make_shared<Statistics>(Statistics::quick(data->pooled_frames()));
  return data;
}

}  // namespace voxscope
