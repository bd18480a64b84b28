// Imaris: a dataset for each level, time point and channel. Its attributes are all text.
#include <regex>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"

namespace voxscope::hdf5 {
namespace {

std::optional<double> number_in(const Handle& object, const std::string& name) {
  const std::string text = attribute_of(object, name.c_str()).text;
  return text.empty() ? std::nullopt : std::optional(decimal_in(text, name));
}

std::string channel_path(std::int64_t level, std::int64_t time, std::int64_t channel) {
  return fmt::format("/DataSet/ResolutionLevel {}/TimePoint {}/Channel {}", level, time, channel);
}

/// The numbers from 0 on for which `path_of` gives something that exists.
PerAxis numbers_in_use(hid_t file, const auto& path_of) {
  PerAxis numbers;
  while (open_object(file, path_of(std::ssize(numbers)))) numbers.push_back(std::ssize(numbers));
  return numbers;
}

/// Without the padding to whole chunks.
PerAxis lengths_in(hid_t file, const std::string& channel) {
  const Handle group = open_object(file, channel);
  const Handle data = open_object(file, channel + "/Data");
  PerAxis lengths = data ? lengths_of(data.get()) : PerAxis();
  if (lengths.size() != 3) refuse("its dataset {}/Data is missing, or is no volume", channel);
  for (std::size_t i = 0; i < 3; ++i) {
    const std::optional<double> size = number_in(group, fmt::format("ImageSize{}", "ZYX"[i]));
    if (size && !(*size >= 1 && *size <= static_cast<double>(lengths[i])))
      refuse("inconsistent: {} has the size {} along {}", channel, *size, "zyx"[i]);
    if (size) lengths[i] = static_cast<std::int64_t>(*size);
  }
  return lengths;
}

/// The extents are the outer faces of the image's box.
void read_geometry(hid_t file, Volume& volume) {
  const Handle image = open_object(file, "/DataSetInfo/Image");
  dvec3 spacing{};
  dvec3 origin{};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::optional<double> low = number_in(image, fmt::format("ExtMin{}", i));
    const std::optional<double> high = number_in(image, fmt::format("ExtMax{}", i));
    if (!low || !high) return;
    const double size = (*high - *low) / static_cast<double>(volume.layout.dims[i]);
    spacing[i] = size == 0 ? 1 : size;
    origin[i] = *low + size / 2;
  }
  place_on_grid(volume, spacing, origin);
  const std::string unit = attribute_of(image, "Unit").text;
  volume.geometry.unit = unit.empty() ? "um" : standard_unit(unit);
}

Channel channel_of(hid_t file, std::int64_t number) {
  const Handle group = open_object(file, fmt::format("/DataSetInfo/Channel {}", number));
  Channel channel{attribute_of(group, "Name").text};
  if (channel.name == "(name not specified)") channel.name.clear();
  const std::string colour = attribute_of(group, "Color").text;
  if (const std::vector<std::string_view> parts = words(colour); parts.size() == 3) {
    const auto share = [&](std::size_t i) {
      return static_cast<float>(decimal_in(parts[i], "Color"));
    };
    channel.colour = {share(0), share(1), share(2)};
  }
  return channel;
}

}  // namespace

std::optional<Plan> plan_imaris(hid_t file, const ReadRequest& request) {
  PerAxis levels = numbers_in_use(file, [](std::int64_t i) { return channel_path(i, 0, 0); });
  if (levels.empty()) return std::nullopt;
  PerAxis times = numbers_in_use(file, [](std::int64_t i) { return channel_path(0, i, 0); });
  PerAxis channels = numbers_in_use(file, [](std::int64_t i) { return channel_path(0, 0, i); });
  Plan plan;
  Volume& volume = plan.volume;
  if (!request.dataset.empty()) {
    static const std::regex one(
        R"(/DataSet/ResolutionLevel (\d{1,9})/TimePoint (\d{1,9})/Channel (\d{1,9})/Data)");
    std::smatch match;
    if (!std::regex_match(request.dataset, match, one)) return std::nullopt;
    levels = {std::stoi(match[1])};
    times = {std::stoi(match[2])};
    channels = {std::stoi(match[3])};
    volume.choices = {{request.dataset, "One channel at one time"}};
  }
  DatasetStack stack{.outer = {std::ssize(times), std::ssize(channels)}, .roles = "tczyx"};
  for (const std::int64_t number : levels) {
    DatasetStack::Level& level =
        stack.levels.emplace_back(lengths_in(file, channel_path(number, times[0], channels[0])));
    for (std::size_t i = 0; i < 3; ++i) {
      level.shrink.push_back(static_cast<double>(stack.levels[0].lengths[i]) /
                             static_cast<double>(level.lengths[i]));
    }
    for (const std::int64_t time : times) {
      for (const std::int64_t channel : channels)
        level.parts.push_back({channel_path(number, time, channel) + "/Data"});
    }
  }
  plan_stack(file, stack, static_cast<std::size_t>(request.level), plan);
  read_geometry(file, volume);
  volume.meaning = Meaning::channels;
  for (const std::int64_t channel : channels) volume.channels.push_back(channel_of(file, channel));
  if (open_object(file, "/DataSet1"))
    volume.notices.warn(Code::dataset, "It holds several images, and this is the first.");
  return plan;
}

}  // namespace voxscope::hdf5
