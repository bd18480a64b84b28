#pragma once

#include <algorithm>
#include <vector>

#include "volume/error.hpp"
#include "volume/layout.hpp"

namespace voxscope {

/// For arrays that say nothing of their axes: x, y, z and frames, from the fastest axis on.
inline Layout layout_of_shape(std::vector<std::int64_t> fastest_first, DType dtype) {
  // Machine learning adds axes of length 1 for the batch and the channel.
  while (fastest_first.size() > 4) {
    const auto single = std::find(fastest_first.rbegin(), fastest_first.rend(), 1);
    if (single == fastest_first.rend()) {
      refuse("it has {} axes longer than 1, over the limit of 4", fastest_first.size());
    }
    fastest_first.erase(std::next(single).base());
  }
  fastest_first.resize(4, 1);
  return packed_layout({fastest_first[0], fastest_first[1], fastest_first[2]}, dtype,
                       fastest_first[3]);
}

}  // namespace voxscope
