#pragma once

#include <memory>

#include "app/ui/pen.hpp"
#include "app/views/area.hpp"
#include "volume/writers.hpp"

namespace voxscope {

/// The pixels of a figure, and a pen on them. It needs no display. For one thread.
class Sheet : public ui::Pen {
 public:
  /// `background` is opaque, or 0.
  Sheet(const std::array<int, 2>& size, std::uint32_t background, float scale);
  ~Sheet() override;

  /// Premultiplied colours, as many as the area has pixels.
  void paste(const Area& area, std::span<const std::uint32_t> colours);
  /// The pen then draws nowhere else, in white with a dark rim.
  void write_on_picture(const Area& area);
  /// It then draws anywhere, in black or white, whichever stands out.
  void write_on_background();
  [[nodiscard]] Area whole() const {
    return {.size = {static_cast<float>(size_[0]), static_cast<float>(size_[1])}};
  }
  [[nodiscard]] Picture picture() const;

  void line(ImVec2 from, ImVec2 to, ImU32 colour, float width) override;
  void path(std::span<const ImVec2> corners, ImU32 colour, float width, bool is_closed) override;
  void box(ImVec2 low, ImVec2 high, ImU32 colour) override;
  void label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
             ImU32 colour) override;
  [[nodiscard]] float width_of(std::string_view text, Lettering lettering) const override;

 private:
  struct Tools;

  void keep_within(const Area& area);

  std::array<int, 2> size_;
  std::uint32_t background_;
  std::vector<std::uint32_t> pixels_;
  std::unique_ptr<Tools> tools_;
};

}  // namespace voxscope
