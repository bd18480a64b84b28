// The chosen layer's labels, each to hide, to show alone and to recolour.
#include <set>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "scene/label_colours.hpp"

namespace voxscope {
namespace {

void draw_label_entry(const ShownLayer& layer, LabelSettings& settings, Label label,
                      std::span<const Label> all, bool is_here) {
  const std::string name = fmt::format("labels.{}", label);
  ImGui::PushID(name.c_str());
  bool shows = is_shown(label, settings);
  if (ui::checkbox({name + ".shown", "Show it, or hide it"}, "", shows))
    set_shown(label, shows, all, settings);
  ui::next_in_row();
  const Rgba present = unpacked(layer.colour_of(label, settings));
  Colour colour{present.r, present.g, present.b};
  if (ImGui::ColorEdit3("##colour", colour.data(), ImGuiColorEditFlags_NoInputs))
    set_colour(label, colour, settings);
  ui::describe({name + ".colour", "Choose its colour"});
  ui::next_in_row();
  const bool is_alone = settings.only == label;
  if (ui::button({name + ".alone", "Show only this one, or the others again"}, "Alone", 0,
                 is_alone))
    settings.only = is_alone ? std::nullopt : std::optional(label);
  ImGui::SameLine();
  const std::string title = layer.data->labels->segments.title_of(label);
  ui::text(title, is_here ? ui::accent : (shows ? ui::bright : ui::muted));
  ui::describe({name, title}, title);
  ImGui::PopID();
}

}  // namespace

void draw_label_list(const PanelContext& context) {
  const ShownLayer& layer = context.chosen();
  LabelSettings& settings = context.scene.layer().labels;
  const auto known = layer.known_labels();
  const std::vector<Label> here = labels_at_crosshair(context, layer);
  std::span<const Label> labels = *known;
  std::vector<Label> met;
  if (!layer.present_labels) {
    // Of a volume in chunks, no more is known than this.
    std::set<Label> all(known->begin(), known->end());
    for (const std::vector<Label>& more : {here, settings.hidden})
      all.insert(more.begin(), more.end());
    std::ranges::remove_copy(all, std::back_inserter(met), 0);
    labels = met;
  }
  std::vector<Label> found;
  if (labels.empty()) return;
  ui::heading("Each label");
  if (labels.size() > 8) {
    std::string& wanted = context.state.label_search;
    ImGui::SetNextItemWidth(-FLT_MIN);
    ui::text_field({"labels.search", "Part of a name or a number"}, "Find a label", wanted);
    if (!wanted.empty()) {
      std::ranges::copy_if(
          labels, std::back_inserter(found), [&, part = lower_case(wanted)](Label it) {
            return lower_case(layer.data->labels->segments.title_of(it)).find(part) !=
                   std::string::npos;
          });
      labels = found;
    }
  }
  const float row = ImGui::GetFrameHeightWithSpacing();
  if (ImGui::BeginChild("labels",
                        {0, row * std::clamp(static_cast<float>(labels.size()), 1.0F, 6.5F) -
                                ImGui::GetStyle().ItemSpacing.y})) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(labels.size()), row);
    while (clipper.Step()) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        const Label label = labels[static_cast<std::size_t>(i)];
        draw_label_entry(layer, settings, label, *known, std::ranges::count(here, label) > 0);
      }
    }
  }
  ImGui::EndChild();
  if (!settings.only && settings.hidden.empty() && settings.colours.empty()) return;
  if (ui::button({"labels.show_all", "Hide none"}, "Show all", ui::share_of_row(2))) {
    settings.only.reset();
    settings.hidden.clear();
  }
  ui::next_in_row();
  if (ui::button({"labels.restore", "Forget the colours that you chose"}, "Restore colours", -1))
    settings.colours.clear();
}

}  // namespace voxscope
