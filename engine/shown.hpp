// What the engine has made of the scene, for views and panels to read. It holds values and things
// that never change, so any part of it may be copied to another thread.
#pragma once

#include "engine/loading/timeline.hpp"
#include "engine/resident.hpp"
#include "sampling/launch/coverage.hpp"
#include "scene/ray_setup.hpp"

namespace voxscope {

struct ShownLayer : LayerValues {
  LayerDataPtr data;
  std::string name;
  Grid grid;
  Grid file_grid;  ///< The same without repeated slices.
  Timeline timeline;
  Instant instant;         ///< That it shows, on its timeline,
  std::int64_t frame = 0;  ///< and in its volume.
  Textures textures;
  std::string why_on_cpu;
  std::shared_ptr<const BrickRanges>
      bricks;  ///< Null until the 3D view has needed them for a while.
  /// From the layer below, over all of that one's voxels, if the two are being compared.
  std::optional<Difference> difference;
  Textures unwritten;              ///< Of the states in `data->unwritten`.
  std::optional<Summary> summary;  ///< Of all floats in the present frame, once that is known.
  /// The labels in the present frame, in order. Null until that is known, and while it is in
  /// chunks.
  std::shared_ptr<const std::vector<Label>> present_labels;
  std::optional<double> filled_fraction;  ///< While it is in chunks, and being read whole.

  /// Then it has no textures, and each view samples a region of it: see ViewRegions.
  [[nodiscard]] bool is_in_chunks() const { return view.storage->is_in_chunks(); }
  [[nodiscard]] const Volume& volume() const { return data->volume; }
  /// The view, but with labels that a texel cannot hold.
  [[nodiscard]] const VoxelView& exact_view() const {
    return is_labels ? data->labels->numbers[data->labels->index_of(frame)] : view;
  }
  /// If it is labels: as in Segmentation.
  [[nodiscard]] std::vector<Label> labels_at(const Int3& voxel) const {
    return data->labels->labels_at(frame, voxel);
  }
  /// Takes the data of a timeline, and shows this frame of it.
  void go_to(const Timeline& own, std::int64_t wanted);
  /// Whether it is hidden or not.
  [[nodiscard]] std::uint32_t colour_of(Label label, const LabelSettings& settings) const;
  /// Those that are present, or else those that have names.
  [[nodiscard]] std::shared_ptr<const std::vector<Label>> known_labels() const;
};

/// So that the values in the contrast's window keep their digits, however large or small they are.
int texel_exponent_of(const Layer& layer, const ShownLayer& shown);

/// Something that the user should know about how a layer was read or placed.
struct Notice : Diagnostic {
  std::optional<std::size_t> layer;
};

struct LaunchOutcome {
  CopyVolumes volumes;
  std::optional<Launch> really_run;  ///< Empty if the launch is refused.
  std::optional<KernelTiming> timing;
};

/// What the 3D launch wrote, as two layers derived from the chosen one.
struct ShownLaunch {
  std::shared_ptr<const LaunchOutcome> outcome;
  bool is_current;
  ShownLayer buffer;
  ShownLayer coverage;
};

/// From the reference layer to the buffer of a launch, which spans this layer whatever its extent.
Mapping to_buffer(const ShownLayer& layer, const Int3& extent);

struct BlockTiming {
  Int3 block;
  KernelTiming timing;
};

struct Shown {
  std::vector<ShownLayer> layers;  ///< One for each of the scene's. None before the first load.
  Timeline timeline;               ///< That the scene's frame counts in.
  std::vector<Notice> notices;
  std::string why_lost;  ///< If a layer's values are gone, so that nothing can be shown.

  struct Loading {
    std::string path;
    double fraction;
  };
  std::optional<Loading> loading;  ///< Only one that is long enough to be worth a progress bar.

  std::optional<ShownLaunch> launch;
  std::vector<BlockTiming> block_timings;  ///< The fastest comes first.
  std::optional<double> block_search_fraction;

  DeviceLimits limits;
  std::shared_ptr<Backend> gpu;  ///< Null unless it can be used.
  std::string cpu_device;
  std::optional<std::int64_t> gpu_pitch;  ///< What cudaMalloc3D gives the chosen layer's rows.

  [[nodiscard]] const ShownLayer& chosen(const Scene& scene) const { return layers[scene.chosen]; }
  [[nodiscard]] const ShownLayer& reference(const Scene& scene) const {
    return layers[scene.reference];
  }
  [[nodiscard]] Space space(const Scene& scene) const;
  [[nodiscard]] std::int64_t frames() const { return timeline.frames(); }
  /// Of the scene's frame, with a time that any layer knows.
  [[nodiscard]] Instant instant(const Scene& scene) const;
  /// For a frame of the layer's volume.
  [[nodiscard]] TextureData texture_of(const Scene& scene, std::size_t layer,
                                       std::int64_t frame) const;
  /// Whether a layer is an array that a program has sent.
  [[nodiscard]] bool is_live() const;
};

}  // namespace voxscope
