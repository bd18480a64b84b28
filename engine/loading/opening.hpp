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

  enum class Reason : std::uint8_t {
    named,  ///< The user has asked for it, and the panels will act on it.
    named_with_others,
    companion,     ///< It is labels that came with another opening.
    sent,          ///< By a program's show(),
    updated,       ///< or by its update().
    step,          ///< Undo, another case, or the way back from a lesson.
    capture_item,  ///< The user has chosen it among a capture's events.
  };

  /// Then its positions are as shown, and not as in a scene's file.
  [[nodiscard]] bool keeps_view() const {
    return reason == Reason::updated || reason == Reason::step;
  }

  Scene scene;  ///< Unless it becomes the scene, only its layers count.
  Place place = Place::instead_of_all;
  Reason reason = Reason::named;
  int beside = 0;  ///< A layer's id, or 0 for the one that is chosen by then.
  Defaults defaults;
  /// A scene from a file may not choose servers for the user.
  std::vector<std::string> urls_to_approve;
  std::vector<LayerDataPtr> known;  ///< Their files are not read again.
};

/// With a dataset, it is one of the capture's buffers or textures.
bool is_capture(const Source& source);

/// Whether or not it reads them at present.
std::vector<Path> files_named_by(const Layer& layer);

/// Of the servers that it reads from.
std::vector<std::string> urls_in(const Scene& scene);

/// One more layer, with default settings.
Opening layer_opening(const Source& source);

struct LoadedLayer {
  Layer layer;
  LayerDataPtr data;
};

struct Loaded {
  std::vector<LoadedLayer> layers;  ///< Without data if one could not be read,
  Diagnostics failures;             ///< and why.
};

/// What a load needs to know of the engine.
struct LoadSettings {
  bool is_watched = false;
  bool wants_statistics = true;
  bool shows_to_scale = true;  ///< Whether uneven slices are repeated.
  FindScan scan;               ///< May be null.
  std::vector<Layer> below;
  std::vector<LayerDataPtr> known;  ///< Their files are not read again.
  std::function<std::shared_ptr<const Storage>(std::shared_ptr<const Storage>)> adopt =
      std::identity();
};

std::shared_ptr<const Volume> read_source(const Source& source, const LoadSettings& settings,
                                          Progress& progress);

/// The same for one step of its series. Throws InputError, also if that is no longer kept.
std::shared_ptr<const Volume> read_step_of(const SeriesPtr& series, std::size_t index,
                                           const Source& source, const LoadSettings& settings,
                                           Progress& progress);

/// Throws if the scene's reference layer cannot be read.
Loaded load(const Opening& opening, LoadSettings settings, Progress& progress);

}  // namespace voxscope
