#include "app/figure/sheet.hpp"

#include <imgui_internal.h>
#include <plutovg/plutovg.h>

#include "base/handles.hpp"

namespace voxscope {
namespace {

using Typeface = Owned<plutovg_font_face_t, plutovg_font_face_destroy>;

// Dear ImGui's size of a font is the height of a line, and PlutoVG's is that of the em.
constexpr float em_of_a_line = 0.853F;
constexpr float baseline_in_a_line = 0.79F;
constexpr ImU32 dark_rim = IM_COL32(0, 0, 0, 170);

template <class T>
T* made(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

Typeface typeface_of(ui::Face face) {
  const std::string_view file = ui::font_file(face);
  return Typeface(made(plutovg_font_face_load_from_data(
      file.data(), static_cast<unsigned>(file.size()), 0, nullptr, nullptr)));
}

/// Bytes that are not UTF-8 are replaced, as in the window.
std::vector<unsigned> characters_of(std::string_view text) {
  std::vector<unsigned> characters;
  while (!text.empty()) {
    const int length =
        ImTextCharFromUtf8(&characters.emplace_back(), text.data(), text.data() + text.size());
    text.remove_prefix(static_cast<std::size_t>(std::max(length, 1)));
  }
  return characters;
}

bool is_light(std::uint32_t colour) {
  const Rgba channels = unpacked(colour);
  return 3 * channels.r + 6 * channels.g + channels.b > 5;
}

}  // namespace

struct Sheet::Tools {
  Owned<plutovg_surface_t, plutovg_surface_destroy> surface;
  Owned<plutovg_canvas_t, plutovg_canvas_destroy> canvas;
  std::array<Typeface, 2> typefaces{typeface_of(ui::Face::text), typeface_of(ui::Face::heading)};

  /// PlutoVG has blue in the lowest byte, where we have red.
  [[nodiscard]] plutovg_canvas_t* in(ImU32 colour) const {
    const Rgba channels = unpacked(colour);
    plutovg_canvas_set_rgba(canvas.get(), channels.b, channels.g, channels.r, channels.a);
    return canvas.get();
  }
  [[nodiscard]] plutovg_font_face_t* typeface(Lettering lettering) const {
    return typefaces.at(static_cast<std::size_t>(lettering.face)).get();
  }
};

Sheet::Sheet(const std::array<int, 2>& size, std::uint32_t background, float scale)
    : Pen(scale, IM_COL32_WHITE, dark_rim),
      size_(size),
      background_(background),
      pixels_(static_cast<std::size_t>(size[0]) * static_cast<std::size_t>(size[1]), background),
      tools_(std::make_unique<Tools>()) {
  tools_->surface.reset(made(plutovg_surface_create_for_data(
      reinterpret_cast<unsigned char*>(pixels_.data()), size[0], size[1], 4 * size[0])));
  tools_->canvas.reset(made(plutovg_canvas_create(tools_->surface.get())));
  plutovg_canvas_set_line_join(tools_->canvas.get(), PLUTOVG_LINE_JOIN_ROUND);
  plutovg_canvas_save(tools_->canvas.get());
}

Sheet::~Sheet() = default;

void Sheet::paste(const Area& area, std::span<const std::uint32_t> colours) {
  const auto width = static_cast<std::int64_t>(area.size.x);
  const auto left = static_cast<std::int64_t>(area.low.x);
  const auto top = static_cast<std::int64_t>(area.low.y);
  // On a tiny sheet, a tile may reach over the edge.
  const std::int64_t kept = std::min(width, size_[0] - left);
  const std::int64_t rows = std::min(std::ssize(colours) / width, size_[1] - top);
  for (std::int64_t row = 0; row < rows && kept > 0; ++row)
    std::copy_n(colours.begin() + row * width, kept,
                pixels_.begin() + (top + row) * size_[0] + left);
}

void Sheet::keep_within(const Area& area) {
  plutovg_canvas_t* canvas = tools_->canvas.get();
  plutovg_canvas_restore(canvas);
  plutovg_canvas_save(canvas);
  plutovg_canvas_clip_rect(canvas, area.low.x, area.low.y, area.size.x, area.size.y);
}

void Sheet::write_on_picture(const Area& area) {
  keep_within(area);
  change_ink(IM_COL32_WHITE, dark_rim);
}

void Sheet::write_on_background() {
  write_on_picture(whole());
  if (is_light(background_)) change_ink(IM_COL32_BLACK, ui::faded(background_, 0.8F));
}

Picture Sheet::picture() const {
  const bool is_opaque = background_ != 0;
  Picture picture{.width = size_[0], .height = size_[1], .channels = is_opaque ? 3 : 4};
  picture.bytes.resize(pixels_.size() * static_cast<std::size_t>(picture.channels));
  std::uint8_t* out = picture.bytes.data();
  for (const std::uint32_t pixel : pixels_) {
    const std::uint32_t alpha = pixel >> 24;
    const bool is_straight = is_opaque || alpha == 0 || alpha == 255;
    for (const int shift : {0, 8, 16}) {
      const std::uint32_t channel = pixel >> shift & 255;
      *out++ = static_cast<std::uint8_t>(
          is_straight ? channel : std::min((channel * 255 + alpha / 2) / alpha, 255U));
    }
    if (!is_opaque) *out++ = static_cast<std::uint8_t>(alpha);
  }
  return picture;
}

void Sheet::line(ImVec2 from, ImVec2 to, ImU32 colour, float width) {
  plutovg_canvas_t* canvas = tools_->in(colour);
  plutovg_canvas_set_line_width(canvas, px(width));
  plutovg_canvas_move_to(canvas, from.x, from.y);
  plutovg_canvas_line_to(canvas, to.x, to.y);
  plutovg_canvas_stroke(canvas);
}

void Sheet::path(std::span<const ImVec2> corners, ImU32 colour, float width, bool is_closed) {
  plutovg_canvas_t* canvas = tools_->in(colour);
  plutovg_canvas_set_line_width(canvas, px(width));
  for (const ImVec2& corner : corners)
    (&corner == corners.data() ? plutovg_canvas_move_to : plutovg_canvas_line_to)(canvas, corner.x,
                                                                                  corner.y);
  if (is_closed) plutovg_canvas_close_path(canvas);
  plutovg_canvas_stroke(canvas);
}

void Sheet::box(ImVec2 low, ImVec2 high, ImU32 colour) {
  plutovg_canvas_fill_rect(tools_->in(colour), low.x, low.y, high.x - low.x, high.y - low.y);
}

void Sheet::label(ImVec2 at, ImVec2 pivot, std::string_view text, Lettering lettering,
                  ImU32 colour) {
  if (text.empty()) return;
  const float height = px(lettering.size);
  const ImVec2 start = at - ImVec2(width_of(text, lettering), height) * pivot +
                       ImVec2(0, height * baseline_in_a_line);
  const std::vector<unsigned> characters = characters_of(text);
  const auto count = static_cast<int>(characters.size());
  plutovg_canvas_t* canvas = tools_->in(rim());
  plutovg_canvas_set_font(canvas, tools_->typeface(lettering), height * em_of_a_line);
  plutovg_canvas_set_line_width(canvas, px(2));
  plutovg_canvas_stroke_text(canvas, characters.data(), count, PLUTOVG_TEXT_ENCODING_UTF32, start.x,
                             start.y);
  plutovg_canvas_fill_text(tools_->in(colour), characters.data(), count,
                           PLUTOVG_TEXT_ENCODING_UTF32, start.x, start.y);
}

float Sheet::width_of(std::string_view text, Lettering lettering) const {
  if (text.empty()) return 0;
  const std::vector<unsigned> characters = characters_of(text);
  return plutovg_font_face_text_extents(
      tools_->typeface(lettering), px(lettering.size) * em_of_a_line, characters.data(),
      static_cast<int>(characters.size()), PLUTOVG_TEXT_ENCODING_UTF32, nullptr);
}

}  // namespace voxscope
