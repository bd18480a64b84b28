// The small things in an HDF5 file: attributes, names in a group, and short lists of numbers.
#pragma once

#include "volume/readers/hdf5/hdf5_calls.hpp"
#include "volume/readers/value_coding.hpp"

namespace voxscope::hdf5 {

/// Not valid if there is nothing at that path. The functions below then find nothing.
Handle open_object(hid_t parent, const std::string& path);

/// Several texts are joined, since some writers store a text as a list of letters.
Attribute attribute_of(const Handle& object, const char* name);
std::vector<std::string> texts_of(const Handle& object, const char* name);
std::vector<double> numbers_of(const Handle& object, const char* name);

/// In natural order, where "s2" comes before "s10".
std::vector<std::string> members_of(const Handle& group);

/// All of a dataset. Empty if it is not numbers, or is longer than an axis may be.
std::vector<double> read_numbers(const Handle& dataset);

}  // namespace voxscope::hdf5
