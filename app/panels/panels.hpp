// Each of these draws into the current Dear ImGui window, and edits the scene.
#pragma once

#include <imgui.h>

#include "app/panels/cuda/paste_field.hpp"
#include "app/ui/panel_context.hpp"

namespace voxscope {

void draw_menu_bar(const PanelContext& context);
void draw_status_bar(const PanelContext& context);
float status_bar_height(const Scene& scene);
/// Under the views: the arrangement, the axis, the slice and the frame.
void draw_scrubber(const PanelContext& context);
float scrubber_height(const PanelContext& context);
/// Over the views: the lesson, messages and progress.
void draw_banners(const PanelContext& context);
bool has_banners(const PanelContext& context);
void draw_key_list();
/// That a file was saved or a text copied, in the status bar. Returns whether there is any.
bool draw_confirmation(const PanelContext& context, float left, float right);
void draw_log(const MessageLog& log);

/// Returns whether it leaves room for the controls.
bool draw_event_list(CaptureBrowser& browser, UiState& state);
void draw_event_banner(const PanelContext& context, CaptureBrowser& browser);
/// In place of the views.
std::string why_nothing_is_shown(const CaptureBrowser& browser);
/// The controls of a user's own kernel, how its replay went, and who wrote the voxel at the
/// crosshair.
void draw_kernel_panel(const PanelContext& context, LiveReplay& replay);
void draw_replay_banner(const PanelContext& context, LiveReplay& replay);
void draw_voxel_history(const PanelContext& context, const LiveReplay& replay);
ImU32 colour_of(Level level);

void draw_layer_list(const PanelContext& context);
void draw_layer_panel(const PanelContext& context);
/// Whether the chosen layer has two or three components.
bool offers_vectors(const PanelContext& context);
void choose_vector_style(const PanelContext& context, const std::string& name);
void draw_vectors_panel(const PanelContext& context);
void draw_labels_panel(const PanelContext& context);
void draw_label_table(const PanelContext& context, const Measurement& measurement);
void draw_label_list(const PanelContext& context);
/// Its two corners, in the reference layer's voxels.
void edit_box(const std::string& name, Box& box);
void draw_layout_panel(const PanelContext& context);
void draw_sampler_panel(const PanelContext& context);
void draw_compare_panel(const PanelContext& context);
void draw_slice_launch_panel(const PanelContext& context);
/// Which kernel's result the views show, and in short how it is launched.
void draw_launch_in_short(const PanelContext& context);
void draw_written(std::string_view name, Count written, Count all);
void draw_view_panel(const PanelContext& context);
void draw_axes_panel(const PanelContext& context);
void draw_rendering_panel(const PanelContext& context);
void draw_probe_panel(const PanelContext& context);
void draw_contrast_panel(const PanelContext& context);
void draw_file_panel(const PanelContext& context);
void draw_sampler_bar(const PanelContext& context);
void draw_measure_panel(const PanelContext& context);
void draw_measurement(const PanelContext& context, const Measurement& measurement);
void draw_figure_settings(const PanelContext& context);
void draw_code_panel(const PanelContext& context);
void draw_reinterpret_panel(const PanelContext& context);
void draw_record_panel(const PanelContext& context);

/// Gives the axes of a layer's volume these roles.
void ask_for_axes(const PanelContext& context, std::size_t layer, const std::string& roles);
/// A small sample of a layer's colours.
void draw_swatch(ImVec2 low, ImVec2 high, const Layer& layer, const ShownLayer& shown);

/// The smallest segment first. Only 0 outside the layer, and where it has not been read.
std::vector<Label> labels_at_crosshair(const PanelContext& context, const ShownLayer& labels);
/// "12 NaN, 3 infinite"; empty if there are none.
std::string not_finite_text(const Summary& summary);
/// What the Code panel shows.
std::string present_program(const PanelContext& context);

/// Block and grid, with every limit that they break and the nearest valid launch. Returns whether
/// they are valid.
bool edit_launch(const std::string& name, LaunchSettings& settings, const Int3& extent,
                 const DeviceLimits& limits);

/// Returns whether the user changed it.
bool edit_raw_layout(const std::string& name, RawLayout& raw);

class VolumeLaunchPanel {
 public:
  void draw(const PanelContext& context);

 private:
  PasteField paste_;
};

}  // namespace voxscope
