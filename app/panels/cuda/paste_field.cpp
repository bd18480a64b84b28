#include "app/panels/cuda/paste_field.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {

bool PasteField::edit_names() {
  bool changed = false;
  for (const auto& [name, open] : result_.names) {
    const float start = ImGui::GetCursorPosX();
    const float width = std::max(ui::px(88), ImGui::GetContentRegionAvail().x / 2);
    ImGui::AlignTextToFramePadding();
    ImGui::PushTextWrapPos(start + width - ui::px(6));
    ui::text(name, open.from == paste::OpenName::From::nowhere ? ui::warning : ui::muted);
    ImGui::PopTextWrapPos();
    ImGui::SameLine();
    ImGui::SetCursorPosX(start + width);
    ImGui::SetNextItemWidth(-FLT_MIN);
    const std::string hint =
        open.from == paste::OpenName::From::extent ? open.value + ", from the extent" : "its value";
    std::string value = given_.contains(name) ? given_.at(name) : "";
    const bool is_typed = ui::text_field(
        {"launch.name." + name, "A number, or up to three with commas"}, hint.c_str(), value);
    ui::name_item("launch.value." + name, open.value);
    if (!is_typed) continue;
    given_[name] = value;
    if (trimmed(value).empty()) given_.erase(name);
    changed = true;
  }
  return changed;
}

void PasteField::apply(VolumeLaunch& launch, bool is_new_text) const {
  if (is_new_text) launch.enabled = result_.launch.has_value();
  if (!result_.launch) return;
  launch.launch = {.block = result_.launch->block, .grid = result_.launch->grid};
  launch.shared_bytes = result_.shared_bytes;
  if (is_new_text) launch.loop = with_flat_index(launch.loop, result_.is_flat);
}

void PasteField::draw(VolumeLaunch& launch, const Int3& volume) {
  if (launch.launch != settings_) is_in_charge_ = false;
  const int lines =
      static_cast<int>(std::clamp<std::int64_t>(std::ranges::count(text_, '\n') + 1, 1, 8));
  bool is_edited = ui::text_area({"launch.paste",
                                  "The lines around a launch, in CUDA C++, Numba, CuPy or PyCUDA. "
                                  "Ctrl+Enter starts a new line."},
                                 "Paste your kernel<<<grid, block>>>", text_, lines,
                                 ImGuiInputTextFlags_CtrlEnterForNewLine);
  if (is_in_charge_) is_edited |= edit_names();
  if (is_edited) is_in_charge_ = !trimmed(text_).empty();
  const Int3 extent = launch.extent.value_or(volume);
  if (is_in_charge_ && (is_edited || extent != extent_)) {
    result_ = read_launch(text_, extent, given_);
    apply(launch, is_edited);
  }
  extent_ = extent;
  settings_ = launch.launch;
  if (!is_in_charge_) return;
  if (!result_.launch)
    ui::advice("launch.paste.problem", fmt::format("No launch yet: {}.", result_.problem),
               ui::danger);
  if (!result_.notes.empty())
    ui::advice("launch.paste.notes", fmt::format("{}", fmt::join(result_.notes, "\n")));
  if (const auto& own = result_.extent_in_text;
      own && ui::advice("launch.paste.extent",
                        fmt::format("The text is about {} voxels, and the extent is {}.",
                                    dims_text(*own), dims_text(extent)),
                        ui::warning, "Use the text's extent"))
    launch.extent = own;
}

}  // namespace voxscope
