#pragma once

#include <imgui.h>

#include <string_view>

#include "base/handles.hpp"
#include "sampling/slices/pixel_colours.hpp"

namespace voxscope::ui {

inline constexpr ImU32 accent = IM_COL32(76, 194, 255, 255);
inline constexpr ImU32 bright = IM_COL32(226, 230, 237, 255);
inline constexpr ImU32 muted = IM_COL32(146, 155, 171, 255);
inline constexpr ImU32 good = IM_COL32(94, 205, 140, 255);
inline constexpr ImU32 warning = IM_COL32(255, 190, 80, 255);
inline constexpr ImU32 danger = IM_COL32(255, 115, 115, 255);
inline constexpr ImU32 well = IM_COL32(38, 43, 53, 255);
/// For x, y and z.
inline constexpr std::array<ImU32, 3> axis_colours{
    IM_COL32(255, 125, 115, 255), IM_COL32(130, 215, 125, 255), IM_COL32(115, 170, 255, 255)};

constexpr ImU32 faded(ImU32 colour, float opacity) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(255 * opacity) << IM_COL32_A_SHIFT;
}

void load_fonts();
/// Sets the colours and sizes of Dear ImGui and ImPlot.
void build_style(float scale);

/// A length of the layout, at the present scale.
float px(float length);

enum class Face : std::uint8_t { text, heading, code };

/// Its TrueType file.
std::string_view font_file(Face face);

class Font : Immovable {
 public:
  explicit Font(Face face, float size = 0);
  ~Font();
};

}  // namespace voxscope::ui
