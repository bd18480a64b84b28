// An HDF5 file: which datasets it offers, and what their attributes say.
#include <algorithm>
#include <deque>
#include <regex>
#include <set>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/cf_conventions.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/hdf5/hdf5_chunks.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"
#include "volume/readers/hdf5/hdf5_dataset.hpp"

namespace voxscope {
namespace {

using namespace hdf5;

/// The datasets of numbers that links of any kind lead to, each under one name.
class Catalogue {
 public:
  Catalogue(hid_t file, const std::string& wanted) : file_(file) {
    if (!wanted.empty()) add(wanted, false);
    // Hard links go first, so that a dataset is listed under its own name.
    add("/", false);
    for (; !other_links_.empty(); other_links_.pop_front()) add(other_links_.front(), true);
    std::ranges::sort(datasets, {}, &NamedArray::key);
  }

  std::vector<NamedArray> datasets;
  std::vector<std::string> broken_links;

 private:
  void add(const std::string& path, bool is_link) {
    allow_work_on(0);
    const Handle object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
    if (!object && is_link) broken_links.push_back(path + target_of(path));
    if (!object) return;
    H5O_info2_t about{};
    check(H5Oget_info3(object.get(), &about, H5O_INFO_BASIC));
    const std::string token(reinterpret_cast<const char*>(&about.token), sizeof about.token);
    if (!seen_.emplace(weakly_canonical(file_of(object.get())), token).second) return;
    if (about.type == H5O_TYPE_GROUP) add_members(object.get(), path == "/" ? "" : path);
    if (about.type != H5O_TYPE_DATASET) return;
    const std::optional<Hdf5Element> element = element_of(object.get());
    std::vector<std::int64_t> lengths = lengths_of(object.get());
    if (element && !lengths.empty())
      datasets.push_back({path, lengths, element->dtype, element->is_complex});
  }

  void add_members(hid_t group, const std::string& path) {
    constexpr std::ptrdiff_t deepest = 200;
    if (std::ranges::count(path, '/') > deepest) refuse("its groups nest deeper than {}", deepest);
    using Links = std::vector<std::pair<std::string, bool>>;
    Links links;
    allow_work_on(static_cast<std::int64_t>(file_size(file_of(group))));
    check(H5Literate2(
        group, H5_INDEX_NAME, H5_ITER_INC, nullptr,
        [](hid_t /*group*/, const char* name, const H5L_info2_t* link, void* list) {
          static_cast<Links*>(list)->emplace_back(name, link->type == H5L_TYPE_HARD);
          return 0;
        },
        &links));
    for (const auto& [name, is_hard] : links) {
      if (is_hard) add(fmt::format("{}/{}", path, name), false);
      if (!is_hard) other_links_.push_back(fmt::format("{}/{}", path, name));
    }
  }

  /// " to FILE" for an external link.
  [[nodiscard]] std::string target_of(const std::string& path) const {
    H5L_info2_t link{};
    if (H5Lget_info2(file_, path.c_str(), &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL)
      return "";
    std::vector<char> value(link.u.val_size);
    const char* file = nullptr;
    check(H5Lget_val(file_, path.c_str(), value.data(), value.size(), H5P_DEFAULT));
    check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, nullptr));
    return fmt::format(" to {}", file);
  }

  hid_t file_;
  std::set<std::pair<Path, std::string>> seen_;
  std::deque<std::string> other_links_;
};

/// The datasets that HDF5 calls its dimension scales, which are netCDF's dimensions.
std::vector<cf::Dimension> dimensions_of(const Handle& dataset, std::size_t rank) {
  std::vector<cf::Dimension> dimensions(rank);
  if (H5Aexists(dataset.get(), "DIMENSION_LIST") <= 0) return dimensions;
  const Handle attribute(check(H5Aopen(dataset.get(), "DIMENSION_LIST", H5P_DEFAULT)));
  const Handle space(check(H5Aget_space(attribute.get())));
  const Handle type(check(H5Tvlen_create(H5T_STD_REF_OBJ)));
  std::vector<hvl_t> lists(rank);
  if (std::cmp_not_equal(H5Sget_simple_extent_npoints(space.get()), rank) ||
      H5Aread(attribute.get(), type.get(), lists.data()) < 0)
    return dimensions;
  for (std::size_t i = 0; i < rank; ++i) {
    const Owned<void, H5free_memory> references(lists[i].p);
    if (lists[i].len == 0) continue;
    const auto scale = std::make_shared<Handle>(
        H5Rdereference2(dataset.get(), H5P_DEFAULT, H5R_OBJECT, references.get()));
    if (!*scale) continue;
    dimensions[i].name = Path(name_from([&](char* name, std::size_t size) {
                           return H5Iget_name(scale->get(), name, size);
                         })).filename();
    if (attribute_of(*scale, "NAME").text.starts_with("This is a netCDF dimension but not"))
      continue;
    dimensions[i].attributes = [scale](const char* name) { return attribute_of(*scale, name); };
    dimensions[i].read = [scale] { return read_numbers(*scale); };
  }
  return dimensions;
}

/// From HDF5's own labels, or from ilastik's.
void apply_labels(const Handle& dataset, std::vector<cf::Dimension>& dimensions) {
  std::vector<std::string> labels = texts_of(dataset, "DIMENSION_LABELS");
  for (const std::string& tags : texts_of(dataset, "axistags")) {
    static const std::regex key(R"key("key": ?"(\w{1,9})")key");
    labels.clear();
    for (std::sregex_iterator match(tags.begin(), tags.end(), key), end; match != end; ++match)
      labels.push_back(match->str(1));
  }
  for (std::size_t i = 0; labels.size() == dimensions.size() && i < labels.size(); ++i) {
    if (!labels[i].empty()) dimensions[i].name = labels[i];
  }
}

/// No standard says so, but this is where solvers note it.
Times noted_times(hid_t file, const Handle& dataset, std::int64_t frames) {
  const Handle root = open_object(file, "/");
  for (const char* name : {"time", "Time", "t"}) {
    for (const Handle* owner : {&dataset, &root}) {
      if (std::vector<double> found = numbers_of(*owner, name); std::ssize(found) == frames)
        return {std::move(found)};
    }
    const Handle list = open_dataset(file, fmt::format("/{}", name));
    if (list && product_of(lengths_of(list.get())) == frames)
      return {read_numbers(list), time_unit(attribute_of(list, "units").text)};
  }
  return {};
}

void read_attributes(hid_t file, const Handle& dataset, Volume& volume) {
  // The convention of Fiji's HDF5 plug-in.
  if (const auto size = numbers_of(dataset, "element_size_um"); size.size() == 3)
    volume.geometry = Geometry::of_spacing({size[2], size[1], size[0]}, "um");
  if (volume.times.values.empty()) volume.times = noted_times(file, dataset, volume.layout.frames);
  const Attributes own = [&](const char* name) { return attribute_of(dataset, name); };
  const bool is_netcdf =
      H5Aexists(file, "_NCProperties") > 0 || H5Aexists(dataset.get(), "_Netcdf4Coordinates") > 0;
  cf::read_coding(volume, is_netcdf ? cf::with_default_fill(own, volume.layout.dtype) : own);
}

Plan plan_dataset(const Handle& file, const ReadRequest& request) {
  const std::string& wanted = request.dataset;
  const Catalogue catalogue(file.get(), wanted);
  Plan plan;
  Volume& volume = plan.volume;
  for (const std::string& link : catalogue.broken_links) {
    const auto is_image = [](const NamedArray& array) { return array.lengths.size() > 1; };
    if (link.starts_with(wanted + " ") || std::ranges::none_of(catalogue.datasets, is_image))
      refuse("its link {} leads nowhere", link);
  }
  if (!catalogue.broken_links.empty() && wanted.empty()) {
    volume.notices.warn(Code::left_out, "Its link {} leads nowhere{}.", catalogue.broken_links[0],
                        catalogue.broken_links.size() > 1 ? ", and so do others" : "");
  }
  const NamedArray& chosen =
      catalogue.datasets[choose_array(catalogue.datasets, volume, wanted, "datasets")];

  const Handle dataset = open_dataset(file.get(), chosen.key);
  const Hdf5Element element = element_of(check(dataset.get())).value();
  std::vector<std::int64_t> lengths = chosen.lengths;
  std::vector<cf::Dimension> dimensions = dimensions_of(dataset, lengths.size());
  apply_labels(dataset, dimensions);
  std::string roles = cf::roles_of(dimensions);
  lengths.insert(lengths.end(), element.lengths.begin(), element.lengths.end());
  roles.resize(lengths.size(), 'c');
  volume.is_complex = element.is_complex;
  describe_array(volume, lengths, element.dtype, roles);
  cf::place(volume, dimensions);
  read_attributes(file.get(), dataset, volume);
  check_values_exist(dataset.get(), volume);
  plan.grid =
      grid_of(dataset.get(), lengths, size_of(element.dtype) * (element.is_complex ? 2 : 1));
  plan.pieces = {{.file = request.path, .dataset = chosen.key}};
  return plan;
}

Plan plan_hdf5(const ReadRequest& given) {
  ReadRequest request = given;
  if (!request.dataset.empty() && !request.dataset.starts_with('/')) request.dataset.insert(0, "/");
  if (holds_any(read_head(MappedFile(request.path), 1024), {"<SpimData"}))
    return plan_bigdataviewer_xml(request);
  const Handle file = open_file(request.path);
  for (const auto convention : {plan_imaris, plan_bigdataviewer, plan_openpmd, plan_vtkhdf}) {
    if (std::optional<Plan> plan = convention(file.get(), request)) return std::move(*plan);
  }
  return plan_dataset(file, request);
}

}  // namespace

extern "C" const WorkerFormat voxscope_hdf5{.plan = plan_hdf5, .open = open_decoder};

}  // namespace voxscope
