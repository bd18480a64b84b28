#include "app/ui/pen.hpp"

#include "app/ui/widgets.hpp"

namespace voxscope::ui {

WindowPen::WindowPen() : Pen(ImGui::GetStyle().FontScaleDpi, bright, IM_COL32(0, 0, 0, 170)) {}

void WindowPen::line(ImVec2 from, ImVec2 to, ImU32 colour, float width) {
  ImGui::GetWindowDrawList()->AddLine(from, to, colour, ui::px(width));
}

void WindowPen::path(std::span<const ImVec2> corners, ImU32 colour, float width, bool is_closed) {
  ImGui::GetWindowDrawList()->AddPolyline(corners.data(), static_cast<int>(corners.size()), colour,
                                          is_closed ? ImDrawFlags_Closed : ImDrawFlags_None,
                                          ui::px(width));
}

void WindowPen::box(ImVec2 low, ImVec2 high, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddRectFilled(low, high, colour);
}

void WindowPen::label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
                      ImU32 colour) {
  const Font font(lettering.face, lettering.size);
  draw_label(*ImGui::GetWindowDrawList(), at, pivot, text, colour);
}

float WindowPen::width_of(std::string_view text, Lettering lettering) const {
  const Font font(lettering.face, lettering.size);
  return text.empty() ? 0 : ImGui::CalcTextSize(text.data(), text.data() + text.size()).x;
}

void WindowPen::name(std::string_view name, ImVec2 low, ImVec2 high, std::string_view text) {
  name_area(name, low, high, text);
}

}  // namespace voxscope::ui
