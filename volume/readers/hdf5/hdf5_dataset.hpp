// One HDF5 dataset of numbers, and whether its values can be read.
#pragma once

#include "volume/readers/hdf5/hdf5_calls.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::hdf5 {

/// What each element of a dataset is read as.
struct Hdf5Element {
  DType dtype;
  Handle memory_type;
  bool is_complex = false;
  std::vector<std::int64_t> lengths;  ///< Of an element that is itself an array or a record.
};

/// Empty unless the type is a number, or an array or record of numbers of one type.
std::optional<Hdf5Element> element_of(hid_t dataset);

/// Not valid if there is no dataset at that path.
Handle open_dataset(hid_t file, const std::string& path);

/// Throws InputError, or adds a notice, where HDF5 would fill in values that it cannot find. Adds
/// the other files that hold the values.
void check_values_exist(hid_t dataset, Volume& volume);

}  // namespace voxscope::hdf5
