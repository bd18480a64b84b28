#include "render/frame_painter.hpp"

#include <random>

#include "app/ui/toolkit.hpp"
#include "render/memory_screen.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

struct PaintedScreen : MemoryScreen {
  using MemoryScreen::MemoryScreen;
  using MemoryScreen::paint_with;
};

TEST(FramePainter, PaintingWhatChangedEqualsPaintingAll) {
  ui::Toolkit toolkit;
  PaintedScreen screen({{300, 200}});
  const std::unique_ptr<Surface> surface = screen.make_surface(8, 8);
  std::mt19937 random(3);
  const auto anywhere = [&] {
    std::uniform_real_distribution<float> position(-40, 340);
    return ImVec2{position(random), position(random)};
  };
  std::vector<ImVec2> points(9);
  FramePainter kept;
  for (int round = 0; round < 60; ++round) {
    const bool changes = round % 3 != 2;
    if (changes) points[random() % points.size()] = anywhere();
    if (round % 6 == 0)
      surface->upload(std::vector(64, static_cast<std::uint32_t>(random())).data(), 8, 8);
    screen.begin_frame(false);
    toolkit.begin_frame(1);
    screen.paint_backdrop(
        {}, std::array{Painting{surface.get(), 8, 8, {round / 12 * 9, 20, 310, 150}}});
    ImDrawList& list = *ImGui::GetForegroundDrawList();
    list.AddTriangleFilled(points[0], points[1], points[2], IM_COL32(255, 0, 0, 100));
    list.AddImage(surface->id(), points[3], points[4]);
    list.PushClipRect(points[5], points[5] + ImVec2(200, 150), true);
    list.AddLine(points[6], points[7], IM_COL32_WHITE, 3);
    list.PopClipRect();
    list.AddText(points[8], IM_COL32_WHITE, std::to_string(round / 3).c_str());
    ImGui::Render();
    screen.end_frame(*ImGui::GetDrawData());

    EXPECT_TRUE(!screen.paint_with(kept) || changes) << round;
    FramePainter fresh;
    screen.paint_with(fresh);
    ASSERT_TRUE(kept.frame().raster.pixels == fresh.frame().raster.pixels) << round;
  }
}

}  // namespace
}  // namespace voxscope::test
