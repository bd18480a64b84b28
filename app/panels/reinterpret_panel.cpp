#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "volume/raw_guess.hpp"

namespace voxscope {

void draw_reinterpret_panel(Context& context) {
  Scene& scene = context.scene;
  const Volume& loaded = context.workspace.loaded();
  RawLayout raw =
      scene.reinterpretation.value_or(scene.source.raw.value_or(to_raw_layout(loaded.layout)));
  raw.allow_extra_bytes = true;
  ui::heading("Read the same bytes as");
  if (edit_raw_layout("layout", raw)) scene.reinterpretation = raw;
  const std::string& problem = context.workspace.layout_problem();
  if (!problem.empty())
    ui::advice("layout.problem",
               "Not copied: " + problem + ". The views keep the last layout that fit.", ui::danger);
  if (ui::button({"layout.guess", "Find the row pitch from how the bytes repeat"}, "Find the pitch",
                 ui::share_of_row(2))) {
    context.attempt([&] {
      const std::optional<RawLayout> guess = guess_pitch(loaded, raw);
      if (!guess) refuse("The bytes show no rows. Check the type and the offset.");
      scene.reinterpretation = guess;
    });
  }
  ui::next_in_row();
  if (ui::button({"layout.restore", "As the file says"}, "Restore", -1))
    scene.reinterpretation.reset();
}

}  // namespace voxscope
