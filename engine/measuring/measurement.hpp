// Figures of the layers: in boxes and spheres, for each label, along a ruler and through time.
#pragma once

#include "engine/shown.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/labels/scores.hpp"

namespace voxscope {

enum class Measure : std::uint8_t { region, labels, scores, profile, time };
constexpr auto enum_names(Measure /*tag*/) {
  return name_list("region", "labels", "scores", "profile", "time");
}

struct MeasureChoice {
  Measure kind = Measure::region;
  std::size_t markup = 0;  ///< The index of the chosen one.
};

/// The chosen markup if it is a ruler, or else the last that is. Null if none is.
const Markup* profiled_ruler(const Scene& scene, std::size_t chosen);

struct MeasuredRow {
  Label label = 0;
  std::string name;    ///< Of the label, or of the layer.
  std::string region;  ///< "box", "sphere" or "all".
  std::string markup;  ///< The region's name.
  Moments values;
  double median = NAN;
  std::vector<double> percentiles;
  std::int64_t unwritten = 0;  ///< Further voxels, which a captured program never wrote.
  double volume = 0;
  std::string unit;  ///< As MeasuredLayer::unit().
  std::optional<Score> score;
  dvec3 place{};  ///< In the reference layer: in the label, or where its score is worst.

  [[nodiscard]] std::int64_t voxels() const { return values.voxels() + unwritten; }
};

struct MeasuredLayer {
  MeasuredLayer(const Layer& layer, const ShownLayer& shown);

  /// Whose cube its volumes are in. Empty if there is none.
  [[nodiscard]] std::string unit() const {
    const bool has_lengths = grid.kind != Grid::Kind::unknown &&
                             grid.kind != Grid::Kind::geographic && grid.stretch == dvec3(1);
    return has_lengths && !grid.is_unit_in_doubt ? grid.unit : "";
  }
  /// Without repeated slices, which would count several times.
  [[nodiscard]] MeasuredLayer as_in_file() const;
  [[nodiscard]] MeasuredVoxels voxels() const;
  /// Their first percentile is the median.
  [[nodiscard]] MeasuredRow row_of(const Figures& figures) const;

  int id;
  std::string name;
  LayerDataPtr data;
  std::int64_t frame;
  VoxelView view;
  Grid grid;
  Grid file_grid;
  Mapping from_reference;
  std::optional<std::pair<TextureData, Sampling>> fetch;  ///< For a profile.
  bool operator==(const MeasuredLayer&) const = default;
};

/// All that a measurement depends on.
struct MeasureRequest {
  Measure kind = Measure::region;
  std::vector<MeasuredLayer> layers;  ///< For labels and scores: the values, and then the labels.
  Grid reference;
  std::vector<Markup> markups;  ///< With no box or sphere, a region is the whole of each layer.
  std::vector<double> percents;
  std::array<Double3, 2> line{};  ///< The ruler, or twice the crosshair.

  [[nodiscard]] std::vector<double> median_and_percents() const;
  bool operator==(const MeasureRequest&) const = default;
};

/// Of the visible layers. Throws InputError, which says what the scene lacks for it.
MeasureRequest measure_request(const MeasureChoice& choice, const Scene& scene, const Shown& shown);

struct Measurement {
  using Row = MeasuredRow;
  struct Length {
    std::string name;
    double length;
    std::string unit;
  };
  struct Curve {
    int layer;  ///< Its id.
    std::string name;
    std::vector<double> values;  ///< NaN outside the layer.
  };

  Measure kind = Measure::region;
  std::vector<Row> rows;
  std::vector<double> percents;  ///< Of their percentiles.
  std::vector<Length> lengths;   ///< Of the rulers.
  std::string caption;           ///< What the rows are of, or what the steps are.
  int labels_layer = 0;
  int against_layer = 0;
  std::string length_unit;           ///< Of the scores.
  std::vector<Label> missed_labels;  ///< They have voxels, but no row.
  Diagnostics notices;
  std::vector<double> steps;
  std::vector<Curve> curves;
};

/// For any thread. Throws InputError.
Measurement measure(const MeasureRequest& request, Progress& progress);

/// A spreadsheet takes no name in it for a formula.
std::string to_csv(const Measurement& measurement);

}  // namespace voxscope
