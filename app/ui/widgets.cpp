#include "app/ui/widgets.hpp"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>

namespace voxscope::ui {
namespace {

constexpr float label_width = 88;
constexpr float gap = 3;

std::string hidden(const About& about) { return "##" + about.name; }

ImVec2 size_of_text(std::string_view content, float wrap = -1) {
  return ImGui::CalcTextSize(content.data(), content.data() + content.size(), false, wrap);
}

/// Calls `control(label, copy)`. What is typed into that counts only once it is finished, with
/// Enter or by leaving the field, so 500 is never 5 and then 50.
template <class T, class Control>
bool edit_number(const About& about, T& value, bool is_always_typed, const Control& control) {
  // Like Dear ImGui's own state, this belongs to the one field that is being typed in.
  static struct {
    ImGuiID id = 0;
    int frame = 0;
    T value{};
  } typed;
  const std::string label = hidden(about);
  const ImGuiID id = ImGui::GetID(label.c_str());
  const bool was_typed = typed.id == id && typed.frame + 1 >= ImGui::GetFrameCount();
  T edited = was_typed ? typed.value : value;
  const bool changed = control(label.c_str(), edited) || was_typed;
  if (!changed) return false;
  if (ImGui::IsItemActive() && (is_always_typed || ImGui::TempInputIsActive(id))) {
    typed = {id, ImGui::GetFrameCount(), edited};
    return false;
  }
  if (was_typed) typed = {};
  if (!std::isfinite(edited) || edited == value) return false;
  value = edited;
  return true;
}

template <class T>
bool edit_by_slider(const About& about, T& value, T least, T most, const char* format,
                    ImGuiSliderFlags flags) {
  const bool changed = edit_number(about, value, false, [&](const char* label, T& edited) {
    return ImGui::SliderScalar(label, std::integral<T> ? ImGuiDataType_S64 : ImGuiDataType_Double,
                               &edited, &least, &most, format, flags);
  });
  if (ImGui::TempInputIsActive(ImGui::GetItemID())) return changed;
  const auto place = [flags](T number) {
    const auto real = static_cast<double>(number);
    return (flags & ImGuiSliderFlags_Logarithmic) != 0 ? std::log(real) : real;
  };
  const float share =
      within_one(static_cast<float>((place(value) - place(least)) / (place(most) - place(least))));
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const float x = std::round(std::lerp(low.x + px(8), high.x - px(8), share));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, {x, high.y}, faded(accent, 0.16F), px(4), ImDrawFlags_RoundCornersLeft);
  for (const auto& [edge, inward] : {std::pair(low.y, px(4)), {high.y, -px(4)}})
    list.AddTriangleFilled({x - inward, edge}, {x + inward, edge}, {x, edge + inward}, accent);
  return changed;
}

}  // namespace

void describe(const About& about, std::string_view shown) {
  name_item(about.name, shown);
  if (about.tooltip.empty() || ImGui::IsAnyItemActive() || !ImGui::BeginItemTooltip()) return;
  {
    const Font font(Face::text);
    ImGui::PushTextWrapPos(px(340));
    text(about.tooltip);
    ImGui::PopTextWrapPos();
  }
  ImGui::EndTooltip();
}

void heading(const char* title) {
  const Font font(Face::heading);
  if (ImGui::GetCursorPosY() > ImGui::GetFrameHeight())
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(3));
  ImGui::SeparatorText(title);
}

void text(std::string_view content, ImU32 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(content.empty() ? "" : content.data(),
                         content.empty() ? nullptr : content.data() + content.size());
  ImGui::PopStyleColor();
}

void rest_of_row(const std::string& content, ImU32 colour) {
  const ImVec2 size{
      std::min(ImGui::CalcTextSize(content.c_str()).x, ImGui::GetContentRegionAvail().x),
      ImGui::GetFrameHeight()};
  const ImVec2 low = ImGui::GetCursorScreenPos();
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::RenderTextEllipsis(ImGui::GetWindowDrawList(),
                            low + ImVec2(0, ImGui::GetStyle().FramePadding.y), low + size,
                            low.x + size.x, content.c_str(), nullptr, nullptr);
  ImGui::PopStyleColor();
  ImGui::Dummy(size);
}

void paragraph(std::string_view content, ImU32 colour) {
  ImGui::PushTextWrapPos(0);
  text(content, colour);
  ImGui::PopTextWrapPos();
}

void code(std::string_view content, ImU32 colour) {
  const Font font(Face::code);
  paragraph(content, colour);
}

void label(std::string_view content) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(content, muted);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + px(label_width));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

void readout(std::string_view name, std::string_view title, std::string_view value, ImU32 colour) {
  const float start = ImGui::GetCursorPosX();
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(3));
  text(title, muted);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + px(label_width));
  paragraph(value, colour);
  ImGui::PopStyleVar();
  name_item(name, value);
}

bool button(const About& about, const std::string& title, float width, bool selected) {
  if (selected) {
    for (const ImGuiCol slot : {ImGuiCol_Button, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive})
      ImGui::PushStyleColor(slot, accent);
    ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(8, 22, 34, 255));
  }
  const bool clicked =
      ImGui::Button((title + "###" + about.name).c_str(), {width < 0 ? -FLT_MIN : width, 0});
  if (selected) ImGui::PopStyleColor(4);
  describe(about, selected ? "on" : "");
  return clicked;
}

bool checkbox(const About& about, const char* title, bool& value) {
  const bool changed = ImGui::Checkbox((title + hidden(about)).c_str(), &value);
  describe(about, value ? "on" : "");
  return changed;
}

bool slider(const About& about, double& value, double least, double most, const char* format,
            ImGuiSliderFlags flags) {
  const bool changed =
      edit_by_slider(about, value, least, most, format, flags | ImGuiSliderFlags_AlwaysClamp);
  describe(about, fmt::format("{:g}", value));
  return changed;
}

bool slider(const About& about, std::int64_t& value, std::int64_t least, std::int64_t most,
            std::string_view caption) {
  std::string format = caption.empty() ? "%ld" : "";
  for (const char letter : caption) format.append(letter == '%' ? 2 : 1, letter);
  const bool changed =
      edit_by_slider(about, value, least, most, format.c_str(), ImGuiSliderFlags_AlwaysClamp);
  describe(about, std::to_string(value));
  return changed;
}

bool unbounded_slider(const About& about, double& value, double least, double most,
                      const char* format) {
  const bool changed = edit_by_slider(about, value, least, most, format, 0);
  describe(about, fmt::format("{:g}", value));
  return changed;
}

bool percentage(const About& about, double& share) {
  double percent = 100 * share;
  if (!slider(about, percent, 0, 100, "%.0f%%")) return false;
  share = percent / 100;
  return true;
}

bool integer(const About& about, std::int64_t& value, std::int64_t least, std::int64_t most,
             const char* format) {
  const bool changed =
      edit_number(about, value, false, [&](const char* label, std::int64_t& edited) {
        return ImGui::DragScalar(label, ImGuiDataType_S64, &edited, 0.15F, &least, &most, format,
                                 ImGuiSliderFlags_AlwaysClamp);
      });
  describe(about, std::to_string(value));
  return changed;
}

bool triple(const About& about, Int3& values, std::int64_t least, std::int64_t most) {
  const float width = share_of_row(3);
  bool changed = false;
  ImGui::BeginGroup();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis > 0) next_in_row();
    ImGui::SetNextItemWidth(width);
    changed |= integer({fmt::format("{}.{}", about.name, axis_letters[axis]),
                        about.tooltip + "\nDrag, or click and type."},
                       values[axis], least, most);
  }
  ImGui::EndGroup();
  return changed;
}

void triple_or_auto(std::string_view title, const About& about_auto, const About& about,
                    std::optional<Int3>& values, Int3 automatic, std::int64_t least,
                    std::int64_t most) {
  Int3 shown = values.value_or(automatic);
  label(title);
  const float fields_start = ImGui::GetCursorPosX();
  ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 0);
  const float width = px(38);
  ImGui::SetCursorPosX(fields_start - width - px(2 * gap));
  if (button(about_auto, "Auto", width, !values))
    values = values ? std::nullopt : std::optional(shown);
  ImGui::PopStyleVar();
  ImGui::SameLine();
  ImGui::SetCursorPosX(fields_start);
  if (triple(about, shown, least, most)) values = shown;
}

bool number(const About& about, double& value) {
  // Fewer digits are better than a cut, which could hide the exponent.
  const float room = ImGui::CalcItemWidth() - ImGui::GetStyle().FramePadding.x - px(2);
  int digits = 7;
  while (digits > 3 && size_of_text(fmt::format("{:.{}g}", value, digits)).x > room) --digits;
  const bool changed = edit_number(about, value, true, [&](const char* label, double& edited) {
    return ImGui::InputDouble(label, &edited, 0, 0, fmt::format("%.{}g", digits).c_str());
  });
  describe(about, fmt::format("{:.{}g}", value, digits));
  return changed;
}

bool text_field(const About& about, const char* hint, std::string& value,
                ImGuiInputTextFlags flags) {
  const bool changed = ImGui::InputTextWithHint(hidden(about).c_str(), hint, &value, flags);
  describe(about, value);
  return changed;
}

bool text_area(const About& about, const char* hint, std::string& value, int lines,
               ImGuiInputTextFlags flags) {
  const Font font(Face::code, 13.5F);
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  const ImVec2 corner = ImGui::GetCursorScreenPos() + padding;
  // Without this, pasted tabs would vanish, and "1<tab>2" be 12.
  flags |= ImGuiInputTextFlags_AllowTabInput;
  const bool changed = ImGui::InputTextMultiline(
      hidden(about).c_str(), &value,
      {-FLT_MIN, static_cast<float>(lines) * ImGui::GetTextLineHeight() + 2 * padding.y + 1},
      flags);
  describe(about, value);
  if (value.empty()) {
    // The field is a window of its own, which would cover the hint.
    ImGui::BeginChild(hidden(about).c_str());
    ImGui::GetWindowDrawList()->AddText(corner, ImGui::GetColorU32(ImGuiCol_TextDisabled), hint);
    ImGui::EndChild();
  }
  return changed;
}

float share_of_row(std::size_t count) {
  return std::floor((ImGui::GetContentRegionAvail().x + px(gap)) / static_cast<float>(count) -
                    px(gap));
}

void next_in_row() { ImGui::SameLine(0, px(gap)); }

bool segments(const About& about, std::span<const std::string_view> keys,
              std::span<const std::string_view> titles, std::size_t& chosen) {
  // What the titles leave of the row is shared equally, so that a long one is never cut.
  float spare = share_of_row(titles.size()) * static_cast<float>(titles.size());
  for (const std::string_view title : titles) spare -= size_of_text(title).x;
  bool changed = false;
  ImGui::BeginGroup();
  ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 0);
  for (std::size_t i = 0; i < titles.size(); ++i) {
    if (i > 0) next_in_row();
    const float width =
        std::floor(size_of_text(titles[i]).x + spare / static_cast<float>(titles.size()));
    if (button({fmt::format("{}.{}", about.name, keys[i]), about.tooltip}, std::string(titles[i]),
               i + 1 < titles.size() ? std::max(width, 1.0F) : -1, i == chosen)) {
      changed = i != chosen;
      chosen = i;
    }
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  name_item(about.name, chosen < keys.size() ? keys[chosen] : "");
  return changed;
}

bool drop_down(const About& about, std::span<const std::string_view> titles, std::size_t& chosen) {
  bool changed = false;
  const ImGuiComboFlags arrow =
      ImGui::CalcItemWidth() < px(100) ? ImGuiComboFlags_NoArrowButton : 0;
  if (ImGui::BeginCombo(hidden(about).c_str(), std::string(titles[chosen]).c_str(),
                        arrow | ImGuiComboFlags_HeightLarge)) {
    for (std::size_t i = 0; i < titles.size(); ++i) {
      if (ImGui::Selectable(std::string(titles[i]).c_str(), i == chosen)) {
        chosen = i;
        changed = true;
      }
      name_item(fmt::format("{}.{}", about.name, titles[i]));
    }
    ImGui::EndCombo();
  }
  describe(about, titles[chosen]);
  return changed;
}

bool advice(std::string_view name, std::string_view message, ImU32 colour, const std::string& fix) {
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const ImVec2 padding(px(9), px(6));
  const float wrap = std::max(width - 2 * padding.x, px(20));
  const float text_height = size_of_text(message, wrap).y;
  const ImVec2 size(
      width, text_height + 2 * padding.y + (fix.empty() ? 0 : ImGui::GetFrameHeight() + px(5)));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, low + size, faded(colour, 0.12F), px(4));
  list.AddRectFilled(low, low + ImVec2(px(2), size.y), colour);
  list.AddText(nullptr, 0, low + padding, colour, message.data(), message.data() + message.size(),
               wrap);
  bool clicked = false;
  if (!fix.empty()) {
    ImGui::SetCursorScreenPos(low + padding + ImVec2(0, text_height + px(5)));
    ImGui::PushStyleColor(ImGuiCol_Button, faded(colour, 0.25F));
    clicked = button({fmt::format("{}.fix", name), ""}, fix);
    ImGui::PopStyleColor();
  }
  ImGui::SetCursorScreenPos(low);
  ImGui::Dummy(size);
  name_item(name, message);
  return clicked;
}

void draw_label(ImDrawList& list, ImVec2 at, ImVec2 pivot, std::string_view content, ImU32 colour) {
  if (content.empty()) return;
  const ImVec2 corner = at - size_of_text(content) * pivot;
  const char* end = content.data() + content.size();
  for (const ImVec2 offset : {ImVec2(-1, 0), ImVec2(1, 0), ImVec2(0, -1), ImVec2(0, 1)}) {
    list.AddText(corner + offset * px(1), IM_COL32(0, 0, 0, 170), content.data(), end);
  }
  list.AddText(corner, colour, content.data(), end);
}

void draw_colour_bar(ImDrawList& list, ImVec2 low, ImVec2 high, const ColourTable& colours) {
  const std::size_t stride = high.x - low.x > px(40) ? 5 : 17;
  const auto x_of = [&](std::size_t i) {
    return std::lerp(low.x, high.x, static_cast<float>(i) / 255);
  };
  for (std::size_t i = 0; i < 255; i += stride) {
    list.AddRectFilledMultiColor({x_of(i), low.y}, {x_of(i + stride), high.y}, colours[i],
                                 colours[i + stride], colours[i + stride], colours[i]);
  }
  list.AddRect(low, high, faded(bright, 0.35F));
}

}  // namespace voxscope::ui
