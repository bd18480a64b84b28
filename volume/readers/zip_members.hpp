#pragma once

#include "volume/readers/payload.hpp"

namespace voxscope {

struct ZipMember {
  std::string name;
  std::int64_t header;  ///< Where in the file.
  std::int64_t packed_size;
  std::int64_t size;
  std::uint32_t crc;
  bool is_deflated;
  bool is_readable;

  /// Where its bytes begin. Throws InputError if it cannot be read, or is not all there.
  [[nodiscard]] std::int64_t start_in(const MappedFile& file) const;
};

/// The object of the plugin "minizip".
struct Minizip {
  std::vector<ZipMember> (*list_members)(const Path& path);
};

/// Throws InputError.
std::vector<ZipMember> zip_members(const Path& path);

}  // namespace voxscope
