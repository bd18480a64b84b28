// What is known of a segmentation besides its voxels.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace voxscope {

/// Red, green and blue, from 0 to 1.
using Colour = std::array<float, 3>;

/// From 0xRRGGBB.
constexpr Colour colour_of(std::uint32_t rgb) {
  const auto channel = [rgb](int shift) { return static_cast<float>(rgb >> shift & 255) / 255; };
  return {channel(16), channel(8), channel(0)};
}

/// A segment's number: any 64-bit integer, signed or not. 0 is the background.
using Label = __int128;

struct LabelEntry {
  std::string name;
  std::optional<Colour> colour;
};
using LabelTable = std::map<Label, LabelEntry>;

/// A segment whose voxels are those with this value in one frame and component.
struct Mask {
  std::uint32_t label;
  std::int64_t frame;
  std::int64_t component;
  double value;
};

/// A voxel holds its segment's label or, if it is in several, the number of that overlap.
struct Segments {
  LabelTable table;
  /// The labels in each, the smallest segment first. Their numbers are above every label.
  std::map<Label, std::vector<std::uint32_t>> overlaps;
  /// If there are any, the voxels are these, and are still to be put together.
  std::vector<Mask> masks;

  /// Of a voxel that holds this number.
  [[nodiscard]] std::vector<Label> labels_in(Label number) const {
    if (const auto found = overlaps.find(number); found != overlaps.end())
      return {found->second.begin(), found->second.end()};
    return {number};
  }
  /// Empty if it has none.
  [[nodiscard]] std::string name_of(Label label) const {
    const auto found = table.find(label);
    return found == table.end() ? "" : found->second.name;
  }
  /// Its number, and then any name.
  [[nodiscard]] std::string title_of(Label label) const;
};

}  // namespace voxscope
