// The voxels after a header. Every format that has them in one run gets them here, since the
// formats' own libraries fill in zeros where a file is short.
#pragma once

#include "volume/readers/reader.hpp"

namespace voxscope {

enum class Encoding : std::uint8_t { raw, deflate, bzip2, text, hex };

struct Payload {
  /// For `skip`: the voxels are the last bytes.
  static constexpr std::int64_t tail = -1;

  Path file;
  Encoding encoding = Encoding::raw;
  std::int64_t start = 0;  ///< Where in the file the encoded bytes begin.
  std::int64_t skip = 0;   ///< How many decoded bytes come before the voxels.
  bool may_go_on = false;  ///< Whether the format has more after the voxels.
};

/// Gives storage to a volume whose layout is set and has no gaps. One raw part is mapped; several
/// parts hold equal shares of the voxels.
void read_payload(Volume& volume, const std::vector<Payload>& parts, const ReadRequest& request);

/// Up to `count` bytes from the start of a file, which may be gzipped as a whole.
std::string read_head(const Storage& file, std::size_t count);

/// The voxels at `offset` in such a file.
Payload payload_at(const Storage& file, std::int64_t offset);

/// The file with the same stem and another ending, in either case, gzipped or not.
std::optional<Path> companion_file(const Path& path, std::string_view ending);

/// File names from a pattern such as "slice%03d.raw". Nothing in it but that number is special.
std::vector<Path> numbered_files(const Path& folder, std::string_view pattern, std::int64_t first,
                                 std::int64_t last, std::int64_t step);

}  // namespace voxscope
