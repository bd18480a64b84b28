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
/// entry for each segment in it, and the one on top comes first. The colour 0 hides a label.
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
/// brightness go round by steps of their own. Each further palette turns the hues by nearly a half.
VOXSCOPE_SHARED std::uint32_t automatic_colour(std::uint32_t label, std::uint32_t palette = 0) {
  const auto turn = [label](std::uint32_t step, std::uint32_t start) {
    return static_cast<float>(static_cast<int>(((label - 1) * step + start) >> 8)) * 0x1p-24F;
  };
  const float hue = 6 * turn(0x61C88647, palette * 0x8CCCCCCC);
  const float saturation = 0.85F - 0.45F * turn(0x3EC056EF, 0);
  const float brightness = 1 - 0.3F * turn(0x6E1EF25B, 0);
  const auto channel = [=](float strength) {
    return brightness * (1 - saturation * (1 - within_one(strength)));
  };
  return packed(
      {channel(fabsf(hue - 3) - 1), channel(2 - fabsf(hue - 2)), channel(2 - fabsf(hue - 4)), 1});
}

VOXSCOPE_SHARED std::uint32_t label_colour(std::uint32_t label, const LabelColourTable& table,
                                           std::uint32_t palette) {
  const int index = table.find(label);
  return table.is_of(index, label) ? table.entries[index].colour : automatic_colour(label, palette);
}

/// Which labels show. 0 is the background, and shows only if it is the one.
struct LabelFilter {
  bool shows_one = false;
  std::uint32_t only = 0;
  std::uint32_t first_overlap = 0;  ///< Labels from this one on are overlaps. 0 if there are none.
  std::uint32_t palette = 0;        ///< Of the labels that the table does not have.
  bool hides_some = false;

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
    if (shows_one) return holds(label, only, table);
    if (label == 0 || !hides_some) return label != 0;
    const int index = table.find(label);
    return !table.is_of(index, label) || table.entries[index].colour != 0;
  }
  /// Whether every segment that shows at a voxel is also at one of another segmentation.
  [[nodiscard]] VOXSCOPE_SHARED bool is_within(std::uint32_t label, const LabelColourTable& table,
                                               const LabelFilter& other, std::uint32_t other_label,
                                               const LabelColourTable& other_table) const {
    if (shows_one || !is_overlap(label))
      return other.holds(other_label, shows_one ? only : label, other_table);
    for (int index = table.find(label); table.is_of(index, label); ++index) {
      if (!other.holds(other_label, table.entries[index].segment, other_table)) return false;
    }
    return true;
  }
  /// 0 if it does not show.
  [[nodiscard]] VOXSCOPE_SHARED std::uint32_t colour(std::uint32_t label,
                                                     const LabelColourTable& table) const {
    return shows(label, table) ? label_colour(shows_one ? only : label, table, palette) : 0;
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

/// Where two segmentations are compared: which of them has a label there.
enum class Agreement : std::uint8_t { only_a, only_b, both, different };

/// People who confuse red and green can tell them apart, and none is a grey.
constexpr std::uint32_t colour_for(Agreement agreement) {
  if (agreement == Agreement::only_a) return solid(0xFF7A1A);
  if (agreement == Agreement::only_b) return solid(0x2E8CFF);
  return agreement == Agreement::both ? solid(0x14A87A) : solid(0xE64DE0);
}

}  // namespace voxscope
