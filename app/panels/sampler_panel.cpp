#include "app/panels/panels.hpp"
#include "app/panels/sampler_editor.hpp"

namespace voxscope {

void draw_sampler_panel(Context& context) {
  Scene& scene = context.scene;
  const DType dtype = context.workspace.volume().layout.dtype;
  const SamplerEditor editor("sampler", scene.sampler, texel_type(dtype));
  ui::heading("Texture object");
  editor.filter();
  if (const auto modes = editor.address(true)) scene.set_address(*modes);
  editor.border();
  editor.normalized();
  editor.read_mode();
  if (const auto notice = narrowing_notice(dtype))
    ui::advice("sampler.narrowed", *notice, ui::muted);
  ui::label("");
  ui::checkbox({"sampler.outside", "Show the space around the volume, where addressMode acts (O)"},
               "Show the outside", scene.view.show_outside);
  ui::heading("Kernel");
  editor.coordinates();
  editor.interpolation();
}

}  // namespace voxscope
