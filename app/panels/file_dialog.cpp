#include "app/panels/file_dialog.hpp"

#include <algorithm>
#include <cstring>

#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "base/url.hpp"

namespace voxscope {

void FileDialog::start(const Path& folder, const std::string& suggestion) {
  enter(folder);
  name_ = suggestion;
  ending_ = Path(suggestion).extension();
}

void FileDialog::enter(const Path& folder) {
  std::error_code error;
  folder_ = weakly_canonical(absolute(folder, error), error);
  entries_.clear();
  to_replace_.clear();
  wants_focus_ = true;
  for (std::filesystem::directory_iterator entry(folder_, error), end; entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    const std::string name = entry->path().filename();
    const bool is_folder = entry->is_directory(dangling);
    const std::uintmax_t size = is_folder ? 0 : entry->file_size(dangling);
    if (!name.starts_with('.') && !dangling)
      entries_.push_back({.name = name, .is_folder = is_folder, .size = size});
  }
  problem_ = error ? error.message() : "";
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder
               ? a.is_folder
               : strverscmp(lower_case(a.name).c_str(), lower_case(b.name).c_str()) < 0;
  });
}

std::optional<Path> FileDialog::decide(bool takes_folder) {
  if (ending_.empty() && is_url(trimmed(name_))) return trimmed(name_);
  const char* home = std::getenv("HOME");
  Path path =
      name_.starts_with("~/") && home != nullptr ? Path(home) / name_.substr(2) : folder_ / name_;
  std::error_code absent;
  const bool is_store = ending_.empty() && path.extension() == ".zarr";
  if (is_directory(path, absent) && !takes_folder && !is_store) {
    enter(path);
    name_.clear();
    return std::nullopt;
  }
  if (ending_.empty()) return path;
  if (lower_case(path.extension().native()) != ending_) path += ending_;
  if (!exists(path, absent) || to_replace_ == path) return path;
  to_replace_ = path;
  wants_focus_ = true;
  problem_ = path.filename().string() + " exists. Save again to replace it.";
  return std::nullopt;
}

std::optional<Path> FileDialog::draw_entries() {
  bool accepted = false;
  const float height = std::min(ui::px(320), ImGui::GetIO().DisplaySize.y / 2);
  if (ImGui::BeginChild("entries", {0, height}, ImGuiChildFlags_Borders)) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(entries_.size()));
    while (clipper.Step()) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        const Entry& entry = entries_[static_cast<std::size_t>(i)];
        if (ImGui::Selectable(
                fmt::format("##{}", i).c_str(), entry.name == name_,
                ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
          name_ = entry.name;
          accepted = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        }
        ui::name_item("dialog.entry." + entry.name);
        ImGui::SameLine(ui::px(12));
        ui::text(entry.name + (entry.is_folder ? "/" : ""),
                 entry.is_folder ? ui::accent : ui::bright);
        if (entry.is_folder) continue;
        const std::string size = with_commas(std::to_string(entry.size)) + " bytes";
        ImGui::SameLine(ImGui::GetWindowWidth() - ImGui::CalcTextSize(size.c_str()).x - ui::px(24));
        ui::text(size, ui::muted);
      }
    }
  }
  ImGui::EndChild();
  return accepted ? decide(false) : std::nullopt;
}

std::optional<Path> FileDialog::draw() {
  if (ui::button({"dialog.up", "The folder above"}, "Up")) enter(folder_.parent_path());
  ImGui::SameLine();
  ui::paragraph(folder_.string(), ui::bright);
  std::optional<Path> chosen = draw_entries();
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ui::text_field({"dialog.name", ""},
                     ending_.empty() ? "A name, a whole path or a URL" : "A name, or a whole path",
                     name_,
                     ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    chosen = decide(false);
  }
  if (!problem_.empty()) ui::advice("dialog.problem", problem_);
  if (ui::button({"dialog.accept", ""}, ending_.empty() ? "Open" : "Save", ui::px(90), true))
    chosen = decide(false);
  if (ending_.empty()) {
    ImGui::SameLine();
    if (ui::button({"dialog.folder",
                    "The selected folder, or else this one, as DICOM, TIFF slices or Zarr"},
                   "Open the folder as a volume"))
      chosen = decide(true);
  }
  return chosen;
}

}  // namespace voxscope
