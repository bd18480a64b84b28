// All that the user can set, as one plain value. Panels edit it; flags, scene files and lessons
// fill it.
#pragma once

#include "sampling/launch/copy.hpp"
#include "sampling/launch/struct_loop.hpp"
#include "scene/layer.hpp"
#include "volume/chunks/slabs.hpp"

namespace voxscope {

using Double2 = std::array<double, 2>;

enum class Arrangement : std::uint8_t { single, three, four, pair, volume, montage, gallery };
constexpr auto enum_names(Arrangement /*tag*/) {
  return name_list("single", "three", "four", "pair", "volume", "montage", "gallery");
}

enum class Orientation : std::uint8_t { radiological, neurological, storage };
constexpr auto enum_names(Orientation /*tag*/) {
  return name_list("radiological", "neurological", "storage");
}

inline constexpr double least_zoom = 0.02;
inline constexpr double most_zoom = 1e5;
inline constexpr int most_montage_tiles = 48;
inline constexpr std::size_t max_layers = 16;

struct Sphere {
  Double3 centre{};
  double radius = 1;  ///< In the reference layer's unit of length.
  bool operator==(const Sphere&) const = default;
};

using Ruler = std::array<Double3, 2>;

/// Something drawn in order to measure, in the reference layer: one of the three shapes.
struct Markup {
  std::string name;
  std::optional<Ruler> ruler;
  std::optional<Box> box;
  std::optional<Sphere> sphere;

  [[nodiscard]] const char* shape_name() const {
    return ruler ? "ruler" : (box ? "box" : "sphere");
  }
  bool operator==(const Markup&) const = default;
};

inline constexpr std::size_t max_markups = 256;

/// Positions are in the reference layer's texels, where voxel i is centred on i + 0.5. In the
/// world's units they would be rounded, and would no longer name a texel exactly.
struct ViewSettings {
  Arrangement arrangement = Arrangement::single;
  std::size_t axis = 2;
  Orientation orientation = Orientation::radiological;
  std::optional<Double3> crosshair;  ///< Empty: the middle voxel.
  Double3 zoom{1, 1, 1};             ///< For each axis' view; 1 fits the volume.
  std::array<Double2, 3> pan{};
  Double3 tilt{};  ///< Degrees about x, y and z.
  bool show_outside = false;
  bool between_slices = false;
  bool texel_grid = true;
  bool annotations = true;
  int slab_layers = 1;
  SlabMode slab_mode = SlabMode::maximum;
  int montage_tiles = 12;
  double split = 0.5;               ///< Where layers that are split begin, across a view.
  std::optional<double> play_rate;  ///< Steps a second. Empty: by how many there are.

  [[nodiscard]] bool shows_3d() const {
    return arrangement == Arrangement::four || arrangement == Arrangement::pair ||
           arrangement == Arrangement::volume;
  }
  bool operator==(const ViewSettings&) const = default;
};

struct ProbeSettings {
  bool pinned = false;               ///< At the crosshair, and not following the pointer.
  std::optional<Float3> coordinate;  ///< Typed in: the fetch's very argument.
  std::size_t plot_axis = 0;
  double plot_texels = 6;

  bool operator==(const ProbeSettings&) const = default;
};

/// Of the launch's own extent: along an axis, and in all.
inline constexpr std::int64_t max_launch_extent = max_dim3;
inline constexpr std::int64_t max_launch_voxels = std::int64_t{1} << 60;

struct VolumeLaunch {
  bool enabled = false;
  LaunchSettings launch{.block = {8, 8, 4}};
  Loop loop = Loop::per_voxel;
  bool guarded = true;
  std::optional<Int3> extent;  ///< Of the buffer. Empty: the volume's.
  std::int64_t shared_bytes = 0;
  bool tint_written = false;
  bool outlines = false;

  [[nodiscard]] KernelShape shape(const Int3& volume) const;
  bool operator==(const VolumeLaunch&) const = default;
};

struct Camera {
  double yaw = 28;  ///< Degrees.
  double pitch = 16;
  double zoom = 1;
  Double2 pan{};
  bool perspective = true;

  bool operator==(const Camera&) const = default;
};

enum class Clip : std::uint8_t { off, below, above };
constexpr auto enum_names(Clip /*tag*/) { return name_list("off", "below", "above"); }

enum class SlicesIn3d : std::uint8_t { none, outlines, images };
constexpr auto enum_names(SlicesIn3d /*tag*/) { return name_list("none", "outlines", "images"); }

struct Rendering {
  RayMode mode = RayMode::composite;
  Camera camera;
  bool shaded = true;
  bool shadows = true;  ///< Soft ones, on what is shaded.
  double step = 0.5;    ///< In voxels.
  Clip clip = Clip::off;
  std::optional<Box> crop;  ///< In the reference layer.
  SlicesIn3d slices = SlicesIn3d::outlines;

  bool operator==(const Rendering&) const = default;
};

enum class Movie : std::uint8_t { none, slices, time, turn };
constexpr auto enum_names(Movie /*tag*/) { return name_list("none", "slices", "time", "turn"); }

inline constexpr int max_figure_side = 16384;
inline constexpr double most_millimetres = 5000;
inline constexpr double usual_dpi = 300;
inline constexpr double least_dpi = 10;
inline constexpr double most_dpi = 4800;
inline constexpr std::int64_t max_movie_steps = 99'999;

struct FigureSettings {
  std::array<int, 2> size{1600, 1200};
  std::optional<Double2> millimetres;  ///< In print. They take the place of `size`.
  std::optional<double> dpi;
  std::optional<Colour> background = Colour{};  ///< Empty: transparent.
  bool scale_bar = true;
  bool colour_bar = true;
  bool letters = true;
  bool crosshair = false;
  bool positions = false;  ///< Of the slices.
  bool label_key = false;
  std::optional<bool> time_stamp;  ///< Empty: in a movie through time.
  bool rulers = false;             ///< With boxes and spheres.
  Movie movie = Movie::none;
  std::optional<std::int64_t> steps;  ///< Empty: every slice or frame, or 120 for a turn.
  std::optional<double> rate;         ///< Steps a second. Empty: by how many there are.

  /// They may be over the limit.
  [[nodiscard]] std::array<int, 2> pixels() const;
  bool operator==(const FigureSettings&) const = default;
};

struct Scene {
  std::vector<Layer> layers{Layer{}};  ///< From the bottom up; never none.
  std::size_t chosen = 0;              ///< The layer that the panels act on.
  std::size_t reference = 0;           ///< The layer whose slices and extent the views follow.
  std::int64_t frame = 0;
  bool watch = false;
  LaunchSettings slice_launch;
  bool slice_outlines = false;
  VolumeLaunch volume_launch;
  ViewSettings view;
  std::vector<Markup> markups;
  ProbeSettings probe;
  Rendering rendering;
  StructLoop record;
  FigureSettings figure;

  [[nodiscard]] Layer& layer() { return layers[chosen]; }
  [[nodiscard]] const Layer& layer() const { return layers[chosen]; }
  /// The user sets one launch at a time.
  [[nodiscard]] LaunchSettings slice_launch_in_effect() const {
    return volume_launch.enabled ? LaunchSettings{} : slice_launch;
  }
  /// Whether a layer begins at `view.split`.
  [[nodiscard]] bool is_split() const;
  /// Also shows the space outside the volume if it is the first change of mode.
  void set_address(const std::array<Address, 3>& address);
  bool operator==(const Scene&) const = default;
};

/// How a volume looks when it is first opened.
Scene scene_for(const Source& source);

}  // namespace voxscope
