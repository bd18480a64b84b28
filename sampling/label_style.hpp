// The colours of labels, for host and device. A label is the 32 bits that tex3D returns.
#pragma once

#include <memory>
#include <vector>

#include "sampling/pixel_colours.hpp"

namespace voxscope {

struct LabelColour {
  std::uint32_t label;
  std::uint32_t colour;
};

/// Colours that the user has given, in order of label.
using LabelColours = std::vector<LabelColour>;

/// The same where a kernel can read them.
struct LabelColourTable {
  const LabelColour* entries = nullptr;
  int count = 0;
};

inline LabelColourTable table_of(const std::shared_ptr<const LabelColours>& colours) {
  return colours ? LabelColourTable{colours->data(), static_cast<int>(colours->size())}
                 : LabelColourTable{};
}

/// Which labels show. 0 is the background, and shows only if it is the one.
struct LabelFilter {
  bool shows_one = false;
  std::uint32_t only = 0;
  bool is_signed = false;

  [[nodiscard]] VOXSCOPE_SHARED bool shows(std::uint32_t label) const {
    return shows_one ? label == only : label != 0;
  }
  [[nodiscard]] std::int64_t value_of(std::uint32_t label) const {
    return is_signed ? std::int64_t{static_cast<std::int32_t>(label)} : label;
  }
  bool operator==(const LabelFilter&) const = default;
};

/// Hues go round by the golden angle, so labels with near numbers are far apart. Saturation and
/// brightness go round by steps of their own.
VOXSCOPE_SHARED std::uint32_t automatic_colour(std::uint32_t label) {
  const auto turn = [label](std::uint32_t step) {
    return static_cast<float>(static_cast<int>((label - 1) * step >> 8)) * 0x1p-24F;
  };
  const float hue = 6 * turn(0x61C88647);
  const float saturation = 0.85F - 0.45F * turn(0x3EC056EF);
  const float brightness = 1 - 0.3F * turn(0x6E1EF25B);
  const auto channel = [=](float strength) {
    return brightness * (1 - saturation * (1 - within_one(strength)));
  };
  return packed(
      {channel(fabsf(hue - 3) - 1), channel(2 - fabsf(hue - 2)), channel(2 - fabsf(hue - 4)), 1});
}

VOXSCOPE_SHARED std::uint32_t label_colour(std::uint32_t label, const LabelColourTable& table) {
  int low = 0;
  for (int high = table.count; low < high;) {
    const int middle = (low + high) / 2;
    if (table.entries[middle].label < label) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < table.count && table.entries[low].label == label ? table.entries[low].colour
                                                                : automatic_colour(label);
}

}  // namespace voxscope
