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
  /// The pen then draws nowhere else.
  void keep_within(const Area& area);
  [[nodiscard]] Picture picture() const;

  void line(ImVec2 from, ImVec2 to, ImU32 colour, float width) override;
  void box(ImVec2 low, ImVec2 high, ImU32 colour) override;
  void label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
             ImU32 colour) override;
  [[nodiscard]] float width_of(std::string_view text, Lettering lettering) const override;

 private:
  struct Tools;

  std::array<int, 2> size_;
  bool is_opaque_;
  std::vector<std::uint32_t> pixels_;
  std::unique_ptr<Tools> tools_;
};

}  // namespace voxscope
