// The CF conventions, which netCDF files follow, and the HDF5 files and Zarr stores of xarray.
#pragma once

#include "volume/readers/value_coding.hpp"
#include "volume/volume.hpp"

namespace voxscope::cf {

/// An axis of an array, with the variable of the same name if there is one.
struct Dimension {
  std::string name;
  Attributes attributes = [](const char* /*name*/) { return Attribute{}; };
  /// Reads that variable's stored numbers. It is called only for an axis in space or time.
  std::function<std::vector<double>()> read = [] { return std::vector<double>(); };
};

/// For describe_array().
std::string roles_of(std::span<const Dimension> dimensions);

/// Sets the geometry and the times of a volume that has these axes, and perhaps more after them.
void place(Volume& volume, std::span<const Dimension> dimensions);

/// Sets the volume's type, scale and missing values.
void read_coding(Volume& volume, const Attributes& attributes);

/// netCDF fills what was never written with a number of its own, unless a variable names one.
Attributes with_default_fill(Attributes attributes, DType dtype);

}  // namespace voxscope::cf
