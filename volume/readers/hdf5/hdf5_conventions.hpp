// Formats that are HDF5 files with rules of their own. Each makes one volume of several datasets.
#pragma once

#include "volume/readers/hdf5/hdf5_attributes.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::hdf5 {

/// Each is empty if the file is not of its kind, or the request names a dataset outside its rules.
/// The request's dataset is empty, or starts with a slash.
std::optional<Plan> plan_imaris(hid_t file, const ReadRequest& request);
std::optional<Plan> plan_bigdataviewer(hid_t file, const ReadRequest& request);
std::optional<Plan> plan_openpmd(hid_t file, const ReadRequest& request);
std::optional<Plan> plan_vtkhdf(hid_t file, const ReadRequest& request);

/// The same from BigDataViewer's XML file, which names the HDF5 one.
Plan plan_bigdataviewer_xml(ReadRequest request);

/// Datasets of one shape, which make the frames and components of a volume.
struct DatasetStack {
  struct Part {
    std::string dataset;  ///< Empty if all its values are the scale's intercept.
    ValueScale scale;
  };
  struct Level {
    PerAxis lengths;             ///< The datasets may be padded beyond these.
    std::vector<double> shrink;  ///< How many voxels of the finest level each of its own spans.
    std::vector<Part> parts;
  };

  PerAxis outer;      ///< The axes that the parts run through, slowest first.
  std::string roles;  ///< Of those, and then of the datasets' own.
  std::vector<Level> levels;
};

/// Plans the voxels of one level, with the coarser ones. Sets the volume's axes, type and scale.
void plan_stack(hid_t file, const DatasetStack& stack, std::size_t level, Plan& plan);

/// For a pyramid whose levels cover the same box: from the finest one's geometry to another's.
void shrink_geometry(Geometry& geometry, const std::vector<double>& shrink);

}  // namespace voxscope::hdf5
