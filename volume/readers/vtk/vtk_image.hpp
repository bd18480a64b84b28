// What VTK's legacy and XML image files have in common.
#pragma once

#include "volume/readers/reader.hpp"

namespace voxscope {

/// A box of points, by its first and last index on each axis.
struct VtkExtent {
  Int3 first{};
  Int3 last{-1, -1, -1};

  /// From x0 x1 y0 y1 z0 z1.
  static VtkExtent of(const std::array<std::int32_t, 6>& bounds);
  /// Of its points, or of the cells between them. Throws InputError if it is empty.
  [[nodiscard]] Int3 dims(bool of_cells) const;
  bool operator==(const VtkExtent&) const = default;
};

struct VtkGrid {
  VtkExtent extent;
  std::optional<Double3> spacing;
  Double3 origin{};
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
};

struct VtkArray {
  std::string name;
  bool of_cells = false;
  bool is_scalars = false;  ///< The file marks it as the image.
  DType dtype = DType::uint8;
  std::int64_t components = 1;

  bool operator==(const VtkArray&) const = default;
};

/// Offers the arrays as the volume's choices, and sets its layout and geometry for the one that the
/// key names, or else for the most likely. Returns the index of that one.
std::size_t describe_vtk_image(const VtkGrid& grid, const std::vector<VtkArray>& arrays,
                               const std::string& key, Volume& volume);

/// Whether an array of the whole dataset is its time, as ParaView and VisIt name that.
bool is_vtk_time(std::string_view name);

}  // namespace voxscope
