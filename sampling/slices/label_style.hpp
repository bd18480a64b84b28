// The colours of labels, for host and device. A label is the 32 bits that tex3D returns.
#pragma once

#include <memory>
#include <vector>

#include "sampling/slices/pixel_colours.hpp"

namespace voxscope {

struct LabelColour {
  std::uint32_t label;
  std::uint32_t colour;
  std::uint32_t segment = label;
};

/// Colours that the user has given, in order of label. A label that stands for an overlap has an
/// entry for each segment in it, and the one on top comes first.
using LabelColours = std::vector<LabelColour>;

/// The same where a kernel can read them.
struct LabelColourTable {
  const LabelColour* entries = nullptr;
  int count = 0;

  /// The index of a label's first entry, or else of a later label's.
  [[nodiscard]] VOXSCOPE_SHARED int find(std::uint32_t label) const {
    int low = 0;
    for (int high = count; low < high;) {
      const int middle = (low + high) / 2;
      if (entries[middle].label < label) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
  [[nodiscard]] VOXSCOPE_SHARED bool is_of(int index, std::uint32_t label) const {
    return index < count && entries[index].label == label;
  }
};

inline LabelColourTable table_of(const std::shared_ptr<const LabelColours>& colours) {
  return colours ? LabelColourTable{colours->data(), static_cast<int>(colours->size())}
                 : LabelColourTable{};
}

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
  const int index = table.find(label);
  return table.is_of(index, label) ? table.entries[index].colour : automatic_colour(label);
}

/// Which labels show. 0 is the background, and shows only if it is the one.
struct LabelFilter {
  bool shows_one = false;
  std::uint32_t only = 0;
  std::uint32_t first_overlap = 0;  ///< Labels from this one on are overlaps. 0 if there are none.

  [[nodiscard]] VOXSCOPE_SHARED bool is_overlap(std::uint32_t label) const {
    return first_overlap != 0 && label >= first_overlap;
  }
  /// Whether a voxel with this label is in the segment.
  [[nodiscard]] VOXSCOPE_SHARED bool holds(std::uint32_t label, std::uint32_t segment,
                                           const LabelColourTable& table) const {
    if (!is_overlap(label)) return label == segment;
    for (int index = table.find(label); table.is_of(index, label); ++index) {
      if (table.entries[index].segment == segment) return true;
    }
    return false;
  }
  [[nodiscard]] VOXSCOPE_SHARED bool shows(std::uint32_t label,
                                           const LabelColourTable& table) const {
    return shows_one ? holds(label, only, table) : label != 0;
  }
  /// 0 if it does not show.
  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t colour(std::uint32_t label,
                                                     const LabelColourTable& table) const {
    return shows(label, table) ? label_colour(shows_one ? only : label, table) : 0;
  }
  /// Of the topmost segment that ends between a voxel that shows and its neighbour; 0 if none does.
  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t outline(std::uint32_t label, std::uint32_t beside,
                                                      const LabelColourTable& table) const {
    if (shows_one || !is_overlap(label))
      return holds(beside, shows_one ? only : label, table) ? 0 : colour(label, table);
    for (int index = table.find(label); table.is_of(index, label); ++index) {
      if (!holds(beside, table.entries[index].segment, table)) return table.entries[index].colour;
    }
    return 0;
  }
  bool operator==(const LabelFilter&) const = default;
};

}  // namespace voxscope
