#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {

void draw_reinterpret_panel(const PanelContext& context) {
  Scene& scene = context.scene;
  const Volume& loaded = context.chosen().data->loaded;
  RawLayout raw = scene.layer().reinterpretation.value_or(
      scene.layer().source.raw.value_or(to_raw_layout(loaded.layout)));
  raw.allow_extra_bytes = true;
  ui::heading("Read the same bytes as");
  if (edit_raw_layout("layout", raw)) scene.layer().reinterpretation = raw;
  if (const auto& problem = context.chosen().data->layout_problem)
    ui::advice("layout.problem",
               "Not copied: " + problem->text + ". The views keep the last layout that fit.",
               ui::danger);
  if (ui::button({"layout.guess", "Find the row pitch from how the bytes repeat"}, "Find the pitch",
                 ui::share_of_row(2))) {
    context.ask(command::FindPitch{raw});
  }
  ui::next_in_row();
  if (ui::button({"layout.restore", "As the file says"}, "Restore", -1))
    scene.layer().reinterpretation.reset();
}

}  // namespace voxscope
