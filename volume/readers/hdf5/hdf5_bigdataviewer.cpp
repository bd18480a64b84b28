// BigDataViewer: a dataset for each time point, setup and level. A setup is a channel, tile or
// angle, and an XML file says where each lies.
#include <pugixml.hpp>

#include <algorithm>
#include <regex>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"

namespace voxscope::hdf5 {
namespace {

class SpimData {
 public:
  SpimData() = default;
  explicit SpimData(const Path& file) : path(file) {
    const auto bytes = map_file(file);
    allow_work_on(bytes->size());
    const auto parsed = document_.load_buffer(bytes->text().data(), bytes->text().size());
    if (!parsed) refuse("{} is corrupt: {}", file.filename().string(), parsed.description());
    for (const pugi::xml_node it : root().child("ViewRegistrations").children("ViewRegistration"))
      registrations_[{it.attribute("timepoint").as_int(), it.attribute("setup").as_int()}] = it;
  }

  [[nodiscard]] Path data_file() const {
    const pugi::xml_node loader = root().first_element_by_path("SequenceDescription/ImageLoader");
    if (loader.child("hdf5").empty()) {
      refuse("its images are stored as {}, and not as HDF5. Open those files or that folder",
             excerpt(loader.attribute("format").value()));
    }
    return path.parent_path() / trimmed(root().child_value("BasePath")) /
           trimmed(loader.child_value("hdf5"));
  }

  [[nodiscard]] std::string channel_name(int setup) const {
    const int id = setup_node(setup).child("attributes").child("channel").text().as_int(-1);
    for (const pugi::xml_node channel :
         setups().find_child_by_attribute("Attributes", "name", "channel").children("Channel")) {
      if (channel.child("id").text().as_int() == id) return channel.child_value("name");
    }
    return "";
  }

  [[nodiscard]] Geometry geometry_of(int time, int setup) const {
    const pugi::xml_node voxel = setup_node(setup).child("voxelSize");
    const std::vector<double> size = numbers_in(voxel.child("size"), 3);
    std::string unit = standard_unit(voxel.child_value("unit"));
    if (unit == "px" || unit.starts_with("pixel")) unit.clear();
    const auto found = registrations_.find({time, setup});
    if (found == registrations_.end())
      return size.empty() ? Geometry{} : Geometry::of_spacing({size[0], size[1], size[2]}, unit);
    // The last transform acts first, and is the calibration.
    Geometry geometry{.kind = Geometry::Kind::placed, .unit = unit};
    double calibrated_width = 1;
    for (const pugi::xml_node transform : found->second.children("ViewTransform")) {
      const std::vector<double> numbers = numbers_in(transform.child("affine"), 12);
      if (numbers.empty()) continue;
      const Geometry outer = geometry;
      const auto column = [&](std::size_t j) {
        return dvec3(numbers[j], numbers[4 + j], numbers[8 + j]);
      };
      for (std::size_t j = 0; j < 3; ++j) geometry.set_column(j, outer.axes() * column(j));
      geometry.set_column(3, outer.place_of(column(3)));
      calibrated_width = length(column(0));
    }
    // BigStitcher's world counts in pixels.
    for (std::size_t j = 0; !size.empty() && j < 4; ++j)
      geometry.set_column(j, geometry.column(j) * (size[0] / calibrated_width));
    return geometry;
  }

  [[nodiscard]] pugi::xml_node root() const { return document_.child("SpimData"); }

  Path path;

 private:
  static std::vector<double> numbers_in(pugi::xml_node node, std::size_t count) {
    std::vector<double> numbers;
    for (const std::string_view word : words(node.child_value()))
      numbers.push_back(decimal_in(word, node.name()));
    if (!numbers.empty() && numbers.size() != count)
      refuse("its {} has {} numbers, and not {}", node.name(), numbers.size(), count);
    return numbers;
  }
  [[nodiscard]] pugi::xml_node setups() const {
    return root().first_element_by_path("SequenceDescription/ViewSetups");
  }
  [[nodiscard]] pugi::xml_node setup_node(int setup) const {
    return setups().find_child([setup](pugi::xml_node it) {
      return it.name() == std::string_view("ViewSetup") &&
             it.child("id").text().as_int(-1) == setup;
    });
  }

  pugi::xml_document document_;
  std::map<std::pair<int, int>, pugi::xml_node> registrations_;
};

/// Of names such as "s03" or "t00012".
std::vector<int> numbers_after(char letter, const std::vector<std::string>& names) {
  std::vector<int> numbers;
  for (const std::string& name : names) {
    const auto number = name.starts_with(letter) ? parse_number<int>(name.substr(1)) : std::nullopt;
    if (number >= 0) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string cells_path(int time, int setup, std::size_t level) {
  return fmt::format("/t{:05}/s{:02}/{}/cells", time, setup, level);
}

struct Setup {
  int number;
  int first_time;
  std::vector<double> factors;  ///< x, y and z for each level.
  PerAxis lengths;
  Geometry geometry;

  [[nodiscard]] bool is_channel_of(const Setup& other) const {
    return geometry.is_known() && geometry == other.geometry && lengths == other.lengths &&
           factors == other.factors;
  }
};

std::vector<Setup> setups_in(hid_t file, const std::vector<int>& numbers,
                             const std::vector<int>& times, const SpimData& description) {
  std::vector<Setup> setups;
  for (const int number : numbers) {
    std::vector<double> factors =
        read_numbers(open_object(file, fmt::format("/s{:02}/resolutions", number)));
    const auto time = std::ranges::find_if(times, [&](int it) {
      return static_cast<bool>(open_object(file, cells_path(it, number, 0)));
    });
    if (factors.empty() || factors.size() % 3 != 0 || time == times.end()) continue;
    if (!std::ranges::all_of(factors, [](double it) { return it >= 1 && it < max_axis_length; }))
      refuse("corrupt: the resolutions of its setup {} make no sense", number);
    setups.push_back({number, *time, std::move(factors),
                      lengths_of(open_object(file, cells_path(*time, number, 0)).get()),
                      description.geometry_of(*time, number)});
  }
  return setups;
}

DatasetStack stack_of(hid_t file, const std::vector<Setup>& setups, const std::vector<int>& times,
                      Volume& volume) {
  const Setup& first = setups[0];
  DatasetStack stack{.outer = {std::ssize(times), std::ssize(setups)}, .roles = "tczyx"};
  for (std::size_t i = 0; i < first.factors.size() / 3; ++i) {
    const Handle cells = open_object(file, cells_path(first.first_time, first.number, i));
    if (!cells || lengths_of(cells.get()).size() != 3)
      refuse("its level {} is missing or damaged", i);
    DatasetStack::Level& level = stack.levels.emplace_back(
        lengths_of(cells.get()),
        std::vector{first.factors[3 * i + 2], first.factors[3 * i + 1], first.factors[3 * i]});
    for (const int time : times) {
      for (const Setup& setup : setups) {
        const std::string path = cells_path(time, setup.number, i);
        const Handle part = open_object(file, path);
        if (part && lengths_of(part.get()) != level.lengths)
          refuse("its time points differ in size. Name one, as in --dataset {}", path);
        level.parts.push_back({part ? path : ""});
      }
    }
  }
  if (const auto absent =
          std::ranges::count(stack.levels[0].parts, "", &DatasetStack::Part::dataset)) {
    volume.notices.warn(Code::missing_data,
                        "{} of its views are missing. They show zeros, which are not data.",
                        absent);
  }
  return stack;
}

std::optional<Plan> plan_views(hid_t file, const ReadRequest& request, const auto& describe) {
  const std::vector<std::string> names = members_of(open_object(file, "/"));
  std::vector<int> times = numbers_after('t', names);
  std::vector<int> numbers = numbers_after('s', names);
  if (setups_in(file, numbers, times, {}).empty()) return std::nullopt;
  static const std::regex one(R"(/t(\d{1,9})/s(\d{1,9})/(\d{1,9})/cells)");
  std::smatch match;
  const bool names_one = std::regex_match(request.dataset, match, one);
  if (!names_one && request.dataset.rfind('/') + 1 > 1) return std::nullopt;
  if (names_one) {
    times = {std::stoi(match[1])};
    numbers = {std::stoi(match[2])};
  }
  const SpimData description = describe();
  std::vector<Setup> setups = setups_in(file, numbers, times, description);
  if (setups.empty()) return std::nullopt;

  Plan plan;
  Volume& volume = plan.volume;
  std::vector<Setup> leaders;
  for (const Setup& setup : setups) {
    if (std::ranges::any_of(leaders, [&](const Setup& it) { return setup.is_channel_of(it); }))
      continue;
    leaders.push_back(setup);
    volume.choices.push_back({names_one ? request.dataset : fmt::format("/s{:02}", setup.number),
                              fmt::format("Setup {}", setup.number)});
  }
  const Setup leader = leaders[choose_or(0, volume, request.dataset, "views")];
  std::erase_if(setups, [&](const Setup& it) {
    return it.number != leader.number && !it.is_channel_of(leader);
  });
  const DatasetStack stack = stack_of(file, setups, times, volume);
  const auto level = static_cast<std::size_t>(names_one ? std::stoi(match[3]) : request.level);
  plan_stack(file, stack, level, plan);
  // Java has no unsigned types. Files that do mean signed values say so.
  const Handle group = open_object(file, fmt::format("/s{:02}", leader.number));
  const DType stored = volume.layout.dtype;
  if (kind_of(stored) == 'i' && !attribute_of(group, "dataType").text.starts_with("int"))
    volume.layout.dtype = dtype_of('u', size_of(stored)).value();
  volume.geometry = leader.geometry;
  if (volume.geometry.is_known()) shrink_geometry(volume.geometry, stack.levels[level].shrink);
  volume.meaning = Meaning::channels;
  for (const Setup& setup : setups)
    volume.channels.push_back({description.channel_name(setup.number)});
  if (!description.path.empty()) volume.files.push_back(description.path);
  if (std::ranges::any_of(times, [&](int time) {
        const Geometry own = description.geometry_of(time, leader.number);
        return own.kind == leader.geometry.kind && own != leader.geometry;
      }))
    volume.notices.warn(
        Code::geometry,
        "Its time points are registered differently, and all are shown where the first lies.");
  return plan;
}

}  // namespace

std::optional<Plan> plan_bigdataviewer(hid_t file, const ReadRequest& request) {
  return plan_views(file, request, [&] {
    const std::optional<Path> xml = companion_file(request.path, ".xml");
    return xml ? SpimData(*xml) : SpimData();
  });
}

Plan plan_bigdataviewer_xml(ReadRequest request) {
  const Path xml = request.path;
  request.path = SpimData(xml).data_file();
  std::optional<Plan> plan = naming_file(request.path, {.path = xml}, [&] {
    return plan_views(open_file(request.path).get(), request, [&] { return SpimData(xml); });
  });
  if (!plan) refuse("{} holds no such view", request.path.filename().string());
  return std::move(*plan);
}

}  // namespace voxscope::hdf5
