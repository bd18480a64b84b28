#include "volume/readers/slicer_segments.hpp"

#include <set>

#include "base/text.hpp"

namespace voxscope {
namespace {

struct Segment {
  LabelEntry entry;
  std::int32_t layer;
  std::int32_t value;
};

std::vector<Segment> segments_in(const std::map<std::string, std::string>& pairs, bool has_layers) {
  std::set<std::int32_t> numbers;
  for (const auto& [key, value] : pairs) {
    if (!key.starts_with("Segment") || !(key.ends_with("_ID") || key.ends_with("_Name"))) continue;
    if (const auto number = parse_number<std::int32_t>(key.substr(7, key.find('_') - 7)))
      numbers.insert(*number);
  }
  std::vector<Segment> segments;
  for (const std::int32_t number : numbers) {
    const auto key_of = [&](const char* field) {
      return fmt::format("Segment{}_{}", number, field);
    };
    const auto text = [&](const char* field) {
      return pairs.contains(key_of(field)) ? pairs.at(key_of(field)) : "";
    };
    const auto integer = [&](const char* field, std::int32_t otherwise) {
      const std::string given = text(field);
      const auto value = given.empty() ? otherwise : parse_number<std::int32_t>(given);
      if (!value) refuse("its {} is {}, and no whole number", key_of(field), excerpt(given));
      return *value;
    };
    // Before Slicer 4.11, each segment was a mask of ones in a layer of its own.
    Segment& segment =
        segments.emplace_back(LabelEntry{text("Name")}, integer("Layer", has_layers ? number : 0),
                              integer("LabelValue", 1));
    const std::string colour = text("Color");
    if (const std::vector<std::string_view> parts = words(colour); parts.size() >= 3) {
      segment.entry.colour.emplace();
      for (std::size_t i = 0; i < 3; ++i)
        (*segment.entry.colour)[i] = static_cast<float>(decimal_in(parts[i], key_of("Color")));
    }
  }
  return segments;
}

}  // namespace

void read_slicer_segments(const std::map<std::string, std::string>& pairs, Volume& volume) {
  const std::int64_t components = volume.layout.components;
  const std::int64_t layers = volume.layout.frames * components;
  const std::vector<Segment> segments = segments_in(pairs, layers > 1);
  if (segments.empty()) return;
  volume.meaning = Meaning::labels;
  std::set<std::int32_t> values;
  for (const Segment& segment : segments) values.insert(segment.value);
  // Each layer counts from 1 again.
  const bool keeps_values =
      layers == 1 || (values.size() == segments.size() && *values.begin() > 0);
  for (std::int32_t count = 0; const auto& [entry, layer, value] : segments) {
    if (layer < 0 || layer >= layers)
      refuse("its segment {} is in layer {}, and it has {}", excerpt(entry.name), layer, layers);
    const std::int32_t label = keeps_values ? value : ++count;
    volume.segments.table.emplace(label, entry);
    if (layers > 1) {
      volume.segments.masks.push_back({static_cast<std::uint32_t>(label), layer / components,
                                       layer % components, static_cast<double>(value)});
    }
  }
}

}  // namespace voxscope
