#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "volume/geometry.hpp"
#include "volume/missing_values.hpp"
#include "volume/segments.hpp"
#include "volume/times.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

struct Series;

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

struct Volume {
  std::string name;
  std::shared_ptr<const Storage> storage;
  Layout layout;
  ValueScale scale;
  Geometry geometry;
  /// From a vector's components to the world, for a file whose axes are not the world's.
  dmat3 vector_axes{1};
  Times times;
  MissingValues missing;             ///< A reader's, until blank_missing_values() has applied them.
  std::optional<DType> stored_type;  ///< The file's, if the values had to be widened for that.
  /// If it repeats slices so that uneven ones show to scale: the volume that it was made from.
  std::shared_ptr<const Volume> uneven_original;
  std::vector<Path> files;      ///< Every file that was read.
  Diagnostics notices;          ///< What the user should know about how it was read.
  std::vector<Choice> choices;  ///< The datasets or series of its source, this one included.
  /// Slowest first. A reader may leave them out if its layout says it all.
  std::vector<Axis> axes;
  std::optional<AxesDoubt> axes_doubt;
  Meaning meaning = Meaning::unknown;
  std::vector<Channel> channels;  ///< As far as the file describes them.
  bool is_complex = false;        ///< Components are pairs of a real and an imaginary part.
  bool is_column_major = false;   ///< Its owner lists the axes fastest first.
  bool is_lowest_white = false;   ///< As in an X-ray film.
  std::int64_t derived_from = 0;  ///< How many components made each magnitude or phase.
  /// Its bytes with the marker of marker.hpp for what was never written, if that is known.
  std::shared_ptr<const Storage> marked;
  /// How often a replay wrote each value of its storage, in 32 bits, if that was traced.
  std::shared_ptr<const Storage> write_counts;
  std::string layout_origin;  ///< ", from its pitch", if the layout had to be worked out.
  /// Its own mipmaps in the same storage, from level 1 on.
  std::optional<std::vector<Layout>> coarser_levels;
  std::optional<double> step;            ///< Its number, if it is one of a series.
  std::shared_ptr<const Series> series;  ///< That of its file, as it was when this was read.
  /// Of an array from show(): each show() of its name begins a run, and they count from 1.
  std::uint64_t program_run = 0;
  /// Of a pyramid: the size of each level, from the finest on, whichever this one is.
  std::vector<Int3> pyramid;
  std::vector<std::string> label_datasets;  ///< Those of its choices that are labels for it.
  Segments segments;                        ///< As far as the file describes its own labels.

  /// Throws InputError for a frame or component that does not exist.
  [[nodiscard]] VoxelView view(std::int64_t frame = 0, std::int64_t component = 0) const;
};

/// The volume that another one is opened over.
struct Scan {
  Layout layout;
  Geometry geometry;
};
/// It may wait until that has been read. Empty if there is none.
using FindScan = std::function<std::optional<Scan>()>;

/// A packed volume of the values given, x fastest.
Volume make_volume(const Int3& dims, DType dtype, std::span<const double> values);

/// A packed volume with a copy of the bytes given.
Volume volume_of_bytes(const Int3& dims, DType dtype, std::span<const std::byte> bytes);

/// Its layout in words, with the type that its file has.
inline std::string describe_as_stored(const Volume& volume) {
  Layout layout = volume.layout;
  layout.dtype = volume.stored_type.value_or(layout.dtype);
  return describe(layout);
}

/// The same volume, no longer tied to its file.
Volume snapshot(Volume volume);

}  // namespace voxscope
