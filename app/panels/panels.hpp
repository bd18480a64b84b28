// Each of these draws into the current Dear ImGui window, and edits the scene.
#pragma once

#include "app/ui/context.hpp"

namespace voxscope {

void draw_menu_bar(Context& context);
void draw_status_bar(Context& context);
/// Under the views: the arrangement, the axis, the slice and the frame.
void draw_scrubber(Context& context);
float scrubber_height(const Context& context);
/// Over the views: the lesson, messages and progress.
void draw_banners(Context& context);
bool has_banners(const Context& context);
void handle_keys(Context& context);
void draw_key_list();

void draw_sampler_panel(Context& context);
void draw_compare_panel(Context& context);
void draw_slice_launch_panel(Context& context);
void draw_view_panel(Context& context);
void draw_axes_panel(Context& context);
void draw_rendering_panel(Context& context);
void draw_probe_panel(Context& context);
void draw_contrast_panel(Context& context);
void draw_code_panel(Context& context);
void draw_reinterpret_panel(Context& context);
void draw_record_panel(Context& context);

/// What the Code panel shows.
std::string present_program(const Context& context);

/// Block and grid, with every limit that they break and the nearest valid launch. Returns whether
/// they are valid.
bool edit_launch(const std::string& name, LaunchSettings& settings, const Int3& extent,
                 const DeviceLimits& limits);

/// Returns whether the user changed it.
bool edit_raw_layout(const std::string& name, RawLayout& raw);

class VolumeLaunchPanel {
 public:
  void draw(Context& context);
  [[nodiscard]] bool is_busy() const { return searching_.is_pending() && !searching_.is_done(); }

 private:
  void draw_paste_field(VolumeLaunch& launch);
  void draw_search(Context& context);

  std::string pasted_;
  std::vector<std::string> paste_notes_;
  std::optional<LaunchSettings> pasted_launch_;
  std::vector<BlockTiming> timings_;
  std::pair<Int3, Loop> searched_for_{};
  Task<std::vector<BlockTiming>> searching_;
};

class LayoutPanel {
 public:
  void draw(Context& context);

 private:
  std::int64_t device_pitch(Context& context, std::int64_t row_bytes);

  std::pair<std::int64_t, bool> pitch_asked_{};
  std::int64_t pitch_ = 0;
};

}  // namespace voxscope
