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

/// Through time: the voxel at the crosshair, or the mean in each region or in each label.
enum class Followed : std::uint8_t { voxel, regions, labels };
constexpr auto enum_names(Followed /*tag*/) { return name_list("voxel", "regions", "labels"); }

struct MeasureChoice {
  Measure kind = Measure::region;
  std::size_t markup = 0;  ///< The index of the chosen one.
  Followed followed = Followed::voxel;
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
  /// Takes the data of a timeline, and this frame of it.
  void go_to(const Timeline& own, std::int64_t wanted);
  /// NaN if it is outside, or was never written.
  [[nodiscard]] double value_at(const Int3& voxel) const;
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
  Timeline timeline;  ///< These two are for a measurement through time.
  std::optional<std::int64_t> held_frame;
  std::optional<std::pair<TextureData, Sampling>> fetch;  ///< For a profile.
  bool operator==(const MeasuredLayer&) const = default;
};

struct Measurement;

/// All that a measurement depends on.
struct MeasureRequest {
  Measure kind = Measure::region;
  std::vector<MeasuredLayer> layers;  ///< For labels and scores: the values, and then the labels.
  Grid reference;
  std::vector<Markup> markups;  ///< With no box or sphere, a region is the whole of each layer.
  std::vector<double> percents;
  std::array<Double3, 2> line{};  ///< The ruler, or twice the crosshair.
  Followed followed = Followed::voxel;
  Timeline timeline;
  std::shared_ptr<const Measurement>
      earlier;  ///< Through the same time. Its steps are not read again.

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
    std::string part;            ///< The region or the label that it has the mean of.
    Label index = 0;             ///< That label, or else its place among the layer's curves.
    std::vector<double> values;  ///< NaN outside the layer.

    [[nodiscard]] std::string title() const { return part.empty() ? name : name + " in " + part; }
  };
  struct Reading {
    Curve subject;  ///< Without values.
    double value;
  };
  /// One frame.
  struct Column {
    using Key = std::vector<std::pair<double, std::int64_t>>;

    Instant instant;
    Key key;  ///< The step of each layer, and the frame in that.
    std::vector<Reading> readings;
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
  Followed followed = Followed::voxel;
  Timeline timeline;
  std::vector<Column> columns;  ///< For each of its frames.
};

/// For any thread. Throws InputError.
Measurement measure(const MeasureRequest& request, Progress& progress);

/// A spreadsheet takes no name in it for a formula.
std::string to_csv(const Measurement& measurement);

}  // namespace voxscope
