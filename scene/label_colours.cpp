#include "scene/label_colours.hpp"

#include <algorithm>
#include <set>

#include "volume/labels/numbers.hpp"

namespace voxscope {

std::uint32_t colour_of_label(Label label, const Segments& segments, const LabelSettings& settings,
                              std::uint32_t palette) {
  std::optional<Colour> colour;
  if (const auto entry = segments.table.find(label); entry != segments.table.end())
    colour = entry->second.colour;
  if (const auto given = std::ranges::find(settings.colours, label, &GivenColour::label);
      given != settings.colours.end())
    colour = given->colour;
  return colour ? packed({(*colour)[0], (*colour)[1], (*colour)[2], 1})
                : automatic_colour(texel_for(label), palette);
}

std::shared_ptr<const LabelColours> colours_of(const Segments& segments,
                                               const LabelSettings& settings,
                                               std::uint32_t palette) {
  std::set<Label> hidden;
  if (!settings.only) hidden.insert(settings.hidden.begin(), settings.hidden.end());
  std::set<Label> special = hidden;
  for (const GivenColour& given : settings.colours) special.insert(given.label);
  for (const auto& [label, entry] : segments.table) {
    if (entry.colour) special.insert(label);
  }
  LabelColours colours;
  for (const Label label : special) {
    if (segments.overlaps.contains(label)) continue;
    colours.push_back(
        {texel_for(label),
         hidden.contains(label) ? 0 : colour_of_label(label, segments, settings, palette)});
  }
  for (const auto& [number, labels] : segments.overlaps) {
    const std::size_t before = colours.size();
    for (const std::uint32_t label : labels) {
      if (!hidden.contains(label))
        colours.push_back(
            {texel_for(number), colour_of_label(label, segments, settings, palette), label});
    }
    if (colours.size() == before) colours.push_back({texel_for(number), 0});
  }
  std::ranges::stable_sort(colours, {}, &LabelColour::label);
  return colours.empty() ? nullptr : std::make_shared<LabelColours>(std::move(colours));
}

bool is_shown(Label label, const LabelSettings& settings) {
  return settings.only ? label == *settings.only : std::ranges::count(settings.hidden, label) == 0;
}

void set_shown(Label label, bool shows, std::span<const Label> all, LabelSettings& settings) {
  if (const std::optional<Label> only = std::exchange(settings.only, std::nullopt)) {
    settings.hidden.clear();
    std::ranges::remove_copy(all, std::back_inserter(settings.hidden), *only);
  }
  std::erase(settings.hidden, label);
  if (!shows) settings.hidden.push_back(label);
}

void set_colour(Label label, const Colour& colour, LabelSettings& settings) {
  std::erase_if(settings.colours, [label](const GivenColour& it) { return it.label == label; });
  settings.colours.push_back({label, colour});
}

}  // namespace voxscope
