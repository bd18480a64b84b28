#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

using Double3 = std::array<double, 3>;

/// The top three rows of the matrix that takes [i, j, k, 1] to right, anterior, superior.
using Affine = std::array<std::array<double, 4>, 3>;

struct Geometry {
  std::optional<Double3> spacing;
  std::optional<Affine> ras_affine;
  /// The first voxel's centre, if the file gives one other than zero in a space that is not
  /// anatomical.
  std::optional<Double3> origin;
};

/// One axis of a stored array; see axes.hpp.
struct Axis {
  char role;
  std::int64_t length;
  std::int64_t stride;  ///< In bytes.
};

/// Why the roles of the axes may be wrong.
struct AxesDoubt {
  std::string reason;
  std::string other_roles;  ///< The next most likely ones; may be empty.
};

/// Red, green and blue, from 0 to 1.
using Colour = std::array<float, 3>;

/// From 0xRRGGBB.
constexpr Colour colour_of(std::uint32_t rgb) {
  const auto channel = [rgb](int shift) { return static_cast<float>(rgb >> shift & 255) / 255; };
  return {channel(16), channel(8), channel(0)};
}

/// What a file says that its values are.
enum class Meaning : std::uint8_t {
  unknown,
  labels,
  statistic,  ///< Such as a z score.
  rgb,
  channels,
  parts  ///< Components that are no pictures to be added: a vector's, or another colour space's.
};

struct Channel {
  std::string name;
  std::optional<Colour> colour;
};

struct LabelEntry {
  std::string name;
  std::optional<Colour> colour;
};
using LabelTable = std::map<std::int64_t, LabelEntry>;

struct Volume {
  std::string name;
  std::shared_ptr<const Storage> storage;
  Layout layout;
  ValueScale scale;
  Geometry geometry;
  std::string unit;                  ///< Of the spacing; empty if the file names none.
  std::vector<Path> files;           ///< Every file that was read.
  std::vector<std::string> notices;  ///< What the user should know about how it was read.
  std::vector<Choice> choices;       ///< The datasets or series of its source, this one included.
  /// Slowest first. A reader may leave them out if its layout says it all.
  std::vector<Axis> axes;
  std::optional<AxesDoubt> axes_doubt;
  Meaning meaning = Meaning::unknown;
  std::vector<Channel> channels;  ///< As far as the file describes them.
  bool is_complex = false;        ///< Components are pairs of a real and an imaginary part.
  bool is_column_major = false;   ///< Its owner lists the axes fastest first.
  std::int64_t derived_from = 0;  ///< How many components made each magnitude or phase.
  bool has_marker = false;        ///< What was never written holds the marker of marker.hpp.
  std::string layout_origin;      ///< ", from its pitch", if the layout had to be worked out.
  /// Its own mipmaps in the same storage, from level 1 on.
  std::optional<std::vector<Layout>> coarser_levels;
  std::uint64_t update_number = 0;  ///< Counts from 1 for an array that a program has sent.
  /// Of a pyramid: the size of each level, from the finest on, whichever this one is.
  std::vector<Int3> pyramid;
  std::vector<std::string> label_datasets;  ///< Those of its choices that are labels for it.
  LabelTable label_table;                   ///< As far as the file describes its own labels.

  /// Throws InputError for a frame or component that does not exist.
  [[nodiscard]] VoxelView view(std::int64_t frame = 0, std::int64_t component = 0) const;
};

/// A packed volume of the values given, x fastest.
Volume make_volume(const Int3& dims, DType dtype, std::span<const double> values);

/// A packed volume with a copy of the bytes given.
Volume volume_of_bytes(const Int3& dims, DType dtype, std::span<const std::byte> bytes);

/// The same volume, no longer tied to its file.
Volume snapshot(Volume volume);

}  // namespace voxscope
