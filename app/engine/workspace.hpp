#pragma once

#include "app/engine/file_watcher.hpp"
#include "app/engine/launch_run.hpp"
#include "app/scene/space.hpp"
#include "volume/difference.hpp"
#include "volume/stopwatch.hpp"

namespace voxscope {

/// The scene, and the volumes and background work that follow from it. It knows nothing of windows.
class Workspace {
 public:
  explicit Workspace(Backends& backends);

  /// Loads the scene's volumes in the background. The present scene stays until they are there.
  /// If `is_fresh`, its settings are defaults, and may be fitted to the volume.
  void open(const Scene& next, bool is_fresh = false);
  void reload();
  /// Gives the axes other roles, or shows a magnitude or phase, without reading the file again.
  void rearrange(const std::string& axes, Derived derived = Derived::none,
                 std::int64_t component = 0);
  void cancel_loading() { loading_ = {}; }
  /// Brings everything in line with the scene. Call it before each frame.
  void update();
  /// Waits for the load, and throws if it fails.
  void finish_loading();

  [[nodiscard]] bool is_loading() const { return loading_.is_pending(); }
  /// Long enough to be worth a progress bar.
  [[nodiscard]] bool is_loading_slowly() const {
    return is_loading() && since_opening_.milliseconds() > 200;
  }
  [[nodiscard]] double loading_fraction() const { return loading_.fraction(); }
  [[nodiscard]] const Source& loading_source() const { return next_.source; }
  /// Whether any picture or figure is still to change by itself.
  [[nodiscard]] bool is_busy() const;

  struct Failure {
    std::exception_ptr error;
    Scene scene;  ///< What was being opened.
    bool was_reload;
  };
  std::optional<Failure> take_failure() { return std::exchange(failure_, std::nullopt); }
  /// Grows with each load that succeeds.
  [[nodiscard]] int loads() const { return loads_; }

  [[nodiscard]] bool has_volume() const { return first_ != nullptr; }
  /// As its source holds it.
  [[nodiscard]] const Volume& loaded() const { return loaded_.first; }
  /// Those of both volumes.
  [[nodiscard]] std::vector<std::string> notices() const;
  /// As the scene reinterprets it.
  [[nodiscard]] const Volume& volume() const { return shown_; }
  [[nodiscard]] const std::string& layout_problem() const { return layout_problem_; }
  [[nodiscard]] Space space() const { return {shown_, scene.view}; }
  [[nodiscard]] Resident& first() const { return *first_; }
  /// Null unless there is a second volume of the same size.
  [[nodiscard]] Resident* second() const { return second_.get(); }
  [[nodiscard]] const std::optional<Difference>& volume_difference() const { return difference_; }
  [[nodiscard]] const LaunchRun& launch_run() const { return launch_run_; }
  [[nodiscard]] CopyJob copy_job() const;
  [[nodiscard]] Backends& backends() const { return *backends_; }
  [[nodiscard]] Range contrast() const;
  /// Every file that was read, none of which may be written.
  [[nodiscard]] std::vector<Path> input_files() const;
  /// False while a mapped file is cut short, and cannot be shown.
  [[nodiscard]] bool is_intact() const;

  Scene scene;

 private:
  struct Loaded {
    Volume first;
    std::optional<Volume> second;
  };
  struct Result {
    Loaded stored;  ///< Before the axes are arranged.
    Loaded arranged;
  };
  enum class Purpose : std::uint8_t { open, reload, rearrange };
  struct Selection {
    int load;
    std::optional<RawLayout> reinterpretation;
    std::int64_t frame;
    std::int64_t component;
    bool has_second;
    bool operator==(const Selection&) const = default;
  };

  void start_loading(Purpose purpose);
  void take_arrangement();
  void select();
  void watch();

  Backends* backends_;
  Loaded stored_;
  Loaded loaded_;
  Volume shown_;
  std::string layout_problem_;
  std::optional<Selection> selection_;
  std::unique_ptr<Resident> first_;
  std::unique_ptr<Resident> second_;
  std::optional<Difference> difference_;
  LaunchRun launch_run_;
  std::unique_ptr<FileWatcher> watcher_;
  std::vector<Path> watched_;
  bool reload_wanted_ = false;

  Scene next_;
  Stopwatch since_opening_;
  Purpose purpose_ = Purpose::open;
  bool is_fresh_ = false;
  int loads_ = 0;
  std::optional<Failure> failure_;
  Task<Result> loading_;
  Task<Difference> comparing_;
};

}  // namespace voxscope
