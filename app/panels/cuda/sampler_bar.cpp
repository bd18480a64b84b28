// The View workspace's row of sampler switches.
#include "app/panels/cuda/sampler_editor.hpp"
#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "sampling/explain/advice.hpp"

namespace voxscope {
namespace {

void in_width(const char* id, float width, const auto& content) {
  if (ImGui::BeginChild(id, {ui::px(width), ImGui::GetFrameHeight()})) content();
  ImGui::EndChild();
  ImGui::SameLine(0, ui::px(12));
}

}  // namespace

void draw_sampler_bar(const PanelContext& context) {
  Sampler& sampler = context.scene.layer().sampler;
  const ShownLayer& layer = context.chosen();
  in_width("filter", 112, [&] {
    Filter filter = sampler_of(context.scene.layer(), layer).filter;
    ImGui::BeginDisabled(layer.is_labels);
    if (ui::segments({"sampler.filter", layer.is_labels ? "Labels are never interpolated"
                                                        : "The chosen layer's filter mode (F)"},
                     filter, name_list("Point", "Linear")))
      sampler.filter = filter;
    ImGui::EndDisabled();
  });
  in_width("address", 222, [&] {
    const Address first = sampler.address[0];
    std::size_t chosen = std::ranges::count(sampler.address, first) == 3
                             ? static_cast<std::size_t>(first)
                             : names_of<Address>.size();
    if (!ui::segments({"sampler.address_all", "Its address mode: what lies outside the volume (A)"},
                      names_of<Address>, name_list("Wrap", "Clamp", "Mirror", "Border"), chosen))
      return;
    const auto mode = static_cast<Address>(chosen);
    context.scene.set_address({mode, mode, mode});
  });
  ui::checkbox({"sampler.normalized", "Normalized coordinates: the texture spans 0 to 1 (N)"},
               "Normalized", sampler.normalized);
  ImGui::SameLine();
  ui::checkbox({"sampler.outside", "Show the space around the volume (O)"}, "Outside",
               context.scene.view.show_outside);
  for (const Advice& advice : review(sampler, texel_type(layer.view), layer.view.dims()[0])) {
    if (layer.is_labels && advice.about != Advice::About::address) continue;
    ImGui::SameLine();
    ui::rest_of_row(advice.message, advice.refused ? ui::danger : ui::warning);
    return ui::describe({"sampler.advice", advice.message}, advice.message);
  }
  if (!shows_same_picture(sampler)) return;
  ImGui::SameLine();
  ui::rest_of_row(std::string(same_picture_note), ui::muted);
  ui::describe({"sampler.same_picture", std::string(same_picture_note)}, same_picture_note);
}

}  // namespace voxscope
