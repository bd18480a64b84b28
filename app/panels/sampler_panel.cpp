#include "app/panels/panels.hpp"
#include "app/panels/sampler_editor.hpp"

namespace voxscope {

void draw_sampler_panel(const PanelContext& context) {
  Scene& scene = context.scene;
  const DType dtype = context.chosen().view.layout.dtype;
  const SamplerEditor editor("sampler", scene.layer().sampler, texel_type(dtype));
  ui::heading("Texture object");
  const bool is_labels = context.chosen().is_labels;
  if (!is_labels) {
    editor.filter();
  } else if (ui::advice("sampler.labels",
                        "Labels are never interpolated, so this layer is point-sampled.", ui::muted,
                        "Show it as values")) {
    scene.layer().is_labels = false;
  }
  if (const auto modes = editor.address(true)) scene.set_address(*modes);
  editor.border();
  editor.normalized();
  if (!is_labels) editor.read_mode();
  if (const auto notice = narrowing_notice(dtype))
    ui::advice("sampler.narrowed", *notice, ui::muted);
  ui::label("");
  ui::checkbox({"sampler.outside", "Show the space around the volume, where addressMode acts (O)"},
               "Show the outside", scene.view.show_outside);
  ui::heading("Kernel");
  editor.coordinates();
  if (!is_labels) editor.interpolation();
}

}  // namespace voxscope
