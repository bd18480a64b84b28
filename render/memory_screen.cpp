#include "render/memory_screen.hpp"

#include <cmath>
#include <condition_variable>
#include <mutex>

namespace voxscope {
namespace {

struct MemorySurface final : Surface {
  MemorySurface(int columns, int rows) : Surface(columns, rows) { raster->resize(columns, rows); }

  void upload(const std::uint32_t* pixels, int columns, int rows) override {
    for (int y = 0; y < rows; ++y) std::copy_n(pixels + y * columns, columns, raster->row(y));
    static std::uint64_t uploads = 0;
    raster->version = ++uploads;
  }
  [[nodiscard]] ImTextureID id() const override {
    return reinterpret_cast<ImTextureID>(raster.get());
  }

  std::shared_ptr<Raster> raster = std::make_shared<Raster>();
};

Patch counted_from_top(const Rectangle& part) {
  const auto height = static_cast<int>(ImGui::GetIO().DisplaySize.y);
  return {part.left, height - part.top, part.right, height - part.bottom};
}

struct Alarm {
  std::mutex mutex;
  std::condition_variable ringing;
  bool has_rung = false;
};

/// It is never destroyed, since other threads may ring it until the process ends.
Alarm& the_alarm() {
  static auto* const instance = new Alarm;
  return *instance;
}

}  // namespace

MemoryScreen::MemoryScreen(const ScreenSettings& settings) {
  ImGuiIO& io = ImGui::GetIO();
  const auto scaled = [&](int size) {
    return std::floor(static_cast<float>(size) * (settings.scale > 0 ? settings.scale : 1));
  };
  io.DisplaySize = {scaled(settings.size[0]), scaled(settings.size[1])};
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
}

void MemoryScreen::wake() {
  Alarm& alarm = the_alarm();
  const std::scoped_lock lock(alarm.mutex);
  alarm.has_rung = true;
  alarm.ringing.notify_all();
}

Screen::Requests MemoryScreen::wait_for_input(std::optional<double> seconds) {
  Alarm& alarm = the_alarm();
  std::unique_lock lock(alarm.mutex);
  const auto has_rung = [&] { return alarm.has_rung; };
  if (seconds) {
    alarm.ringing.wait_for(lock, std::chrono::duration<double>(*seconds), has_rung);
  } else {
    alarm.ringing.wait(lock, has_rung);
  }
  alarm.has_rung = false;
  return {};
}

std::unique_ptr<Surface> MemoryScreen::make_surface(int width, int height) {
  return std::make_unique<MemorySurface>(width, height);
}

void MemoryScreen::begin_frame(bool /*is_to_be_read*/) {
  ImGui::GetIO().DeltaTime =
      std::max(static_cast<float>(std::exchange(since_frame_, {}).milliseconds() / 1000), 1e-5F);
  backdrops_.clear();
}

void MemoryScreen::paint_backdrop(const Rectangle& /*whole*/, std::span<const Painting> paintings) {
  for (const auto& [surface, width, height, place] : paintings)
    backdrops_.push_back({static_cast<const MemorySurface*>(surface)->raster, width, height,
                          counted_from_top(place)});
}

void MemoryScreen::end_frame(ImDrawData& triangles) {
  // The font's pixels are read where Dear ImGui keeps them.
  for (ImTextureData* font : *triangles.Textures)
    font->SetStatus(font->WantDestroyNextFrame ? ImTextureStatus_Destroyed : ImTextureStatus_OK);
}

Picture MemoryScreen::read_pixels(const Rectangle& part) const {
  FramePainter painter;
  const Patch read = counted_from_top(part);
  painter.paint(backdrops_, *ImGui::GetDrawData(), read);
  const Raster& frame = painter.frame().raster;
  Picture picture{.width = part.width(), .height = part.height()};
  picture.bytes.reserve(static_cast<std::size_t>(part.width() * part.height()) * 3);
  for (int y = read.top; y < read.bottom; ++y) {
    for (int x = read.left; x < read.right; ++x) {
      const bool is_inside = x >= 0 && x < frame.width && y >= 0 && y < frame.height;
      for (const int shift : {0, 8, 16})
        picture.bytes.push_back(is_inside ? frame.row(y)[x] >> shift & 255 : 0);
    }
  }
  return picture;
}

}  // namespace voxscope
