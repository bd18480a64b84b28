#pragma once

#include "app/cli/command_line.hpp"
#include "app/cli/output.hpp"
#include "engine/engine.hpp"
#include "volume/chunks/chunked_array.hpp"

namespace voxscope {

/// What a command without a window works on: the chosen layer of one of its files, loaded by the
/// engine as in the window. Notices go to standard error.
class Subject {
 public:
  struct Use {
    BackendChoice backend = BackendChoice::cpu;
    std::size_t file = 0;
    /// Of a fetch. Without --kind, one with one or two is tex1D or tex2D.
    std::size_t argument_count = 0;
    bool shows_to_scale = false;  ///< These two are as in EngineOptions.
    FindScan scan;
    bool fits_axes = false;  ///< To that scan.
    bool leaves_out_unwritten = false;
    Path other_input;  ///< A table of names, or of coordinates if the fetches come from there.
  };

  Subject(VolumeOptions options, const Use& use);

  [[nodiscard]] const Scene& scene() const { return engine.scene(); }
  [[nodiscard]] const ShownLayer& shown() const { return engine.shown().chosen(scene()); }
  [[nodiscard]] const VoxelView& view() const { return shown().view; }
  [[nodiscard]] const std::string& path() const { return scene().layer().source.path; }
  void tell_about(const Diagnostic& notice) const { tell(notice.about(path())); }
  [[nodiscard]] bool is_saved_scene() const { return is_saved_scene_; }
  /// A volume in chunks is otherwise read only as far as it is used. Throws InputError.
  void read_whole();
  /// What only reading its chunks has brought to light.
  void print_late_notices() const;
  /// Throws InputError, with CUDA's error, if CUDA would refuse the sampler.
  [[nodiscard]] Sampling strict_sampling() const;
  /// For a command that gives a segmentation's voxels as values.
  void tell_of_overlaps() const;
  /// For a command whose results have been through a texture.
  void tell_of_narrowing() const;
  /// From as many numbers as were announced.
  [[nodiscard]] Arguments arguments(std::span<const double> numbers) const;
  /// All that the command and its scene read or name.
  [[nodiscard]] std::vector<Path> input_files() const;
  /// Throws InputError if the output is one of those, or is among `inputs`.
  void write_output(const Path& output, std::string_view content,
                    std::vector<Path> inputs = {}) const;

  Engine engine;

 private:
  void load(const VolumeOptions& options, const Source& source, Defaults defaults,
            bool is_kind_a_guess);
  void check_arguments(const VolumeOptions& options, const Use& use, bool is_kind_implied) const;

  bool is_saved_scene_ = false;
  std::vector<Path> named_files_;
  std::shared_ptr<ChunkedArray> chunks_;  ///< Null unless it was in chunks at first.
};

}  // namespace voxscope
