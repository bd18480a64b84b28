// The steps that turn a chunk's values into stored bytes, and their undoing.
#pragma once

#include <variant>

#include "base/byte_range.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope::zarr {

struct ZarrElement {
  DType dtype = DType::uint8;
  ByteOrder order = ByteOrder::little;
  bool is_complex = false;  ///< Then `dtype` is that of each part.

  [[nodiscard]] std::int64_t size() const { return size_of(dtype) * (is_complex ? 2 : 1); }
  bool operator==(const ZarrElement&) const = default;
};

struct Compression {
  Codec codec;
};

struct Shuffle {
  std::int64_t value_size;
};

struct Checksum {
  enum class Kind : std::uint8_t { crc32, crc32c, adler32 };

  Kind kind;
  bool is_at_end;
};

/// Values are stored as another type: as they are, as differences, or scaled.
struct Conversion {
  ZarrElement plain;
  ZarrElement stored;
  bool is_delta = false;
  std::optional<double> scale;  ///< plain = stored / scale + offset
  double offset = 0;
};

using Step = std::variant<Compression, Shuffle, Checksum, Conversion>;

/// In the order in which they were applied.
using Steps = std::vector<Step>;

/// What they make of this many bytes: exactly if there is no compression, and else at most.
std::int64_t stored_size(const Steps& steps, std::int64_t plain_size);

/// Throws InputError unless that gives `plain_size` bytes.
ByteBuffer decode(const Steps& steps, ByteBuffer stored, std::int64_t plain_size);

}  // namespace voxscope::zarr
