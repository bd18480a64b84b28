// A capture fills fresh GPU memory with a marker, so that what is never written shows.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace voxscope {

/// As a float or a double it is almost zero, and in no type is it NaN, so a program that multiplies
/// fresh memory by zero gets what it always got. Its bytes all differ.
inline constexpr std::uint32_t marker = 0xA5C39B87;

constexpr std::byte marker_byte(std::int64_t offset) {
  return static_cast<std::byte>(marker >> (offset % 4 * 8));
}

/// Calls `visit(begin, end)` for each run of the marker, in offsets from the start of the memory.
/// `bytes` lie at `offset` there. A run has at least one whole word, as fewer bytes match by
/// chance.
void for_each_marker_run(std::span<const std::byte> bytes, std::int64_t offset, const auto& visit) {
  const std::int64_t end = offset + std::ssize(bytes);
  const auto at = [&](std::int64_t place) { return bytes.data() + (place - offset); };
  const auto is_marker_word = [&](std::int64_t place) {
    return place + 4 <= end && std::memcmp(at(place), &marker, 4) == 0;
  };
  for (std::int64_t word = (offset + 3) / 4 * 4; word < end; word += 4) {
    if (!is_marker_word(word)) continue;
    std::int64_t low = word;
    while (is_marker_word(word)) word += 4;
    std::int64_t high = word;
    while (low > offset && *at(low - 1) == marker_byte(low - 1)) --low;
    while (high < end && *at(high) == marker_byte(high)) ++high;
    visit(low, high);
  }
}

}  // namespace voxscope
