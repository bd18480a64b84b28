// A layer is one component of a volume, with its place, its sampler and its look.
#pragma once

#include "base/error.hpp"
#include "sampling/rays/transfer.hpp"
#include "sampling/slices/blend_job.hpp"
#include "volume/geometry.hpp"
#include "volume/source.hpp"

namespace voxscope {

enum class ColourMap : std::uint8_t {
  grey,
  viridis,
  plasma,
  hot,
  blue_red,
  brown_green,
  cold_hot,
  tint
};
constexpr auto enum_names(ColourMap /*tag*/) {
  return name_list("grey", "viridis", "plasma", "hot", "blue-red", "brown-green", "cold-hot",
                   "tint");
}

constexpr bool is_diverging(ColourMap map) {
  return map >= ColourMap::blue_red && map <= ColourMap::cold_hot;
}

/// Values are in real units.
struct Contrast {
  std::optional<Range> window;  ///< Empty: automatic.
  ColourMap map = ColourMap::grey;
  Colour tint{0, 1, 0};  ///< The map `tint` leads from black to this.
  bool inverted = false;
  bool centred = true;  ///< A diverging map has zero in its middle.
  bool logarithmic = false;
  double gamma = 1;
  /// Lower values are clear, and so is NaN. With centred colours, it is those nearer to zero.
  std::optional<double> threshold;

  [[nodiscard]] bool is_centred() const { return centred && is_diverging(map); }
  bool operator==(const Contrast&) const = default;
};

enum class LabelFill : std::uint8_t { filled, outlined, both };
constexpr auto enum_names(LabelFill /*tag*/) { return name_list("filled", "outlined", "both"); }

struct GivenColour {
  Label label = 0;
  Colour colour{};

  bool operator==(const GivenColour&) const = default;
};

struct LabelSettings {
  LabelFill fill = LabelFill::both;
  std::optional<Label> only;
  std::vector<Label> hidden;
  std::vector<GivenColour> colours;
  std::string table;       ///< A file of names and colours.
  bool are_masks = false;  ///< Each frame or component is the mask of one segment.

  bool operator==(const LabelSettings&) const = default;
};

/// How a layer is laid on the reference layer: by where both lie, voxel on voxel, or box on box.
enum class Alignment : std::uint8_t { world, index, stretch };
constexpr auto enum_names(Alignment /*tag*/) { return name_list("world", "index", "stretch"); }

inline constexpr double least_spacing = 1e-12;

struct Placement {
  Alignment alignment = Alignment::world;
  std::optional<Double3> spacing;  ///< These two correct the file's.
  std::string unit;

  bool operator==(const Placement&) const = default;
};

/// How a layer looks in 3D.
struct Material {
  TransferPreset preset = TransferPreset::automatic;
  std::optional<TransferFunction> transfer;  ///< Edited by hand; replaces the preset.
  std::optional<double> iso_value;
  std::optional<double> opacity;  ///< Empty: see-through if another layer lies inside it.
  double edges = 0;  ///< From 0 to 1: how much steeper than flat values must be to show.

  bool operator==(const Material&) const = default;
};

enum class VectorStyle : std::uint8_t { none, arrows, streamlines };
constexpr auto enum_names(VectorStyle /*tag*/) {
  return name_list("none", "arrows", "streamlines");
}

/// What the components run along: x, y and z of the file's world, or the array's own axes, from the
/// fastest or from the slowest on.
enum class VectorAxes : std::uint8_t { world, xyz, zyx };
constexpr auto enum_names(VectorAxes /*tag*/) { return name_list("world", "xyz", "zyx"); }

inline constexpr double least_vector_spacing = 12;
inline constexpr double most_vector_spacing = 120;

/// They are drawn over the slices, whatever the layer's opacity.
struct VectorSettings {
  VectorStyle style = VectorStyle::none;
  VectorAxes axes = VectorAxes::world;
  double spacing = 28;  ///< In pixels.
  double length = 1;    ///< Of the arrows, where 1 makes the long ones fill that spacing.
  Colour colour{1, 1, 1};

  bool operator==(const VectorSettings&) const = default;
};

/// A twin is there to be compared with the layer below it. They differ in one thing, and share the
/// rest: component, contrast, and either the sampler or the volume.
enum class Twin : std::uint8_t { none, other_volume, other_sampler };
constexpr auto enum_names(Twin /*tag*/) {
  return name_list("none", "other-volume", "other-sampler");
}

struct Layer {
  Source source;
  std::optional<RawLayout> reinterpretation;
  std::int64_t component = 0;
  std::optional<std::int64_t> held_frame;  ///< Of its own. Empty: it follows the scene's.
  std::string name;                        ///< Empty: the volume's.
  Placement placement;
  Sampler sampler;
  std::vector<std::string> mip_files;  ///< From level 1 on. Without any, the levels are built.
  bool visible = true;
  double opacity = 1;
  Blend blend = Blend::over;
  Twin twin = Twin::none;
  Contrast contrast;
  bool is_labels = false;
  LabelSettings labels;
  Material material;
  VectorSettings vectors;
  int id = 0;  ///< The engine's way to know it again. It gives one to a layer that has 0.

  /// Whether it stands for a way of comparing, which the 3D view has no use for.
  [[nodiscard]] bool is_for_comparing() const { return twin != Twin::none || blend > Blend::add; }
  [[nodiscard]] bool is_in_3d() const { return visible && !is_for_comparing(); }
  bool operator==(const Layer&) const = default;
};

}  // namespace voxscope
