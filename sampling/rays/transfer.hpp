#pragma once

#include "sampling/rays/ray_job.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/segments.hpp"

namespace voxscope {

struct TransferPoint {
  double value = 0;    ///< In the file's real units.
  double opacity = 0;  ///< Of a layer one voxel thick.
  Colour colour{1, 1, 1};

  bool operator==(const TransferPoint&) const = default;
};

/// Two or more points in order of value, joined by straight lines and level beyond the ends.
using TransferFunction = std::vector<TransferPoint>;

inline constexpr std::size_t max_transfer_points = 32;

enum class TransferPreset : std::uint8_t {
  automatic,
  surface,
  glow,
  ct_bone,
  ct_soft_tissue,
  ct_lung,
  colour_map,  ///< The colours of the slices; see scene/shading.hpp.
  grey         ///< As `automatic`, without colours that would vie with those of other layers.
};
constexpr auto enum_names(TransferPreset /*tag*/) {
  return name_list("automatic", "surface", "glow", "CT bone", "CT soft tissue", "CT lung",
                   "colour map", "grey");
}

/// Air near -1000 and bone well above water.
bool looks_like_ct(const Statistics& statistics);
TransferFunction make_transfer(TransferPreset preset, const Statistics& statistics);

/// Where the automatic function turns solid.
double default_iso_value(const Statistics& statistics);

TransferPoint evaluate(const TransferFunction& function, double value);

/// Gives the layer its table, with opacity corrected for the length of a step. `scale` is from the
/// layer's values, sign included, to real ones.
void set_transfer(RayLayer& layer, const TransferFunction& function, const ValueScale& scale,
                  double step);

}  // namespace voxscope
