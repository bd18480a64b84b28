#include <hdf5.h>

#include <algorithm>

#include "volume/readers/array_shape.hpp"
#include "volume/readers/reader.hpp"

namespace voxscope {
namespace {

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

struct Dataset {
  std::string path;
  DType dtype;
  std::vector<std::int64_t> fastest_first;
};

std::optional<DType> number_type(hid_t type) {
  const auto size = static_cast<std::int64_t>(H5Tget_size(type));
  switch (H5Tget_class(type)) {
    case H5T_FLOAT: return dtype_of('f', size);
    case H5T_INTEGER: return dtype_of(H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i', size);
    // h5py writes bool as an enumeration.
    case H5T_ENUM:
      if (size == 1 && H5Tget_nmembers(type) == 2) return DType::boolean;
      return number_type(Handle(check(H5Tget_super(type))).get());
    default: return std::nullopt;
  }
}

std::optional<Dataset> inspect(hid_t file, const std::string& path) {
  const Handle dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
  if (!dataset) return std::nullopt;
  const std::optional<DType> dtype = number_type(Handle(check(H5Dget_type(dataset.get()))).get());
  const Handle space(check(H5Dget_space(dataset.get())));
  std::vector<hsize_t> lengths(
      static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space.get()))));
  check(H5Sget_simple_extent_dims(space.get(), lengths.data(), nullptr));
  if (!dtype || lengths.empty()) return std::nullopt;
  return Dataset{
      .path = path, .dtype = *dtype, .fastest_first = {lengths.rbegin(), lengths.rend()}};
}

/// Volumes if there are any, else images; and the one asked for, whatever it is.
std::vector<Dataset> candidates(hid_t file, const std::string& wanted) {
  std::vector<std::string> paths;
  check(H5Lvisit2(
      file, H5_INDEX_NAME, H5_ITER_INC,
      [](hid_t /*group*/, const char* name, const H5L_info2_t* link, void* list) {
        if (link->type == H5L_TYPE_HARD) {
          static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
        }
        return 0;
      },
      &paths));
  if (!wanted.empty() && std::ranges::count(paths, wanted) == 0) paths.push_back(wanted);

  std::vector<Dataset> datasets;
  std::size_t least_rank = 2;
  for (const std::string& path : paths) {
    if (const auto dataset = inspect(file, path)) {
      datasets.push_back(*dataset);
      if (dataset->fastest_first.size() >= 3) least_rank = 3;
    }
  }
  std::erase_if(datasets, [&](const Dataset& dataset) {
    return dataset.fastest_first.size() < least_rank && dataset.path != wanted;
  });
  if (datasets.empty()) refuse("it holds no dataset of numbers with two or more axes");
  return datasets;
}

void check_readable(hid_t dataset, std::int64_t size) {
  const Handle properties(check(H5Dget_create_plist(dataset)));
  for (int i = 0; i < H5Pget_nfilters(properties.get()); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties.get(), static_cast<unsigned>(i), nullptr,
                                               nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      refuse(
          "it is compressed with HDF5 filter {} ({}), which is not installed. Point "
          "HDF5_PLUGIN_PATH at it, or save with gzip",
          filter, name.data());
    }
  }
  const bool stored_here = H5Pget_layout(properties.get()) != H5D_VIRTUAL &&
                           H5Pget_external_count(properties.get()) == 0;
  if (stored_here && H5Dget_storage_size(dataset) == 0) {
    refuse("the dataset claims {} bytes, but nothing was ever written to it", size);
  }
}

/// In slabs of whole chunks along the slowest axis, for progress, with no chunk decoded twice.
void read_values(hid_t dataset, const Dataset& about, Storage& out, Progress& progress) {
  std::vector<hsize_t> count(about.fastest_first.rbegin(), about.fastest_first.rend());
  std::vector<hsize_t> start(count.size());
  std::vector<hsize_t> chunk(count.size(), 1);
  const Handle properties(check(H5Dget_create_plist(dataset)));
  if (H5Pget_layout(properties.get()) == H5D_CHUNKED) {
    check(H5Pget_chunk(properties.get(), static_cast<int>(chunk.size()), chunk.data()));
  }
  const hsize_t layers = count[0];
  const hsize_t layer_bytes = static_cast<hsize_t>(out.size()) / layers;
  const hsize_t step = chunk[0] * std::max<hsize_t>(1, (16U << 20) / (layer_bytes * chunk[0]));

  const Handle stored_type(check(H5Dget_type(dataset)));
  const Handle type(check(H5Tget_native_type(stored_type.get(), H5T_DIR_ASCEND)));
  if (std::cmp_not_equal(H5Tget_size(type.get()), size_of(about.dtype))) {
    refuse("its type of number has no match on this machine");
  }
  const Handle space(check(H5Dget_space(dataset)));
  for (; start[0] < layers; start[0] += step) {
    count[0] = std::min(step, layers - start[0]);
    check(H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                              nullptr));
    const Handle slab(
        check(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr)));
    check(H5Dread(dataset, type.get(), slab.get(), space.get(), H5P_DEFAULT,
                  out.data() + start[0] * layer_bytes));
    progress.report(start[0] + count[0], layers);
  }
}

// The convention of Fiji's HDF5 plug-in, in the order z, y, x.
std::optional<Double3> element_size(hid_t dataset) {
  constexpr const char* name = "element_size_um";
  if (H5Aexists(dataset, name) <= 0) return std::nullopt;
  const Handle attribute(check(H5Aopen(dataset, name, H5P_DEFAULT)));
  const Handle space(check(H5Aget_space(attribute.get())));
  Double3 size{};
  if (H5Sget_simple_extent_npoints(space.get()) != 3 ||
      H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, size.data()) < 0) {
    return std::nullopt;
  }
  return Double3{size[2], size[1], size[0]};
}

}  // namespace

Volume read_hdf5(const ReadRequest& request) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)));
  // A lock would make the user's own program fail when it rewrites the file.
  check(H5Pset_file_locking(access.get(), false, true));
  const Handle file(check(H5Fopen(request.path.c_str(), H5F_ACC_RDONLY, access.get())));

  const bool is_rooted = request.dataset.empty() || request.dataset.starts_with('/');
  const std::string wanted = is_rooted ? request.dataset : "/" + request.dataset;
  const std::vector<Dataset> datasets = candidates(file.get(), wanted);
  Volume volume;
  for (const Dataset& dataset : datasets) {
    std::string shape;
    for (const std::int64_t length : dataset.fastest_first) {
      shape += fmt::format("{}{}", shape.empty() ? "" : "×", length);
    }
    volume.choices.push_back({dataset.path, fmt::format("{} {}", shape, name_of(dataset.dtype))});
  }
  const Dataset& chosen = datasets[choose(volume.choices, wanted, "datasets")];
  volume.layout = layout_of_shape(chosen.fastest_first, chosen.dtype);

  const Handle dataset(check(H5Dopen2(file.get(), chosen.path.c_str(), H5P_DEFAULT)));
  check_readable(dataset.get(), span_bytes(volume.layout));
  const std::shared_ptr<Storage> storage = request.allocate(span_bytes(volume.layout));
  read_values(dataset.get(), chosen, *storage, *request.progress);
  volume.storage = storage;
  volume.geometry.spacing = element_size(dataset.get());
  volume.unit = "um";
  return volume;
}

}  // namespace voxscope
