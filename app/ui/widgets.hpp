// Controls in voxscope's manner. Each has a name (see controls.hpp) and a tooltip, and returns
// whether the user changed it. No text is ever taken as a format, and a typed number counts once it
// is finished.
#pragma once

#include <fmt/format.h>

#include <span>

#include "app/ui/controls.hpp"
#include "app/ui/style.hpp"
#include "volume/layout.hpp"

namespace voxscope::ui {

struct About {
  std::string name;
  std::string tooltip;
};

/// Names the item just drawn and gives it its tooltip.
void describe(const About& about, std::string_view shown = {});

void heading(const char* title);
void text(std::string_view content, ImU32 colour = bright);
/// Ends in dots if the row is too short for it.
void rest_of_row(const std::string& content, ImU32 colour);
/// Wraps at the edge of the panel.
void paragraph(std::string_view content, ImU32 colour = muted);
void code(std::string_view content, ImU32 colour = bright);
/// Starts a row with a label, and leaves the rest of it to the next control.
void label(std::string_view content);
/// A row with a label and a figure.
void readout(std::string_view name, std::string_view title, std::string_view value,
             ImU32 colour = bright);

/// A width of -1 takes what is left of the row.
bool button(const About& about, const std::string& title, float width = 0, bool selected = false);
bool checkbox(const About& about, const char* title, bool& value);
bool slider(const About& about, double& value, double least, double most, const char* format,
            ImGuiSliderFlags flags = 0);
/// It shows the caption, if there is one, and not the number.
bool slider(const About& about, std::int64_t& value, std::int64_t least, std::int64_t most,
            std::string_view caption = {});
/// A value that is typed may lie beyond its ends.
bool unbounded_slider(const About& about, double& value, double least, double most,
                      const char* format);
/// For a share from 0 to 1.
bool percentage(const About& about, double& share);
/// Dragged or typed.
bool integer(const About& about, std::int64_t& value, std::int64_t least, std::int64_t most,
             const char* format = "%ld");
bool triple(const About& about, Int3& values, std::int64_t least, std::int64_t most);
/// A row with a label, an Auto button and a triple, which shows `automatic` while `values` is
/// empty.
void triple_or_auto(std::string_view title, const About& about_auto, const About& about,
                    std::optional<Int3>& values, Int3 automatic, std::int64_t least,
                    std::int64_t most);
/// Typed; always finite.
bool number(const About& about, double& value);
bool text_field(const About& about, const char* hint, std::string& value,
                ImGuiInputTextFlags flags = 0);

/// As wide as the panel, in the font for code.
bool text_area(const About& about, const char* hint, std::string& value, int lines,
               ImGuiInputTextFlags flags = 0);

/// The width of each of `count` equal controls that fill the rest of the row.
float share_of_row(std::size_t count);
/// Between such controls.
void next_in_row();

/// Buttons side by side; each is named after the control and its key. No choice is lit if `chosen`
/// is past the end.
bool segments(const About& about, std::span<const std::string_view> keys,
              std::span<const std::string_view> titles, std::size_t& chosen);
bool drop_down(const About& about, std::span<const std::string_view> titles, std::size_t& chosen);

template <NamedEnum E, std::size_t N>
bool segments(const About& about, E& value, const std::array<std::string_view, N>& titles) {
  auto chosen = static_cast<std::size_t>(value);
  if (!segments(about, names_of<E>, titles, chosen)) return false;
  value = static_cast<E>(chosen);
  return true;
}

template <NamedEnum E>
bool drop_down(const About& about, E& value) {
  auto chosen = static_cast<std::size_t>(value);
  if (!drop_down(about, names_of<E>, chosen)) return false;
  value = static_cast<E>(chosen);
  return true;
}

/// A tinted box beside a control. Returns whether its button, if it has one, was clicked.
bool advice(std::string_view name, std::string_view message, ImU32 colour = warning,
            const std::string& fix = "");

/// Text with a dark rim, legible on any picture. `pivot` says which part of it is at `at`: 0 to 1
/// on each axis.
void draw_label(ImDrawList& list, ImVec2 at, ImVec2 pivot, std::string_view content,
                ImU32 colour = bright);
void draw_colour_bar(ImDrawList& list, ImVec2 low, ImVec2 high, const ColourTable& colours);

}  // namespace voxscope::ui
