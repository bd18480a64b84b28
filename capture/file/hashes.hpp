// The names of saved bytes. The recorder uses this too.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "capture/file/records.hpp"

namespace voxscope::capture {

inline Hash hash_of_piece(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

/// It is never 0.
inline Hash hash_of_content(const std::vector<Hash>& pieces) {
  return XXH3_64bits(pieces.data(), pieces.size() * sizeof(Hash)) | 1;
}

}  // namespace voxscope::capture
