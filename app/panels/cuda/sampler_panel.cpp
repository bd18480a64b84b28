#include "app/panels/cuda/sampler_editor.hpp"
#include "app/panels/panels.hpp"

namespace voxscope {
namespace {

/// What the kind of texture makes of this volume.
void draw_resource_notes(const ShownLayer& layer) {
  if (layer.is_in_chunks()) {
    ui::advice("sampler.in_parts",
               "The volume is not all in memory. Each view makes a 3D texture of the region that "
               "it shows, and has nothing outside the volume.",
               ui::muted);
    return;
  }
  const TextureData& texture = layer.texture;
  if (const auto problem = resource_problem(texture.resource()))
    ui::advice(
        "sampler.refused",
        fmt::format("CUDA refuses this texture: {}. The views show the model's results.", *problem),
        ui::danger);
  if (const std::string part = part_taken(texture, layer.view.dims()); !part.empty())
    ui::advice("sampler.part", fmt::format("The texture is the {}, at the crosshair.", part),
               ui::muted);
  if (const auto notice = padding_notice(texture))
    ui::advice("sampler.padded", notice->text, ui::muted);
}

void draw_mipmaps(const PanelContext& context, const SamplerEditor& editor) {
  std::vector<std::string>& files = context.scene.layer().mip_files;
  const int levels = context.chosen().texture.resource().levels;
  ui::heading("Mipmaps");
  editor.mipmaps(levels);
  ui::label(fmt::format("{} {}", levels, levels == 1 ? "level" : "levels"));
  if (ui::button({"sampler.mip_built",
                  "Each texel is the mean of those that it covers in the level before"},
                 "Built", ui::share_of_row(2), files.empty()))
    files.clear();
  ui::next_in_row();
  if (ui::button(
          {"sampler.mip_file", "Use your own levels: choose a file for each, from level 1 on"},
          files.empty() ? "From files…" : "Add a level…", -1, !files.empty()))
    context.state.wanted_dialog = Dialog::mip_level;
}

}  // namespace

void draw_sampler_panel(const PanelContext& context) {
  Scene& scene = context.scene;
  const DType dtype = context.chosen().view.layout.dtype;
  const SamplerEditor editor("sampler", scene.layer().sampler, context.chosen().view);
  if (const capture::Item* item = context.capture != nullptr ? context.capture->item() : nullptr;
      item != nullptr && item->use.texture == 0) {
    ui::heading("Plain memory");
    ui::paragraph("This event reads it through no texture. The filter changes only these views.");
    return editor.filter();
  }
  ui::heading("Texture object");
  const bool is_labels = context.chosen().is_labels;
  if (!is_labels) {
    editor.kind();
    draw_resource_notes(context.chosen());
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
    ui::advice("sampler.narrowed", notice->text, ui::muted);
  ui::label("");
  ui::checkbox({"sampler.outside", "Show the space around the volume, where addressMode acts (O)"},
               "Show the outside", scene.view.show_outside);
  if (!is_labels && is_mipmapped(scene.layer().sampler.kind)) draw_mipmaps(context, editor);
  ui::heading("Kernel");
  editor.coordinates();
  if (!is_labels) editor.interpolation();
}

}  // namespace voxscope
