// The usual HDF5 filters, for reading. They are built in, so that no plug-in has to be found.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace voxscope::hdf5 {

struct ChunkFilter {
  int id;
  const char* name;
  /// `settings` are the filter's values in the file. Throws InputError.
  std::vector<std::byte> (*unpack)(std::span<const std::byte> chunk,
                                   std::span<const unsigned> settings);
};

std::span<const ChunkFilter> filters();
void register_filters();

}  // namespace voxscope::hdf5
