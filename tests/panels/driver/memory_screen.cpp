#include "tests/panels/driver/memory_screen.hpp"

#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <thread>

#include "sampling/slices/pixel_colours.hpp"

namespace voxscope::test {
namespace {

using glm::vec4;

struct MemorySurface final : Surface {
  using Surface::Surface;

  void upload(const std::uint32_t* given, int columns, int rows) override {
    for (int y = 0; y < rows; ++y)
      std::copy_n(given + y * columns, columns, pixels.begin() + y * width);
  }
  [[nodiscard]] ImTextureID id() const override { return reinterpret_cast<ImTextureID>(this); }
  [[nodiscard]] std::uint32_t at(int x, int y) const { return *(pixels.begin() + y * width + x); }

  std::vector<std::uint32_t> pixels =
      std::vector<std::uint32_t>(static_cast<std::size_t>(width * height));
};

vec4 to_vec4(std::uint32_t colour) {
  return vec4(colour & 255, colour >> 8 & 255, colour >> 16 & 255, colour >> 24) / 255.0F;
}

vec4 texel_of(const ImDrawCmd& command, ImVec2 uv) {
  const auto index = [](float share, int size) {
    return std::clamp(static_cast<int>(share * static_cast<float>(size)), 0, size - 1);
  };
  if (ImTextureData* font = command.TexRef._TexData)
    return to_vec4(*static_cast<std::uint32_t*>(
        font->GetPixelsAt(index(uv.x, font->Width), index(uv.y, font->Height))));
  const auto& surface = *std::bit_cast<const MemorySurface*>(command.GetTexID());
  return to_vec4(surface.at(index(uv.x, surface.width), index(uv.y, surface.height)));
}

/// Calls `blend(x, y, colour)` for its pixels within `clip`.
void fill_triangle(const std::array<ImDrawVert, 3>& corners, const ImDrawCmd& command, ImVec4 clip,
                   const auto& blend) {
  const auto& [a, b, c] = corners;
  const auto area = [](ImVec2 p, ImVec2 q, ImVec2 r) {
    return (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x);
  };
  const auto [left, right] = std::minmax({a.pos.x, b.pos.x, c.pos.x});
  const auto [top, bottom] = std::minmax({a.pos.y, b.pos.y, c.pos.y});
  for (auto y = static_cast<int>(std::max(top, clip.y));
       static_cast<float>(y) < std::min(bottom, clip.w); ++y) {
    for (auto x = static_cast<int>(std::max(left, clip.x));
         static_cast<float>(x) < std::min(right, clip.z); ++x) {
      // A little off the centre, so that no pixel lies on the edge between two triangles.
      const ImVec2 at(static_cast<float>(x) + 0.503F, static_cast<float>(y) + 0.501F);
      const glm::vec3 share =
          glm::vec3(area(at, b.pos, c.pos), area(a.pos, at, c.pos), area(a.pos, b.pos, at)) /
          area(a.pos, b.pos, c.pos);
      if (share.x >= 0 && share.y >= 0 && share.z >= 0)
        blend(x, y,
              texel_of(command, a.uv * share.x + b.uv * share.y + c.uv * share.z) *
                  (to_vec4(a.col) * share.x + to_vec4(b.col) * share.y + to_vec4(c.col) * share.z));
    }
  }
}

}  // namespace

MemoryScreen::MemoryScreen(const ScreenSettings& settings) {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(settings.size[0]), static_cast<float>(settings.size[1])};
  io.DeltaTime = 0.001F;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
}

Screen::Requests MemoryScreen::wait_for_input(std::optional<double> seconds) {
  if (!input.empty()) {
    input.front()(ImGui::GetIO());
    input.pop_front();
  } else if (seconds != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return {};
}

std::unique_ptr<Surface> MemoryScreen::make_surface(int width, int height) {
  return std::make_unique<MemorySurface>(width, height);
}

void MemoryScreen::end_frame(ImDrawData& triangles) {
  // The font's pixels are read where Dear ImGui keeps them.
  for (ImTextureData* font : *triangles.Textures)
    font->SetStatus(font->WantDestroyNextFrame ? ImTextureStatus_Destroyed : ImTextureStatus_OK);
}

Picture MemoryScreen::read_pixels(const Rectangle& part) const {
  const auto height = static_cast<int>(ImGui::GetIO().DisplaySize.y);
  const int top = height - part.top;
  std::vector<vec4> pixels(static_cast<std::size_t>(part.width() * part.height()),
                           to_vec4(view_background));
  const auto blend = [&](int x, int y, const vec4& colour) {
    vec4& below = *(pixels.begin() + (y - top) * part.width() + x - part.left);
    below = mix(below, colour, colour.a);
  };
  for (const auto& [surface, columns, rows, place] : paintings_) {
    for (int y = std::max(place.bottom, part.bottom); y < std::min(place.top, part.top); ++y) {
      for (int x = std::max(place.left, part.left); x < std::min(place.right, part.right); ++x)
        blend(x, height - 1 - y,
              to_vec4(static_cast<const MemorySurface*>(surface)->at(
                  (x - place.left) * columns / place.width(),
                  (place.top - 1 - y) * rows / place.height())));
    }
  }
  const vec4 bounds(part.left, top, part.right, top + part.height());
  for (const ImDrawList* list : ImGui::GetDrawData()->CmdLists) {
    for (const ImDrawCmd& command : list->CmdBuffer) {
      const ImVec4 clip(
          std::max(command.ClipRect.x, bounds.x), std::max(command.ClipRect.y, bounds.y),
          std::min(command.ClipRect.z, bounds.z), std::min(command.ClipRect.w, bounds.w));
      const auto corner = [&](unsigned i) {
        return list->VtxBuffer
            .Data[command.VtxOffset + list->IdxBuffer.Data[command.IdxOffset + i]];
      };
      for (unsigned i = 0; i < command.ElemCount; i += 3)
        fill_triangle({corner(i), corner(i + 1), corner(i + 2)}, command, clip, blend);
    }
  }
  Picture picture{.width = part.width(), .height = part.height()};
  for (const vec4& pixel : pixels) {
    for (const float channel : {pixel.r, pixel.g, pixel.b})
      picture.bytes.push_back(static_cast<std::uint8_t>(std::lround(channel * 255)));
  }
  return picture;
}

}  // namespace voxscope::test
