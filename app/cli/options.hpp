#pragma once

#include <map>

#include "capture/file/records.hpp"
#include "engine/backends.hpp"
#include "engine/loading/first_look.hpp"
#include "scene/files/preferences.hpp"
#include "scene/scene.hpp"

namespace voxscope {

inline constexpr int exit_refused = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_check_failed = 3;

/// A mistake in the command line that only shows once its files have been read.
class UsageError : public InputError {
 public:
  using InputError::InputError;
};

/// The command line, parsed. What is empty was not given.
struct Options {
  int (*command)(const Options&) = nullptr;
  std::vector<Source> sources;
  BackendChoice backend = BackendChoice::automatic;
  std::optional<std::int64_t> cache_bytes;
  bool may_connect = false;
  bool json = false;
  Path output;

  std::optional<Filter> filter;
  std::optional<std::array<Address, 3>> address;
  std::optional<ReadMode> read_mode;
  std::vector<double> border;  ///< One for each channel, or one for all.
  std::optional<TextureKind> kind;
  std::optional<int> channels;
  std::vector<std::string> mip_files;
  std::optional<Filter> mip_filter;
  std::optional<double> lod;
  std::optional<double> lod_bias;
  std::optional<std::array<double, 2>> lod_clamp;
  std::optional<std::int64_t> pitch;
  std::optional<Interpolation> interpolation;
  bool normalized = false;
  std::optional<Int3> block;
  std::optional<Int3> grid;
  std::optional<std::int64_t> frame;
  std::optional<std::int64_t> component;
  std::optional<Derived> derived;
  std::optional<std::string> axes;
  std::optional<int> level;
  std::optional<Range> window;

  std::string lesson;
  std::optional<Source> compare;
  Path screenshot;
  Path report;
  bool watch = false;
  bool is_live = false;
  std::optional<Arrangement> arrangement;
  std::optional<Workspace> workspace;
  std::optional<double> scale;
  std::optional<std::array<int, 2>> size;

  std::vector<Int3> voxels;
  std::vector<double> at;
  Path coordinates;
  bool explain = false;
  std::optional<std::size_t> axis;
  std::optional<double> index;
  int zoom = 1;
  std::optional<int> slab;
  std::optional<SlabMode> slab_mode;
  std::optional<RayMode> mode;
  std::optional<double> iso_value;

  std::optional<double> tolerance;
  bool by_index = false;

  std::optional<Source> labels;
  Path label_names;
  bool are_masks = false;
  std::optional<Box> box;
  std::optional<Sphere> sphere;

  std::vector<std::function<void(Scene&)>> figure_changes;

  Int3 extent{1, 1, 1};
  std::string pasted_launch;
  std::map<std::string, std::string> given_names;
  std::optional<Loop> loop;
  bool unguarded = false;

  std::vector<std::string> program;
  capture::Settings capture_settings;
  bool has_no_window = false;
  bool is_strict = false;

  std::int64_t samples = 120'000'000;
  std::optional<std::uint64_t> seed;

  /// These override settings with those that were given. Of a scene's layers, it is the chosen
  /// one's.
  void apply_to(Sampler& sampler) const;
  void apply_to(Scene& scene) const;
  /// For a volume, and not for a saved scene.
  void apply_to(Defaults& defaults) const;
};

/// With the files that the command line names, a scene's own included.
std::vector<Path> with_named_files(std::vector<Path> files, const Options& options);

/// Parses the arguments, runs the command, reports any error, and returns the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace voxscope
