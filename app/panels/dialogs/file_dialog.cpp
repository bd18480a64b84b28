#include "app/panels/dialogs/file_dialog.hpp"

#include <imgui_stdlib.h>

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "base/net/url.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace voxscope {

void FileDialog::start(const Path& folder, const std::string& suggestion) {
  enter(folder);
  name_ = suggestion;
  endings_.assign(suggestion.empty() ? 0 : 1, Path(suggestion).extension());
}

void FileDialog::allow_endings(const std::vector<std::string>& endings) {
  if (endings[0] != endings_[0] && name_.ends_with(endings_[0]))
    name_ = Path(name_).replace_extension(endings[0]);
  endings_ = endings;
}

void FileDialog::enter(const Path& folder) {
  std::error_code error;
  folder_ = weakly_canonical(absolute(folder, error), error);
  to_replace_.clear();
  wants_focus_ = true;
  listed_.clear();
  filter("");
}

void FileDialog::list(const Path& folder) {
  std::error_code error;
  listed_ = folder;
  entries_.clear();
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    const std::string name = entry->path().filename();
    const bool is_folder = entry->is_directory(dangling);
    const std::uintmax_t size = is_folder ? 0 : entry->file_size(dangling);
    if (!name.starts_with('.') && !dangling)
      entries_.push_back({.name = name, .is_folder = is_folder, .size = size});
  }
  problem_ = error && typed_folder_.empty() ? error.message() : "";
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder ? a.is_folder : is_naturally_before(a.name, b.name);
  });
}

Path FileDialog::path_of(const std::string& typed) const {
  const std::string home = environment_variable("HOME");
  return typed.starts_with("~/") && !home.empty() ? Path(home) / typed.substr(2) : folder_ / typed;
}

void FileDialog::filter(const std::string& typed) {
  typed_folder_ = typed.substr(0, typed.rfind('/') + 1);
  typed_name_ = typed.substr(typed_folder_.size());
  if (const Path folder = path_of(typed_folder_); folder != listed_) list(folder);
  matches_.clear();
  std::ranges::copy_if(entries_, std::back_inserter(matches_),
                       [wanted = lower_case(typed_name_)](const Entry& entry) {
                         return lower_case(entry.name).find(wanted) != std::string::npos;
                       });
}

std::string FileDialog::completed() {
  std::vector<Entry> fitting = matches_;
  std::erase_if(fitting, [&](const Entry& entry) {
    return !lower_case(entry.name).starts_with(lower_case(typed_name_));
  });
  if (fitting.empty() && matches_.size() == 1) fitting = matches_;
  if (fitting.empty()) return name_;
  std::string common = fitting[0].name + (fitting[0].is_folder ? "/" : "");
  for (const Entry& entry : std::span(fitting).subspan(1))
    common.erase(std::ranges::mismatch(common, entry.name).in1, common.end());
  // Two names may part in the middle of a character.
  while (common.size() < fitting[0].name.size() && !common.empty() &&
         (fitting[0].name[common.size()] & 0xC0) == 0x80)
    common.pop_back();
  if (common.size() < typed_name_.size()) return name_;
  const std::string whole = typed_folder_ + common;
  filter(whole);
  return whole;
}

std::string FileDialog::moved(int rows) {
  if (matches_.empty()) return name_;
  const auto present = std::ranges::find_if(
      matches_, [&](const Entry& entry) { return typed_folder_ + entry.name == name_; });
  const std::int64_t row = present == matches_.end() ? 0 : present - matches_.begin() + rows;
  row_to_show_ =
      static_cast<std::size_t>(std::clamp<std::int64_t>(row, 0, std::ssize(matches_) - 1));
  return typed_folder_ + matches_[*row_to_show_].name;
}

int FileDialog::on_key(ImGuiInputTextCallbackData* field) {
  auto& dialog = *static_cast<FileDialog*>(field->UserData);
  if (field->EventFlag == ImGuiInputTextFlags_CallbackEdit) {
    dialog.filter(field->Buf);
    return 0;
  }
  const std::string name = field->EventFlag == ImGuiInputTextFlags_CallbackCompletion
                               ? dialog.completed()
                               : dialog.moved(field->EventKey == ImGuiKey_UpArrow ? -1 : 1);
  field->DeleteChars(0, field->BufTextLen);
  field->InsertChars(0, name.c_str());
  return 0;
}

std::optional<Path> FileDialog::decide(bool takes_folder) {
  if (endings_.empty() && is_url(trimmed(name_))) return trimmed(name_);
  Path path = path_of(name_);
  if (!path.has_filename()) path = path.parent_path();
  std::error_code absent;
  const bool is_store = endings_.empty() && path.extension() == ".zarr";
  if (is_directory(path, absent) && !takes_folder && !is_store) {
    enter(path);
    name_.clear();
    return std::nullopt;
  }
  if (endings_.empty()) return path;
  if (std::ranges::count(endings_, lower_case(path.extension().native())) == 0) path += endings_[0];
  if (!exists(path, absent) || to_replace_ == path) return path;
  to_replace_ = path;
  wants_focus_ = true;
  problem_ = path.filename().string() + " exists. Save again to replace it.";
  return std::nullopt;
}

std::optional<Path> FileDialog::draw_entries(float height) {
  bool accepted = false;
  if (ImGui::BeginChild("entries", {0, std::min(height, ImGui::GetIO().DisplaySize.y / 2)},
                        ImGuiChildFlags_Borders)) {
    if (const std::optional<std::size_t> row = std::exchange(row_to_show_, std::nullopt))
      ImGui::SetScrollY((static_cast<float>(*row) + 1) * ImGui::GetTextLineHeightWithSpacing() -
                        ImGui::GetWindowHeight() / 2);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(matches_.size()));
    while (clipper.Step()) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        const Entry& entry = matches_[static_cast<std::size_t>(i)];
        if (ImGui::Selectable(
                fmt::format("##{}", i).c_str(), typed_folder_ + entry.name == name_,
                ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
          name_ = typed_folder_ + entry.name;
          accepted = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        }
        ui::name_item("dialog.entry." + entry.name);
        ImGui::SameLine(ui::px(12));
        ui::text(entry.name + (entry.is_folder ? "/" : ""),
                 entry.is_folder ? ui::accent : ui::bright);
        if (entry.is_folder) continue;
        const std::string size = counted(entry.size) + " bytes";
        ImGui::SameLine(ImGui::GetWindowWidth() - ImGui::CalcTextSize(size.c_str()).x - ui::px(24));
        ui::text(size, ui::muted);
      }
    }
  }
  ImGui::EndChild();
  return accepted ? decide(false) : std::nullopt;
}

std::optional<Path> FileDialog::draw(float list_height) {
  if (ui::button({"dialog.up", "The folder above"}, "Up")) enter(folder_.parent_path());
  ImGui::SameLine();
  ui::paragraph(folder_.string(), ui::bright);
  std::optional<Path> chosen = draw_entries(list_height);
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool is_entered = ImGui::InputTextWithHint(
      "##name",
      endings_.empty() ? "A name, a whole path or a URL. Tab completes it."
                       : "A name, or a whole path",
      &name_,
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll |
          ImGuiInputTextFlags_CallbackEdit | ImGuiInputTextFlags_CallbackCompletion |
          ImGuiInputTextFlags_CallbackHistory,
      on_key, this);
  ui::name_item("dialog.name", name_);
  if (is_entered) chosen = decide(false);
  if (!problem_.empty()) ui::advice("dialog.problem", problem_);
  if (ui::button({"dialog.accept", ""}, endings_.empty() ? "Open" : "Save", ui::px(90), true))
    chosen = decide(false);
  if (endings_.empty()) {
    ImGui::SameLine();
    if (ui::button({"dialog.folder",
                    "The selected folder, or else this one, as DICOM, TIFF slices or Zarr"},
                   "Open the folder as a volume"))
      chosen = decide(true);
  }
  return chosen;
}

}  // namespace voxscope
