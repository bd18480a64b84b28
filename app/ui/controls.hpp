// Controls have names such as "sampler.filter", by which lessons point at them and scripts find
// them.
#pragma once

#include <imgui.h>

#include <string>
#include <string_view>

namespace voxscope::ui {

/// Forgets the last frame's controls. `highlighted` is outlined, and scrolled to if `reveal`.
void begin_controls(std::string_view highlighted, bool reveal);

/// Names the item just drawn. `text` is what it shows.
void name_item(std::string_view name, std::string_view text = {});
void name_area(std::string_view name, ImVec2 low, ImVec2 high, std::string_view text = {});

/// The report is empty unless it is asked for.
void set_reporting(bool wanted);
/// A line for each: name, left, top, width, height and text, with tabs between them.
const std::string& control_report();

}  // namespace voxscope::ui
