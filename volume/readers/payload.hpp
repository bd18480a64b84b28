// The voxels after a header. Every format that has them in one run gets them here, since the
// formats' own libraries fill in zeros where a file is short.
#pragma once

#include "volume/readers/reader.hpp"

namespace voxscope {

/// `deflate` has a gzip or zlib wrapper; `bare_deflate` has none, as in a zip file.
enum class Encoding : std::uint8_t { raw, deflate, bare_deflate, bzip2, text, hex };

struct Payload {
  /// For `skip`: the voxels are the last bytes.
  static constexpr std::int64_t tail = -1;

  Path file;
  Encoding encoding = Encoding::raw;
  std::int64_t start = 0;  ///< Where in the file the encoded bytes begin.
  std::int64_t skip = 0;   ///< How many decoded bytes come before the voxels.
  bool may_go_on = false;  ///< Whether the format has more after the voxels.
  std::uint32_t crc = 0;   ///< Of all that bare_deflate unpacks to.
};

/// Gives storage to a volume whose layout is set and has no gaps. One raw part is mapped; several
/// parts hold equal shares of the voxels.
void read_payload(Volume& volume, const std::vector<Payload>& parts, const ReadRequest& request);

/// Reads `count` numbers that are written out, and removes them from `text`.
void parse_numbers(std::string_view& text, DType dtype, std::int64_t count, std::byte* out,
                   Progress& progress);

/// Up to `count` bytes from the start of a file, which may be gzipped as a whole.
std::string read_head(const MappedFile& file, std::size_t count);

/// The voxels at `offset` in such a file.
Payload payload_at(const MappedFile& file, std::int64_t offset);

/// The file with the same stem and another ending, in either case, gzipped or not.
std::optional<Path> companion_file(const Path& path, std::string_view ending);

/// The files of a value such as "my slice%03d.raw 1 20 1": a pattern, then the first number, the
/// last and the step. Nothing in the pattern but its number is special. Numbers left out follow
/// from `count`.
std::vector<Path> numbered_files(const Path& folder, std::string_view value, std::int64_t count);

}  // namespace voxscope
