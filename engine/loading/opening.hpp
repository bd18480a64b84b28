// Reading the files of some layers. These run on a worker's thread.
#pragma once

#include "engine/loading/first_look.hpp"
#include "scene/scene.hpp"

namespace voxscope {

/// Something to open, and where its layers go.
struct Opening {
  enum class Place : std::uint8_t {
    instead_of_all,  ///< It becomes the scene.
    on_top,
    above_layer,       ///< Just above the layer `beside`.
    instead_of_volume  ///< Of the layer `beside`, and of its other channels.
  };

  Scene scene;  ///< Unless it becomes the scene, only its layers count.
  Place place = Place::instead_of_all;
  int beside = 0;  ///< A layer's id, or 0 for the one that is chosen by then.
  Defaults defaults;
  bool is_chosen = true;       ///< Whether the panels then act on it.
  bool keeps_view = false;     ///< Even if it takes the place of the reference layer. Its positions
                               ///< are then as shown, and not as in a scene's file.
  bool needs_consent = false;  ///< It is from a file, which may not choose servers for the user.
  bool is_companion = false;   ///< It is labels that came with another opening.
  std::vector<LayerDataPtr> known;  ///< Their files are not read again.
};

/// With a dataset, it is one of the capture's buffers or textures.
bool is_capture(const Source& source);

/// Whether or not it reads them at present.
std::vector<Path> files_named_by(const Layer& layer);

/// One more layer, with default settings.
Opening layer_opening(const Source& source);

struct LoadedLayer {
  Layer layer;
  LayerDataPtr data;
};

struct Loaded {
  std::vector<LoadedLayer> layers;           ///< Without data if one could not be read,
  std::vector<std::exception_ptr> failures;  ///< and why.
};

/// What a load needs to know of the engine.
struct LoadSettings {
  bool is_watched = false;
  bool wants_statistics = true;
  bool shows_to_scale = true;  ///< Whether uneven slices are repeated.
  FindScan scan;               ///< May be null.
  std::vector<Layer> below;
  std::vector<LayerDataPtr> known;  ///< Their files are not read again.
  std::function<std::shared_ptr<const Storage>(std::shared_ptr<const Storage>)> adopt;
};

std::shared_ptr<const Volume> read_source(const Source& source, const LoadSettings& settings,
                                          Progress& progress);

/// Throws if the scene's reference layer cannot be read.
Loaded load(const Opening& opening, LoadSettings settings, Progress& progress);

}  // namespace voxscope
