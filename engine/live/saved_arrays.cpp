#include "engine/live/saved_arrays.hpp"

#include <map>

#include "volume/axes.hpp"
#include "volume/writers.hpp"

namespace voxscope {
namespace {

/// A program's name for an array may hold anything.
Path unused_path(const Path& scene, const Volume& array) {
  std::string name = array.name.substr(0, 40);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const std::string stem =
      fmt::format("{}-{}{}", scene.stem().string(), name,
                  array.step > 0 ? fmt::format("-step{:.0f}", *array.step) : "");
  for (int count = 1;; ++count) {
    const Path path =
        scene.parent_path() / (stem + (count > 1 ? fmt::format("-{}", count) : "") + ".npy");
    if (std::error_code absent; !exists(symlink_status(path, absent))) return path;
  }
}

/// With the user's roles, in the order of memory.
std::vector<Axis> axes_as_stored(const LayerData& data) {
  std::vector<Axis> axes = data.loaded.axes;
  std::ranges::stable_sort(axes, std::greater(), &Axis::stride);
  return axes;
}

void write_array(const Path& path, const Volume& stored, const std::vector<Axis>& axes) {
  const Layout& layout = stored.layout;
  std::vector<std::int64_t> shape;
  std::ranges::transform(axes, std::back_inserter(shape), &Axis::length);
  const std::int64_t size =
      span_bytes(packed_layout(layout.dims, layout.dtype, layout.frames, layout.components));
  const std::string content =
      encode_npy(stored.storage->bytes().subspan(static_cast<std::size_t>(layout.offset),
                                                 static_cast<std::size_t>(size)),
                 layout.dtype, shape, layout.byte_order, stored.is_complex);
  stored.storage->check_intact();
  write_file(path, content);
}

}  // namespace

std::vector<Path> save_arrays_beside(const Path& path, Scene& scene, const Shown& shown) {
  std::vector<Path> written;
  std::map<const Volume*, Path> paths;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    if (!layer.source.feed) continue;
    const ShownLayer& values = shown.layers[i];
    const Volume& stored = *values.data->recipe.stored;
    if (stored.program_run == 0)
      refuse("a scene names files, and {} is a kernel's result, which is in none", values.name);
    const std::vector<Axis> axes = axes_as_stored(*values.data);
    if (!paths.contains(&stored))
      write_array(paths[&stored] = written.emplace_back(unused_path(path, stored)), stored, axes);
    layer.source = {
        .path = paths[&stored], .axes = roles_of(axes), .derived = layer.source.derived};
    layer.name = values.name;
    if (layer.held_frame) layer.held_frame = values.frame;
    if (stored.geometry.is_known() && !layer.placement.spacing)
      layer.placement.spacing = values.data->loaded.geometry.spacing();
  }
  if (shown.timeline.is_live()) scene.frame = shown.timeline.own_frame(scene.frame);
  return written;
}

}  // namespace voxscope
