#include "volume/readers/hdf5/hdf5_dataset.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/hdf5/hdf5_filters.hpp"

namespace voxscope::hdf5 {
namespace {

std::optional<Hdf5Element> number_of(hid_t type) {
  const auto size = static_cast<std::int64_t>(H5Tget_size(type));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_FLOAT && size == 2) {
    constexpr std::size_t half_bias = 15;
    if (H5Tget_ebias(type) != half_bias)
      return Hdf5Element{DType::float32, Handle(check(H5Tcopy(H5T_NATIVE_FLOAT)))};
    Hdf5Element half{DType::float16, Handle(check(H5Tcopy(type)))};
    check(H5Tset_order(half.memory_type.get(), H5T_ORDER_LE));
    return half;
  }
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM && kind != H5T_BITFIELD)
    return std::nullopt;
  Handle native(check(H5Tget_native_type(type, H5T_DIR_ASCEND)));
  const bool is_signed =
      kind != H5T_FLOAT && kind != H5T_BITFIELD && H5Tget_sign(type) == H5T_SGN_2;
  std::optional<DType> dtype = dtype_of(kind == H5T_FLOAT ? 'f' : (is_signed ? 'i' : 'u'),
                                        static_cast<std::int64_t>(H5Tget_size(native.get())));
  // h5py writes bool as an enumeration.
  if (kind == H5T_ENUM && size == 1 && H5Tget_member_index(type, "TRUE") >= 0)
    dtype = DType::boolean;
  if (!dtype) return std::nullopt;
  return Hdf5Element{*dtype, std::move(native)};
}

std::optional<Hdf5Element> array_of(hid_t type) {
  std::optional<Hdf5Element> element = number_of(Handle(check(H5Tget_super(type))).get());
  if (!element) return element;
  std::vector<hsize_t> lengths(static_cast<std::size_t>(check(H5Tget_array_ndims(type))));
  check(H5Tget_array_dims2(type, lengths.data()));
  element->lengths = {lengths.begin(), lengths.end()};
  element->memory_type = Handle(check(H5Tarray_create2(
      element->memory_type.get(), static_cast<unsigned>(lengths.size()), lengths.data())));
  return element;
}

std::optional<Hdf5Element> record_of(hid_t type) {
  const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type)));
  std::optional<Hdf5Element> element;
  Handle record;
  std::string initials;
  for (unsigned i = 0; i < count; ++i) {
    std::optional<Hdf5Element> field = number_of(Handle(check(H5Tget_member_type(type, i))).get());
    const Owned<char, H5free_memory> name(H5Tget_member_name(type, i));
    if (!field || !name || (element && field->dtype != element->dtype)) return std::nullopt;
    const auto size = static_cast<std::size_t>(size_of(field->dtype));
    if (i == 0) record = Handle(check(H5Tcreate(H5T_COMPOUND, count * size)));
    check(H5Tinsert(record.get(), name.get(), i * size, field->memory_type.get()));
    initials += lower_case(name.get()).substr(0, 1);
    element = std::move(field);
  }
  if (!element) return element;
  // "r" and "i" from h5py, "real" and "imag" from MATLAB.
  element->is_complex = initials == "ri";
  if (!element->is_complex) element->lengths = {count};
  element->memory_type = std::move(record);
  return element;
}

void check_filters(hid_t properties) {
  register_filters();
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties, static_cast<unsigned>(i), nullptr,
                                               nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      refuse(
          "it is compressed with HDF5 filter {} ({}), which is not installed. Point "
          "HDF5_PLUGIN_PATH at it, or save with gzip",
          filter, name.data());
    }
  }
}

void check_external_files(hid_t properties, const Path& folder, std::uintmax_t needed,
                          Volume& volume) {
  for (int i = 0; i < H5Pget_external_count(properties) && needed > 0; ++i) {
    std::array<char, 4096> name{};
    off_t offset = 0;
    hsize_t size = 0;
    check(H5Pget_external(properties, static_cast<unsigned>(i), name.size() - 1, name.data(),
                          &offset, &size));
    const Path& file = volume.files.emplace_back(folder / name.data());
    const std::uintmax_t share = std::min<std::uintmax_t>(size, needed);
    std::error_code absent;
    if (file_size(file, absent) < static_cast<std::uintmax_t>(offset) + share || absent)
      refuse("its data file {} is missing or too short", file.string());
    needed -= share;
  }
}

/// HDF5 looks beside the file, by the name as given and then by its last part.
bool find_virtual_source(const Path& own, const Path& name, const std::string& path,
                         Volume& volume) {
  for (const Path& file :
       {name == "." ? own : own.parent_path() / name, name, own.parent_path() / name.filename()}) {
    std::error_code absent;
    if (!is_regular_file(file, absent)) continue;
    volume.files.push_back(file);
    try {
      return static_cast<bool>(open_dataset(open_file(file).get(), path));
    } catch (const InputError&) {
      return false;
    }
  }
  return false;
}

void check_virtual_sources(hid_t properties, const Path& own, Volume& volume) {
  std::size_t count = 0;
  check(H5Pget_virtual_count(properties, &count));
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < count; ++i) {
    allow_work_on(0);
    const std::string file = name_from([&](char* name, std::size_t size) {
      return H5Pget_virtual_filename(properties, i, name, size);
    });
    const std::string path = name_from([&](char* name, std::size_t size) {
      return H5Pget_virtual_dsetname(properties, i, name, size);
    });
    // With a numbered name, the dataset is as long as there are sources.
    const bool is_numbered = (file + path).find("%b") != std::string::npos;
    if (!is_numbered && !find_virtual_source(own, file, path, volume))
      missing.push_back(fmt::format("{} in {}", path, file));
  }
  if (missing.size() == count && count > 0)
    refuse("it is a virtual dataset, and its source {} cannot be opened", missing[0]);
  if (missing.empty()) return;
  volume.notices.warn(
      Code::missing_data,
      "{} of its {} sources cannot be opened, such as {}. Those parts show the fill "
      "value, which is not data.",
      missing.size(), count, missing[0]);
}

}  // namespace

std::optional<Hdf5Element> element_of(hid_t dataset) {
  const Handle type(check(H5Dget_type(dataset)));
  if (H5Tget_class(type.get()) == H5T_ARRAY) return array_of(type.get());
  return H5Tget_class(type.get()) == H5T_COMPOUND ? record_of(type.get()) : number_of(type.get());
}

Handle open_dataset(hid_t file, const std::string& path) {
  const Handle access(check(H5Pcreate(H5P_DATASET_ACCESS)));
  // Raw data files are beside the HDF5 file, and not in the present folder.
  check(H5Pset_efile_prefix(access.get(), "${ORIGIN}"));
  return Handle(H5Dopen2(file, path.c_str(), access.get()));
}

void check_values_exist(hid_t dataset, Volume& volume) {
  const Handle properties(check(H5Dget_create_plist(dataset)));
  const Path own = volume.files.emplace_back(file_of(dataset));
  const std::int64_t bytes = span_bytes(volume.layout);
  check_filters(properties.get());
  if (H5Pget_layout(properties.get()) == H5D_VIRTUAL)
    return check_virtual_sources(properties.get(), own, volume);
  if (H5Pget_external_count(properties.get()) > 0) {
    const Handle space(check(H5Dget_space(dataset)));
    const auto count =
        static_cast<std::uintmax_t>(check(H5Sget_simple_extent_npoints(space.get())));
    return check_external_files(properties.get(), own.parent_path(),
                                count * H5Tget_size(Handle(check(H5Dget_type(dataset))).get()),
                                volume);
  }
  allow_work_on(static_cast<std::int64_t>(file_size(own)));
  H5D_space_status_t status{};
  check(H5Dget_space_status(dataset, &status));
  if (status == H5D_SPACE_STATUS_NOT_ALLOCATED)
    refuse("the dataset claims {} bytes, but nothing was ever written to it", bytes);
  if (status == H5D_SPACE_STATUS_PART_ALLOCATED)
    volume.notices.warn(Code::missing_data,
                        "Some of its chunks were never written, and show the fill value.");
}

}  // namespace voxscope::hdf5
