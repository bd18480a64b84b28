#include "app/views/slice_view.hpp"

#include "app/ui/widgets.hpp"
#include "app/views/overlays.hpp"
#include "app/views/stray_marks.hpp"
#include "app/views/traced_fetches.hpp"

namespace voxscope {
PlacedCell::PlacedCell(const PanelContext& context, const SliceCell& slice_cell)
    : PlacedSlice(context.scene, context.shown,
                  {.axis = slice_cell.axis,
                   .index = slice_cell.index,
                   .size = slice_cell.area.pixels(),
                   .scale = ui::px(100) / 100 * ImGui::GetIO().DisplayFramebufferScale.x,
                   .sampler = slice_cell.sampler}),
      cell(slice_cell) {}

void annotate_slice(const PanelContext& context, const PlacedCell& placed, const Canvas& canvas) {
  const Scene& scene = context.scene;
  const SliceCell& cell = placed.cell;
  const bool is_compared =
      !cell.sampler && std::ranges::any_of(scene.layers, [](const Layer& layer) {
        return layer.visible && layer.blend > Blend::add;
      });
  ImGui::PushClipRect(cell.area.low, cell.area.high(), true);
  // These read voxels, which must not wait for a disk.
  const bool has_been_read = canvas.is_current() || canvas.is_nearly_there();
  if (scene.view.texel_grid && scene.layer().visible && !is_compared &&
      scene.view.slab_layers == 1 && has_been_read) {
    const std::optional<ShownLaunch>& launch = context.shown.launch;
    if (launch && !cell.sampler) {
      draw_texel_values(placed, launch->buffer, resolve({}, launch->buffer.view),
                        &launch->coverage.view);
    } else {
      const std::optional<UnwrittenVoxels>& unwritten = context.chosen().data->unwritten;
      draw_texel_values(placed, context.chosen(),
                        chosen_slice_job(scene, context.shown, placed).sampling,
                        unwritten ? &unwritten->states : nullptr);
    }
  }
  if (scene.view.annotations) draw_traced_fetches(context, placed);
  draw_stray_marks(context, placed);
  draw_slice_overlays(context, placed);
  ImGui::PopClipRect();
}

}  // namespace voxscope
