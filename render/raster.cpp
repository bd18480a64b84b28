#include "render/raster.hpp"

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "sampling/slices/pixel_colours.hpp"

namespace voxscope {
namespace {

using glm::vec2;
using glm::vec4;

/// Corners snap to 256ths of a pixel, so that triangles which share an edge leave no gap.
constexpr std::int64_t snaps_a_pixel = 256;
using Snapped = glm::vec<2, std::int64_t>;

Snapped snapped(ImVec2 position) {
  // Far enough for any frame, and near enough for products to fit 64 bits. A NaN goes there too.
  static constexpr float farthest = 1 << 21;
  const auto snap = [](float x) {
    const float near = x > -farthest ? std::min(x, farthest) : -farthest;
    return std::llrint(near * snaps_a_pixel) - snaps_a_pixel / 2;
  };
  return {snap(position.x), snap(position.y)};
}

std::int64_t floor_of(std::int64_t dividend, std::int64_t positive_divisor) {
  return dividend / positive_divisor - (dividend % positive_divisor < 0 ? 1 : 0);
}
std::int64_t first_pixel_from(std::int64_t snaps) { return -floor_of(-snaps, snaps_a_pixel); }

vec4 channels_of(std::uint32_t colour) {
  return {colour & 255, colour >> 8 & 255, colour >> 16 & 255, colour >> 24};
}
std::uint32_t rounded(float channel) {
  // Adding 2^23 leaves the nearest integer in the lowest bits.
  return std::bit_cast<std::uint32_t>(std::clamp(channel, 0.0F, 255.0F) + 0x1p23F) & 255;
}
std::uint32_t colour_of(const vec4& channels) {
  return rounded(channels.r) | rounded(channels.g) << 8 | rounded(channels.b) << 16 |
         rounded(channels.a) << 24;
}

/// Each channel times a share in 255ths, rounded as Mesa does.
std::uint32_t scaled(std::uint32_t colour, std::uint32_t share) {
  const auto scale_two = [share](std::uint32_t two) {
    const std::uint32_t product = (two & 0xFF00FF) * share;
    return (product + (product >> 8 & 0xFF00FF) + 0x800080) >> 8 & 0xFF00FF;
  };
  return scale_two(colour) | scale_two(colour >> 8 & 255) << 8;
}

std::uint32_t blended(std::uint32_t below, std::uint32_t colour) {
  const std::uint32_t alpha = colour >> 24;
  return (scaled(colour, alpha) + scaled(below, 255 - alpha)) | opaque;
}

std::uint32_t filtered_linearly(const ImTextureData& font, vec2 uv) {
  const glm::ivec2 size(font.Width, font.Height);
  // In 256ths of a texel, from the centre of the one before the first.
  const glm::ivec2 place(uv * vec2(size * 256) + 128.5F);
  const glm::ivec2 high = clamp(place >> 8, glm::ivec2(0), size - 1);
  const glm::ivec2 low = clamp((place >> 8) - 1, glm::ivec2(-1), size - 1);
  const glm::uvec2 share(place & 255);
  // A letter has a clear margin, except at the texture's left and top. Which letters lie there
  // depends on the order in which they were first drawn, and that must not show.
  const auto along_row = [&](int y) -> std::uint32_t {
    if (y < 0) return 0;
    const auto* row = reinterpret_cast<const std::uint32_t*>(font.Pixels) + y * font.Width;
    return mixed(low.x < 0 ? 0 : row[low.x], row[high.x], share.x);
  };
  return share.y == 0 ? along_row(low.y) : mixed(along_row(low.y), along_row(high.y), share.y);
}

std::uint32_t texel_at(const ImDrawCmd& command, vec2 uv) {
  if (const ImTextureData* font = command.TexRef._TexData) return filtered_linearly(*font, uv);
  const Raster& picture = *std::bit_cast<const Raster*>(command.TexRef._TexID);
  const glm::ivec2 size(picture.width, picture.height);
  const glm::ivec2 texel = clamp(glm::ivec2(uv * vec2(size)), glm::ivec2(0), size - 1);
  return picture.row(texel.y)[texel.x];
}

std::uint32_t tinted(std::uint32_t texel, const vec4& channels) {
  return colour_of(channels * channels_of(texel) * (1 / 255.0F));
}

/// What varies evenly over a triangle.
template <class Value>
struct Slope {
  /// `first` and `second` lead from the corner that has `start` to the other two.
  Slope(Value start, Value at_first, Value at_second, vec2 first, vec2 second) : origin(start) {
    const float area = first.x * second.y - first.y * second.x;
    across = ((at_first - start) * second.y - (at_second - start) * first.y) / area;
    down = ((at_second - start) * first.x - (at_first - start) * second.x) / area;
  }
  [[nodiscard]] Value at(vec2 offset) const { return origin + down * offset.y + across * offset.x; }

  Value origin, across, down;
};

/// Calls `fill(y, left, right)` for each row of the pixels whose centres are in the triangle. Those
/// on its left and bottom edges count.
void for_each_span(std::array<Snapped, 3> corners, const Patch& clip, const auto& fill) {
  std::ranges::sort(corners, {}, [](const Snapped& corner) { return corner.y; });
  const auto& [top, middle, bottom] = corners;
  const auto crossing = [](const Snapped& from, const Snapped& to, std::int64_t y) {
    if (from.x == to.x) return first_pixel_from(from.x);
    const std::int64_t height = to.y - from.y;
    return -floor_of(-(from.x * height + (to.x - from.x) * (y - from.y)), height * snaps_a_pixel);
  };
  const auto row_after = [&](const Snapped& corner) {
    return static_cast<int>(
        std::clamp<std::int64_t>(first_pixel_from(corner.y + 1), clip.top, clip.bottom));
  };
  for (int row = row_after(top), end = row_after(bottom); row < end; ++row) {
    const std::int64_t y = row * snaps_a_pixel;
    const std::int64_t one = crossing(top, bottom, y);
    const std::int64_t other =
        y <= middle.y ? crossing(top, middle, y) : crossing(middle, bottom, y);
    const std::int64_t left = std::max<std::int64_t>(std::min(one, other), clip.left);
    const std::int64_t right = std::min<std::int64_t>(std::max(one, other), clip.right);
    if (left < right) fill(row, static_cast<int>(left), static_cast<int>(right));
  }
}

}  // namespace

void draw_triangle(const ImDrawVert& a, const ImDrawVert& b, const ImDrawVert& c,
                   const ImDrawCmd& command, const Patch& clip, Raster& frame) {
  const std::array corners{snapped(a.pos), snapped(b.pos), snapped(c.pos)};
  const auto uv_of = [](const ImDrawVert& corner) { return vec2(corner.uv.x, corner.uv.y); };
  const bool has_one_texel = a.uv == b.uv && a.uv == c.uv;
  const bool has_one_colour = a.col == b.col && a.col == c.col;
  if (has_one_texel && has_one_colour) {
    const std::uint32_t colour = tinted(texel_at(command, uv_of(a)), channels_of(a.col));
    return for_each_span(corners, clip, [&frame, colour](int y, int left, int right) {
      const std::span pixels(frame.row(y) + left, frame.row(y) + right);
      if (colour >> 24 == 255) return void(std::ranges::fill(pixels, colour));
      for (std::uint32_t& pixel : pixels) pixel = blended(pixel, colour);
    });
  }
  const vec2 first(b.pos.x - a.pos.x, b.pos.y - a.pos.y);
  const vec2 second(c.pos.x - a.pos.x, c.pos.y - a.pos.y);
  if (!std::isnormal(first.x * second.y - first.y * second.x)) return;
  const Slope uv(uv_of(a), uv_of(b), uv_of(c), first, second);
  const Slope channels(channels_of(a.col), channels_of(b.col), channels_of(c.col), first, second);
  for_each_span(corners, clip, [&](int y, int left, int right) {
    std::uint32_t* row = frame.row(y);
    for (int x = left; x < right; ++x) {
      const vec2 offset = vec2(x, y) + 0.5F - vec2(a.pos.x, a.pos.y);
      const std::uint32_t texel = texel_at(command, uv.at(offset));
      if (texel >> 24 == 0) continue;
      // As in the inside of a letter.
      const bool only_fades = has_one_colour && a.col >> 24 == 255 && (~texel & 0xFFFFFF) == 0;
      row[x] = blended(row[x], only_fades ? a.col & texel : tinted(texel, channels.at(offset)));
    }
  });
}

void draw_backdrop(const Backdrop& backdrop, const Patch& clip, Raster& frame) {
  const Patch& place = backdrop.place;
  const Patch drawn = overlap(place, clip);
  if (drawn.is_empty()) return;
  const int place_width = place.right - place.left;
  const vec2 step =
      vec2(backdrop.width, backdrop.height) / vec2(place_width, place.bottom - place.top);
  const auto texel = [](int pixel, float texels_a_pixel) {
    return static_cast<int>((static_cast<float>(pixel) + 0.5F) * texels_a_pixel);
  };
  for (int y = drawn.top; y < drawn.bottom; ++y) {
    const std::uint32_t* from = backdrop.raster->row(texel(y - place.top, step.y));
    std::uint32_t* to = frame.row(y);
    if (backdrop.width == place_width) {
      std::copy_n(from + (drawn.left - place.left), drawn.right - drawn.left, to + drawn.left);
    } else {
      for (int x = drawn.left; x < drawn.right; ++x) to[x] = from[texel(x - place.left, step.x)];
    }
  }
}

}  // namespace voxscope
