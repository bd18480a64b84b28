#pragma once

#include <imgui.h>

#include <span>
#include <string_view>

#include "app/ui/style.hpp"
#include "base/handles.hpp"

namespace voxscope::ui {

/// Draws the marks that the window and figures have in common. Widths and the sizes of text are in
/// the layout's lengths, and places are in those of the surface.
class Pen : Immovable {
 public:
  struct Lettering {
    Face face = Face::text;
    float size = 15;
  };

  Pen(float scale, ImU32 ink, ImU32 rim) : scale_(scale), ink_(ink), rim_(rim) {}
  virtual ~Pen() = default;

  [[nodiscard]] float px(float length) const { return length * scale_; }
  [[nodiscard]] ImU32 ink() const { return ink_; }
  /// Goes round ink, so that it shows on any picture.
  [[nodiscard]] ImU32 rim() const { return rim_; }

  virtual void line(ImVec2 from, ImVec2 to, ImU32 colour, float width) = 0;
  virtual void path(std::span<const ImVec2> corners, ImU32 colour, float width, bool is_closed) = 0;
  void loop(std::span<const ImVec2> corners, ImU32 colour, float width) {
    path(corners, colour, width, true);
  }
  virtual void box(ImVec2 low, ImVec2 high, ImU32 colour) = 0;
  /// With a rim. `pivot` says which part of it is at `at`: 0 to 1 on each axis.
  virtual void label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
                     ImU32 colour) = 0;
  [[nodiscard]] virtual float width_of(std::string_view text, Lettering lettering) const = 0;
  /// For scripts: see controls.hpp.
  virtual void name(std::string_view /*name*/, ImVec2 /*low*/, ImVec2 /*high*/,
                    std::string_view /*text*/) {}

 protected:
  void change_ink(ImU32 ink, ImU32 rim) {
    ink_ = ink;
    rim_ = rim;
  }

 private:
  float scale_;
  ImU32 ink_;
  ImU32 rim_;
};

/// Into the current Dear ImGui window.
class WindowPen : public Pen {
 public:
  WindowPen();
  void line(ImVec2 from, ImVec2 to, ImU32 colour, float width) override;
  void path(std::span<const ImVec2> corners, ImU32 colour, float width, bool is_closed) override;
  void box(ImVec2 low, ImVec2 high, ImU32 colour) override;
  void label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
             ImU32 colour) override;
  [[nodiscard]] float width_of(std::string_view text, Lettering lettering) const override;
  void name(std::string_view name, ImVec2 low, ImVec2 high, std::string_view text) override;
};

}  // namespace voxscope::ui
