#include "app/views/area.hpp"

#include <algorithm>

namespace voxscope {
namespace {

dvec2 pixel_density() {
  const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
  return {density.x, density.y};
}

}  // namespace

dvec2 Area::pixels() const {
  const dvec2 exact = dvec2(size.x, size.y) * pixel_density();
  return {std::max(1.0, std::round(exact.x)), std::max(1.0, std::round(exact.y))};
}

dvec2 Area::to_pixel(ImVec2 point) const {
  return dvec2(point.x - low.x, point.y - low.y) * pixel_density();
}

ImVec2 Area::to_screen(const dvec2& pixel) const {
  // Far points are pulled in, since Dear ImGui's floats would lose them.
  const auto near = [](double value) {
    return static_cast<float>(std::fmax(-1e6, std::fmin(value, 1e6)));
  };
  const dvec2 offset = pixel / pixel_density();
  return low + ImVec2(near(offset.x), near(offset.y));
}

Rectangle Area::in_window() const {
  const dvec2 corner = Area{}.to_pixel({low.x, ImGui::GetIO().DisplaySize.y - high().y});
  const auto left = static_cast<int>(std::lround(corner.x));
  const auto bottom = static_cast<int>(std::lround(corner.y));
  return {left, bottom, left + static_cast<int>(pixels().x), bottom + static_cast<int>(pixels().y)};
}

}  // namespace voxscope
