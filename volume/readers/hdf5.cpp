// An HDF5 file: which datasets it offers, and what their attributes say.
#include <algorithm>
#include <deque>
#include <regex>
#include <set>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/hdf5_chunks.hpp"
#include "volume/readers/hdf5_dataset.hpp"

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
    const std::optional<Element> element = element_of(object.get());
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

/// An attribute's values; none if it is absent or of another kind.
class Attribute {
 public:
  Attribute(hid_t dataset, const char* name) {
    if (H5Aexists(dataset, name) <= 0) return;
    attribute_ = Handle(check(H5Aopen(dataset, name, H5P_DEFAULT)));
    type_ = Handle(check(H5Aget_type(attribute_.get())));
    const Handle space(check(H5Aget_space(attribute_.get())));
    count_ = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space.get())));
  }

  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> values(count_);
    if (count_ > 0 && H5Aread(attribute_.get(), H5T_NATIVE_DOUBLE, values.data()) < 0) return {};
    return values;
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> values;
    if (count_ == 0 || H5Tget_class(type_.get()) != H5T_STRING) return values;
    if (H5Tis_variable_str(type_.get()) > 0) {
      std::vector<char*> pointers(count_);
      check(H5Aread(attribute_.get(), type_.get(), static_cast<void*>(pointers.data())));
      for (char* pointer : pointers) {
        const Owned<char, H5free_memory> text(pointer);
        values.emplace_back(text ? text.get() : "");
      }
      return values;
    }
    const std::size_t size = H5Tget_size(type_.get());
    std::string all(count_ * size, '\0');
    check(H5Aread(attribute_.get(), type_.get(), all.data()));
    for (std::size_t i = 0; i < count_; ++i)
      values.emplace_back(trimmed(all.substr(i * size, size)));
    return values;
  }

 private:
  Handle attribute_;
  Handle type_;
  std::size_t count_ = 0;
};

/// From HDF5's own labels, or from ilastik's.
std::string labelled_roles(hid_t dataset, std::size_t rank) {
  std::string roles;
  for (const std::string& label : Attribute(dataset, "DIMENSION_LABELS").texts())
    roles += role_named(label);
  for (const std::string& tags : Attribute(dataset, "axistags").texts()) {
    static const std::regex key(R"key("key": ?"(\w{1,9})")key");
    roles.clear();
    for (std::sregex_iterator match(tags.begin(), tags.end(), key), end; match != end; ++match)
      roles += role_named(match->str(1));
  }
  return roles.size() == rank ? roles : std::string(rank, unnamed_role);
}

void read_attributes(hid_t dataset, Volume& volume) {
  // The convention of Fiji's HDF5 plug-in.
  if (const auto size = Attribute(dataset, "element_size_um").numbers(); size.size() == 3) {
    volume.geometry.spacing = {size[2], size[1], size[0]};
    volume.unit = "um";
  }
  // Those of netCDF.
  const auto number = [dataset](const char* name) {
    const std::vector<double> values = Attribute(dataset, name).numbers();
    return values.size() == 1 && std::isfinite(values[0]) ? std::optional(values[0]) : std::nullopt;
  };
  if (const auto slope = number("scale_factor"); slope && *slope != 0) volume.scale.slope = *slope;
  volume.scale.intercept = number("add_offset").value_or(0);
  if (const auto fill = number("_FillValue") ? number("_FillValue") : number("missing_value")) {
    volume.notices.push_back(
        fmt::format("The value {:.9g} marks missing data. It is shown and counted like any other.",
                    volume.scale.real(*fill)));
  }
}

Plan plan_hdf5(const ReadRequest& request) {
  const Handle file = open_file(request.path);
  const bool is_rooted = request.dataset.empty() || request.dataset.starts_with('/');
  const std::string wanted = is_rooted ? request.dataset : "/" + request.dataset;
  const Catalogue catalogue(file.get(), wanted);
  Plan plan;
  Volume& volume = plan.volume;
  for (const std::string& link : catalogue.broken_links) {
    const auto is_image = [](const NamedArray& array) { return array.lengths.size() > 1; };
    if (link.starts_with(wanted + " ") || std::ranges::none_of(catalogue.datasets, is_image))
      refuse("its link {} leads nowhere", link);
  }
  if (!catalogue.broken_links.empty() && wanted.empty()) {
    volume.notices.push_back(
        fmt::format("Its link {} leads nowhere{}.", catalogue.broken_links[0],
                    catalogue.broken_links.size() > 1 ? ", and so do others" : ""));
  }
  const NamedArray& chosen =
      catalogue.datasets[choose_array(catalogue.datasets, volume, wanted, "datasets")];

  const Handle dataset = open_dataset(file.get(), chosen.key);
  const Element element = element_of(check(dataset.get())).value();
  std::vector<std::int64_t> lengths = chosen.lengths;
  std::string roles = labelled_roles(dataset.get(), lengths.size());
  lengths.insert(lengths.end(), element.lengths.begin(), element.lengths.end());
  roles.resize(lengths.size(), 'c');
  volume.is_complex = element.is_complex;
  describe_array(volume, lengths, element.dtype, roles);
  read_attributes(dataset.get(), volume);
  check_values_exist(dataset.get(), volume);
  plan.dataset = chosen.key;
  plan.grid =
      grid_of(dataset.get(), lengths, size_of(element.dtype) * (element.is_complex ? 2 : 1));
  plan.pieces = {{.file = request.path}};
  return plan;
}

}  // namespace

const WorkerFormat hdf5_format{.name = "HDF5", .plan = plan_hdf5, .open = open_decoder};

}  // namespace voxscope
