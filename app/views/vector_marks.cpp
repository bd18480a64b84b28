#include "app/views/vector_marks.hpp"

#include <fmt/ranges.h>

namespace voxscope {
namespace {

constexpr double longest_wait_milliseconds = 4;

void draw_stroke(ui::Pen& pen, const Stroke& stroke, std::span<const ImVec2> points, ImU32 colour,
                 float width) {
  pen.path(points, colour, width, false);
  for (const std::size_t index : stroke.heads) {
    const ImVec2 tip = points[index];
    const ImVec2 last = tip - points[index - 1];
    const float length = std::max(std::hypot(last.x, last.y), 1e-3F);
    const float size = points.size() == 2 ? std::min(0.45F * length, pen.px(6)) : pen.px(5.5F);
    const ImVec2 back = last * (-size / length);
    const ImVec2 aside = ImVec2(-back.y, back.x) * 0.5F;
    pen.path(std::array{tip + back + aside, tip, tip + back - aside}, colour, width, false);
  }
}

}  // namespace

void draw_strokes(ui::Pen& pen, std::span<const Stroke> strokes, const ToSurface& place_of) {
  std::vector<ImVec2> points;
  for (const Stroke& stroke : strokes) {
    points.clear();
    std::ranges::transform(stroke.points, std::back_inserter(points), place_of);
    const auto [red, green, blue] = stroke.colour;
    const bool is_dark = 0.3F * red + 0.6F * green + 0.1F * blue < 0.3F;
    draw_stroke(pen, stroke, points,
                is_dark ? IM_COL32(255, 255, 255, 150) : IM_COL32(0, 0, 0, 185), 3);
    draw_stroke(pen, stroke, points, packed({red, green, blue, 1}), 1.3F);
  }
}

const std::vector<Stroke>& StrokesOfView::follow(const StrokeJob& job, Scheduler& scheduler) {
  if (job.fields.empty()) return (*this = {}).strokes_;
  if (tracing_.is_done()) strokes_ = tracing_.take();
  if (job != started_ && !tracing_.is_pending()) {
    started_ = job;
    tracing_ = scheduler.start(Priority::loading, [job](Progress& progress) {
      try {
        return trace_strokes(job, progress);
      } catch (const InputError&) {
        // The picture marks what cannot be read.
        return std::vector<Stroke>();
      }
    });
    if (tracing_.is_done(longest_wait_milliseconds)) strokes_ = tracing_.take();
  }
  is_current_ = job == started_ && !tracing_.is_pending();
  return strokes_;
}

std::string components_text(const ShownLayer& layer, const Int3& voxel, std::string_view between) {
  std::vector<std::string> texts;
  for (const VoxelView& view : layer.data->vector_views(layer.frame)) {
    if (!contains(view.dims(), voxel)) return "";
    texts.push_back(view.scale == ValueScale{} &&
                            (kind_of(view.layout.dtype) != 'f' || size_of(view.layout.dtype) <= 4)
                        ? view.stored_text(voxel)
                        : fmt::format("{:.7g}", view.real(voxel)));
  }
  return texts.empty() ? "" : fmt::format("({})", fmt::join(texts, between));
}

}  // namespace voxscope
