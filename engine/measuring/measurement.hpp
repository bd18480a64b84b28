// Figures of the layers: in a box or sphere, for each label, along the ruler and through time.
#pragma once

#include "engine/shown.hpp"
#include "volume/analysis/measures.hpp"

namespace voxscope {

enum class Measure : std::uint8_t { region, labels, profile, time };
constexpr auto enum_names(Measure /*tag*/) {
  return name_list("region", "labels", "profile", "time");
}

struct MeasuredLayer {
  MeasuredLayer(const Layer& layer, const ShownLayer& shown);

  /// Whose cube its volumes are in. Empty if there is none.
  [[nodiscard]] std::string unit() const {
    const bool has_lengths = grid.kind != Grid::Kind::unknown &&
                             grid.kind != Grid::Kind::geographic && grid.stretch == dvec3(1);
    return has_lengths && !grid.is_unit_in_doubt ? grid.unit : "";
  }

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
  std::vector<MeasuredLayer> layers;  ///< For labels: the values, and then the labels.
  Grid reference;
  std::optional<Box> box;  ///< With neither of these two, a region is the whole of each layer.
  std::optional<Sphere> sphere;
  std::array<Double3, 2> line{};  ///< The ruler, or twice the crosshair.
  bool operator==(const MeasureRequest&) const = default;
};

/// Of the visible layers. Throws InputError, which says what the scene lacks for it.
MeasureRequest measure_request(Measure kind, const Scene& scene, const Shown& shown);

struct Measurement {
  struct Row {
    Label label = 0;
    std::string name;    ///< Of the label, or of the layer.
    std::string region;  ///< "box", "sphere" or "all".
    Moments values;
    std::int64_t unwritten = 0;  ///< Further voxels, which a captured program never wrote.
    double volume = 0;
    std::string unit;  ///< As MeasuredLayer::unit().
    dvec3 place{};     ///< In a label, as a position in the reference layer.

    [[nodiscard]] std::int64_t voxels() const { return values.voxels() + unwritten; }
  };
  struct Curve {
    int layer;  ///< Its id.
    std::string name;
    std::vector<double> values;  ///< NaN outside the layer.
  };

  Measure kind = Measure::region;
  std::vector<Row> rows;
  std::string caption;  ///< What the rows are of, or what the steps are.
  int labels_layer = 0;
  std::vector<Label> missed_labels;  ///< They have voxels, but no row.
  Diagnostics notices;
  std::vector<double> steps;
  std::vector<Curve> curves;
};

/// For any thread. Throws InputError.
Measurement measure(const MeasureRequest& request, Progress& progress);

/// A spreadsheet takes no name in it for a formula.
std::string to_csv(const Measurement& measurement);

/// The voxels of another layer whose centres lie in the box, or in its bounds if the two are
/// turned.
Box box_around(const Box& box, const Mapping& mapping);

}  // namespace voxscope
