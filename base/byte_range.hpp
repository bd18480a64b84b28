#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace voxscope {

using ByteBuffer = std::vector<std::byte>;

/// Which bytes of a file are wanted.
struct ByteRange {
  enum class Kind : std::uint8_t { all, part, last };

  static ByteRange all_up_to(std::int64_t most) { return {Kind::all, 0, most}; }
  static ByteRange part(std::int64_t offset, std::int64_t size) {
    return {Kind::part, offset, size};
  }
  static ByteRange last(std::int64_t size) { return {Kind::last, 0, size}; }

  /// The offset and size in a file of this length. Throws InputError if that is too short or long.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> within(std::int64_t length) const;

  Kind kind;
  std::int64_t offset;
  std::int64_t size;
};

}  // namespace voxscope
