#include "engine/loading/placing.hpp"

#include <algorithm>

#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

using Place = Opening::Place;

/// What was about the old shape of the reference layer.
void forget_positions(Scene& scene) {
  scene.frame = 0;
  scene.view.crosshair.reset();
  forget_shapes(scene);
  scene.view.zoom = ViewSettings{}.zoom;
  scene.view.pan = {};
}

}  // namespace

Scene scene_of(const Opening& opening, const std::vector<LoadedLayer>& layers) {
  Scene scene = opening.scene;
  scene.layers.clear();
  for (const LoadedLayer& it : layers) scene.layers.push_back(it.layer);
  for (std::size_t i = layers.size(); i-- > 0;) {
    if (!layers[i].data) remove_layer(scene, i);
  }
  const Volume& first = layers[opening.scene.reference].data->volume;
  // A single image is best seen as it is, not cut by a plane of the world.
  const Geometry::Kind kind = first.geometry.kind;
  const bool is_turned = kind == Geometry::Kind::anatomical ||
                         (kind == Geometry::Kind::placed && !first.geometry.is_upright());
  if (opening.defaults.look && is_turned && first.layout.dims[2] == 1)
    scene.view.orientation = Orientation::storage;
  if (const auto& uneven = layers[opening.scene.reference].data->uneven;
      uneven && !opening.keeps_view())
    return with_positions_moved(scene, uneven->in_file, uneven->shown);
  return scene;
}

void insert_layers(Scene& target, const Opening& opening, const std::vector<LoadedLayer>& layers) {
  Scene scene = target;
  const std::optional<std::size_t> beside =
      opening.beside == 0 ? scene.chosen : index_of(scene, opening.beside);
  const std::size_t first =
      opening.place != Place::on_top && beside ? *beside + 1 : scene.layers.size();
  const int chosen = scene.layer().id;
  std::size_t index = first;
  for (const LoadedLayer& loaded : layers) insert_layer(scene, index++, loaded.layer);
  // The user goes on working with A.
  scene.chosen = opening.reason == Opening::Reason::named && layers[0].layer.twin == Twin::none
                     ? first
                     : index_of(scene, chosen).value();
  if (opening.place == Place::instead_of_volume && beside) {
    const Source old = scene.layers[*beside].source;
    for (std::size_t i = scene.layers.size(); i-- > 0;) {
      const Layer& layer = scene.layers[i];
      const bool is_new = std::ranges::count(layers, layer.id,
                                             [](const LoadedLayer& it) { return it.layer.id; }) > 0;
      if (is_new || layer.source != old || layer.twin == Twin::other_sampler) continue;
      if (i == scene.reference) {
        scene.reference = index_of(scene, layers[0].layer.id).value();
        if (!opening.keeps_view()) forget_positions(scene);
      }
      const Twin twin = i + 1 < scene.layers.size() ? scene.layers[i + 1].twin : Twin::none;
      remove_layer(scene, i);
      if (i < scene.layers.size()) scene.layers[i].twin = twin;
    }
  }
  target = std::move(scene);
}

}  // namespace voxscope
