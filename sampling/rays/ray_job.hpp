#pragma once

#include <limits>
#include <memory>

#include "sampling/slices/label_style.hpp"
#include "sampling/slices/slice.hpp"

namespace voxscope {

/// `labels` has no name, since it is not for the user to choose: labels take it whatever the mode.
enum class RayMode : std::uint8_t { mip, composite, iso, labels };
constexpr auto enum_names(RayMode /*tag*/) { return name_list("mip", "composite", "iso"); }

inline constexpr int transfer_size = 1024;

/// The positions p where dot(normal, p) + offset is not negative.
struct HalfSpace {
  Float3 normal;
  float offset = 0;

  bool operator==(const HalfSpace&) const = default;
};

/// What a ray kernel needs, but for its tables. Values are in the units that tex3D returns.
/// A pixel is a value for `mip`; RGBA bytes, premultiplied, for the others.
struct RayParameters {
  int width = 1;
  int height = 1;
  Sampling sampling;
  Plane start;      ///< Where each pixel's ray starts,
  Plane direction;  ///< and where it heads, in positions.
  Float3 voxel_size{1, 1, 1};
  float step = 0.5F;  ///< In the units of voxel_size.
  bool jitter = true;

  RayMode mode = RayMode::composite;
  float floor =
      -std::numeric_limits<float>::infinity();  ///< mip: no need to tell lower values apart.
  float transfer_low = 0;
  float transfer_scale = 1;  ///< Table entries for each unit of value.
  bool shaded = true;
  float shadow_reach = 0;  ///< How far off a thing casts one, in the units of voxel_size. 0: none.
  float iso_value = 0;
  Rgba iso_colour{0.93F, 0.87F, 0.76F, 1};
  float sign = 1;  ///< -1 if real values fall as results rise; all values above are times this.

  LabelFilter labels;
  float label_fill = 1;  ///< The opacity of a label's surface, but for its borders with others.

  HalfSpace clip{.offset = 1};
  int slice_count = 0;  ///< Opaque slices, in grey from slice_low over slice_width.
  std::array<HalfSpace, 3> slices{};
  float slice_low = 0;
  float slice_width = 1;  ///< If it is 0, rays end there, but another layer paints them.
  bool stop_early = true;

  bool operator==(const RayParameters&) const = default;
};

/// For each brick of voxels, how many bricks away the nearest one that matters is.
struct SkipGrid {
  int shift = 3;  ///< A brick is 2^shift voxels wide.
  Int3 bricks{};
  std::vector<std::uint8_t> distance;
  std::vector<float> highest;  ///< No sample in the brick is above this.
};

/// Colours, not premultiplied, with the opacity of one step.
using TransferTable = std::array<Rgba, transfer_size>;

/// Tables are shared, so that a job is cheap to copy.
struct RayJob {
  RayParameters rays;
  std::shared_ptr<const TransferTable> transfer;
  std::shared_ptr<const SkipGrid> skip;  ///< May be null; the picture is the same.
  std::shared_ptr<const LabelColours> label_colours;

  [[nodiscard]] bool has_transfer_of(const RayJob& other) const {
    return transfer && other.transfer ? *transfer == *other.transfer : transfer == other.transfer;
  }
  /// Whether they give the same picture.
  bool operator==(const RayJob& other) const {
    return rays == other.rays && label_colours == other.label_colours && has_transfer_of(other);
  }
};

/// The tables where the kernel can read them.
struct RayTables {
  const Rgba* transfer = nullptr;
  const std::uint8_t* distance = nullptr;
  const float* highest = nullptr;
  int shift = 0;
  std::array<int, 3> bricks{};
  LabelColourTable label_colours;
};

inline RayTables tables_of(const RayJob& job) {
  RayTables tables{.transfer = job.transfer ? job.transfer->data() : nullptr,
                   .label_colours = table_of(job.label_colours)};
  if (!job.skip) return tables;
  tables.distance = job.skip->distance.data();
  tables.highest = job.skip->highest.data();
  tables.shift = job.skip->shift;
  for (std::size_t axis = 0; axis < 3; ++axis)
    tables.bricks[axis] = static_cast<int>(job.skip->bricks[axis]);
  return tables;
}

/// What a ray saw, and how far away: a multiple of its direction, or NaN if it saw nothing solid.
struct RayResult {
  std::uint32_t pixel;
  std::uint32_t depth = unwritten_pixel;
};

VOXSCOPE_SHARED int transfer_index(const RayParameters& rays, float value) {
  // NaN lands on entry 0, which is always clear.
  const float entry = greater(1, (value - rays.transfer_low) * rays.transfer_scale + 1);
  return is_nan(value) ? 0 : static_cast<int>(lesser(entry, transfer_size - 1));
}

}  // namespace voxscope
