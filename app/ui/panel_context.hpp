#pragma once

#include "sampling/explain/explain.hpp"
#include "session/session.hpp"

namespace voxscope {

/// The pointer, over a slice.
struct Pointer {
  Viewport viewport;
  int column;
  int row;

  /// Exactly where that pixel samples a layer.
  [[nodiscard]] Float3 position_in(const Mapping& from_reference) const {
    return viewport.plane(from_reference).at(column, row);
  }
};

struct ProbeReading {
  Sampling sampling;
  Explanation explanation;
  VoxelView view;
  TextureData texture;
  std::optional<Results> hardware;  ///< The GPU's own.

  /// The voxels along each axis that one texel of a level stands for.
  [[nodiscard]] dvec3 texel_size(const Explanation::Level& level) const {
    return to_vec(explanation.resource.extent) / to_vec(level.extent);
  }
  /// The low corner of that texel, in the volume.
  [[nodiscard]] dvec3 place_of(const Int3& texel, const Explanation::Level& level) const {
    return to_vec(texture.voxel_of(texel)) * texel_size(level);
  }
};

/// What the views found when they were last drawn.
struct Readings {
  std::optional<Pointer> pointer;
  std::optional<ProbeReading> probe;
  std::string why_no_probe;     ///< If its chunks are not there.
  std::optional<SliceJob> job;  ///< Of the chosen layer, in the view that has the keys.
  std::optional<double> slice_milliseconds;
  std::optional<double> render_milliseconds;
  std::optional<Difference> difference;  ///< Between two layers in that view, in real units.
  bool is_on_gpu = false;
  std::string backend;  ///< What drew the picture, and how it reached OpenGL or why it is the CPU.

  [[nodiscard]] bool has_views() const { return probe || !why_no_probe.empty(); }
};

/// What a panel gets: things to edit, things to read, and a queue for the rest.
struct PanelContext {
  Scene& scene;
  UiState& state;
  CaptureBrowser* capture;  ///< Null in any other mode.
  LiveReplay* replay;       ///< Null unless a kernel of the user's may be run.
  const Session& session;
  const Shown& shown;
  const Readings& readings;
  std::vector<Command>& commands;

  [[nodiscard]] bool has_volume() const { return session.has_volume(); }
  [[nodiscard]] const ShownLayer& chosen() const { return shown.chosen(scene); }
  [[nodiscard]] Space space() const { return shown.space(scene); }
  /// In a layer: under the pointer if that is over a slice, else at the crosshair.
  [[nodiscard]] dvec3 pointed_position(const ShownLayer& layer) const {
    return readings.pointer ? to_vec(readings.pointer->position_in(layer.from_reference))
                            : layer.from_reference(space().crosshair());
  }
  /// The one that the keys change: the user's kernel's, or else the chosen layer's.
  [[nodiscard]] Sampler& sampler() const {
    return replay != nullptr && replay->sampler() != nullptr ? *replay->sampler()
                                                             : scene.layer().sampler;
  }
  void set_address(Address mode) const;
  void ask(Command command) const;
};

}  // namespace voxscope
