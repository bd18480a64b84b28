// Checked HDF5 calls. The library is not thread-safe, and is used only in workers.
#pragma once

#include <hdf5.h>

#include "volume/volume.hpp"

namespace voxscope::hdf5 {

using Handle = OwnedId<hid_t, H5Idec_ref>;

/// Throws with the innermost cause on HDF5's error stack if a call returned a negative number.
template <class Result>
Result check(Result result) {
  if (result >= 0) return result;
  std::string cause;
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
        *static_cast<std::string*>(text) = error->desc;
        return 0;
      },
      &cause);
  refuse("HDF5 cannot read it: {}", cause);
}

/// From a call that gives a name's length when it has no buffer.
std::string name_from(const auto& call) {
  std::string name(static_cast<std::size_t>(check(call(nullptr, 0))), '\0');
  check(call(name.data(), name.size() + 1));
  return name;
}

inline Path file_of(hid_t object) {
  return name_from([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

inline Handle open_file(const Path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)));
  // A lock would make the user's own program fail when it rewrites the file.
  check(H5Pset_file_locking(access.get(), false, true));
  return Handle(check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get())));
}

inline std::vector<std::int64_t> lengths_of(hid_t dataset) {
  const Handle space(check(H5Dget_space(dataset)));
  std::vector<hsize_t> lengths(
      static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space.get()))));
  check(H5Sget_simple_extent_dims(space.get(), lengths.data(), nullptr));
  return {lengths.begin(), lengths.end()};
}

}  // namespace voxscope::hdf5
