// The values of an HDF5 dataset, a few of its chunks at a time.
#pragma once

#include "volume/readers/hdf5/hdf5_calls.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::hdf5 {

/// Each of these chunks is made of whole ones of the file, so that none is decoded twice.
/// `lengths` go on with those of an element that is itself an array.
ChunkGrid grid_of(hid_t dataset, const PerAxis& lengths, std::int64_t value_size);

std::unique_ptr<Decoder> open_decoder(const Path& file, const std::string& dataset);

}  // namespace voxscope::hdf5
