// The engine keeps everything in line with a scene, and knows nothing of windows. One thread owns
// it: the window's, or a command's. Only the calls that say so wait for anything.
#pragma once

#include "engine/launch_run.hpp"
#include "engine/loading/loader.hpp"
#include "engine/wanted_cache.hpp"

namespace voxscope {

struct EngineOptions {
  BackendChoice backend = BackendChoice::automatic;
  /// Without this it only loads: there are no statistics, and nothing else runs unless asked for.
  bool is_for_viewing = true;
  /// Whether uneven slices are repeated, as a picture needs them. Otherwise voxels are the file's.
  bool shows_to_scale = is_for_viewing;
  FindScan scan;                       ///< That its first layer is to be laid on, if any.
  std::function<void()> wake = [] {};  ///< Called on any thread when update() has news.
  StartGpu start_gpu = make_cuda_backend;
};

class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});

  /// Edit it freely, but for the files of its layers, which change through loader().
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  /// As of the last update().
  [[nodiscard]] const Shown& shown() const { return shown_; }
  [[nodiscard]] Loader& loader() { return loader_; }
  [[nodiscard]] const Loader& loader() const { return loader_; }
  /// For work that the engine does not wait for, such as pictures and files.
  [[nodiscard]] Scheduler& scheduler() { return others_work_; }
  [[nodiscard]] Backends& backends() { return backends_; }

  /// Takes up finished work, and starts what the scene calls for.
  void update();
  /// Whether shown() is still to change by itself.
  [[nodiscard]] bool is_busy() const;
  /// These wait: for the loads, or until nothing is left to do.
  void finish_loading();
  void settle();
  /// Waits until the chosen layer is on the GPU or will not be. Throws InputError if CUDA was
  /// demanded.
  Textures chosen_textures();

  /// Lets another layer set the views. The crosshair and the measures stay where they are in the
  /// world.
  void set_reference(std::size_t index);
  /// Not the last one.
  void remove(std::size_t index);
  void find_fastest_block();

  /// Keeps the next frames in time uploaded, for playing.
  void set_looking_ahead(bool wanted) { looks_ahead_ = wanted; }
  /// Whether a frame that it has looked ahead to is where it will be drawn.
  [[nodiscard]] bool is_ready(std::int64_t frame);

 private:
  /// A value that is being worked out.
  template <class T>
  struct Pending {
    Job<T> job;
    std::optional<T> value;

    const std::optional<T>& poll() {
      if (job.is_done()) value = job.take();
      return value;
    }
  };

  /// Better statistics for a volume that stays in chunks.
  struct Survey {
    Pending<Statistics> running;
    std::optional<Int3> voxel;  ///< The last that was asked about.
    std::shared_ptr<const Statistics> best;
  };

  Resident& resident_of(const TextureData& texture);
  /// Starts that, if the frame is in the volume that the layer has.
  bool is_uploading(std::size_t layer, std::int64_t frame);
  void put_on_devices(ShownLayer& layer, bool wants_bricks);
  void colour_labels(const LabelSettings& settings, ShownLayer& layer);
  void list_labels(ShownLayer& layer);
  void show_layers();
  void add_notice(const Notice& notice);
  void show_notices(const std::vector<Placed>& places);
  void measure_layers();
  void survey_layer(ShownLayer& layer);
  void summarize_frame(ShownLayer& layer, bool has_own_statistics);
  void run_launch();
  [[nodiscard]] CopyJob copy_job() const;

  // First, so that they are the last to go, and wait for work that nothing else refers to.
  Scheduler own_work_;
  Scheduler others_work_;
  bool is_for_viewing_;
  Backends backends_;
  Scene scene_;
  Loader loader_;
  Shown shown_;
  bool looks_ahead_ = false;

  WantedCache<TextureData, Resident> residents_;
  WantedCache<LayerDataPtr, Pending<std::shared_ptr<const Statistics>>> statistics_;
  WantedCache<LayerDataPtr, Survey> surveys_;
  WantedCache<VoxelView, Pending<Summary>> summaries_;
  WantedCache<VoxelView, Pending<std::shared_ptr<const std::vector<Label>>>> label_lists_;
  /// By the palette too.
  WantedCache<std::tuple<LayerDataPtr, LabelSettings, std::uint32_t>,
              std::shared_ptr<const LabelColours>>
      label_colours_;
  WantedCache<std::tuple<VoxelView, VoxelView, Matching>, Pending<Difference>> differences_;
  WantedCache<std::int64_t, Pending<std::optional<std::int64_t>>> pitches_;  ///< By a row's bytes.
  WantedCache<std::pair<int, Int3>, LaunchRun> launch_runs_;  ///< By the layer's id and size.
  Pending<std::vector<BlockTiming>> block_search_;
  std::pair<Int3, Loop> searched_for_{};
};

/// How a layer's voxels are matched with those of another, for their difference.
Matching matching_of(const ShownLayer& a, const ShownLayer& b);

}  // namespace voxscope
