#include "app/ui/style.hpp"

#include <implot.h>

#include "base/embedded_file.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_fonts();

namespace ui {
namespace {

constexpr std::array<float, 3> font_sizes{15, 15, 16};

void add_font(Face face, bool as_fallback) {
  const std::string_view file = font_file(face);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = as_fallback;
  // Dear ImGui only reads it.
  ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()),
                                             static_cast<int>(file.size()), 0, &config);
}

void set_colours(ImGuiStyle& style) {
  const auto set = [&](std::initializer_list<ImGuiCol> slots, ImU32 colour) {
    for (const ImGuiCol slot : slots) style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set({ImGuiCol_Text}, bright);
  set({ImGuiCol_TextDisabled}, muted);
  set({ImGuiCol_WindowBg, ImGuiCol_Tab, ImGuiCol_TabDimmed}, IM_COL32(23, 26, 33, 255));
  set({ImGuiCol_MenuBarBg, ImGuiCol_TitleBg}, IM_COL32(17, 19, 25, 255));
  set({ImGuiCol_PopupBg}, IM_COL32(29, 33, 42, 255));
  set({ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight}, IM_COL32(50, 56, 69, 255));
  set({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TabSelected, ImGuiCol_TitleBgActive,
       ImGuiCol_Header},
      well);
  set({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered,
       ImGuiCol_ScrollbarGrab},
      IM_COL32(55, 63, 78, 255));
  set({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive},
      IM_COL32(62, 76, 97, 255));
  set({ImGuiCol_CheckMark, ImGuiCol_TabSelectedOverline, ImGuiCol_PlotHistogram, ImGuiCol_NavCursor,
       ImGuiCol_TextLink},
      accent);
  // A handle would cover the number, so sliders are filled up to their value instead.
  set({ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, 0);
  set({ImGuiCol_TableHeaderBg}, well);
  set({ImGuiCol_TableRowBgAlt}, faded(bright, 0.03F));
  set({ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg}, 0);
  set({ImGuiCol_ModalWindowDimBg}, IM_COL32(0, 0, 0, 130));
}

}  // namespace

std::string_view font_file(Face face) {
  constexpr std::array names{"Roboto-Regular.ttf", "Roboto-Medium.ttf",
                             "SourceCodePro-Regular.ttf"};
  return content_of(embedded_fonts(), names[static_cast<std::size_t>(face)]);
}

void load_fonts() {
  // In the order of Face. The code font has the arrows that Roboto lacks.
  for (const Face face : {Face::text, Face::heading}) {
    add_font(face, false);
    add_font(Face::code, true);
  }
  add_font(Face::code, false);
}

void build_style(float scale) {
  ImGuiStyle style;
  set_colours(style);
  style.WindowPadding = {12, 10};
  style.FramePadding = {7, 4};
  style.ItemSpacing = {8, 6};
  style.FrameRounding = style.GrabRounding = style.TabRounding = style.ChildRounding = 4;
  style.PopupRounding = 6;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.SeparatorTextBorderSize = 1;
  style.SeparatorTextPadding = {0, 2};
  style.TabBarOverlineSize = 2;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = font_sizes[0];
  style.FontScaleDpi = scale;
  style.HoverFlagsForTooltipMouse = ImGuiHoveredFlags_DelayNormal |
                                    ImGuiHoveredFlags_NoSharedDelay |
                                    ImGuiHoveredFlags_AllowWhenDisabled;
  ImGui::GetStyle() = style;

  ImPlotStyle& plots = ImPlot::GetStyle();
  plots.PlotPadding = {0, 0};
  plots.PlotMinSize = {0, 0};
  plots.LabelPadding = {4 * scale, 2 * scale};
  plots.LineWeight = 1.5F * scale;
  plots.Colors[ImPlotCol_FrameBg] = {0, 0, 0, 0};
  plots.Colors[ImPlotCol_PlotBg] = ImGui::ColorConvertU32ToFloat4(view_background);
  plots.Colors[ImPlotCol_AxisText] = style.Colors[ImGuiCol_TextDisabled];
  plots.Colors[ImPlotCol_AxisGrid] = {1, 1, 1, 0.1F};
}

float px(float length) { return std::round(length * ImGui::GetStyle().FontScaleDpi); }

Font::Font(Face face, float size) {
  const auto index = static_cast<std::size_t>(face);
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[static_cast<int>(index)],
                  size > 0 ? size : font_sizes[index]);
}

Font::~Font() { ImGui::PopFont(); }

}  // namespace ui
}  // namespace voxscope
