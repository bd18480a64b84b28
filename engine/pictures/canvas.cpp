#include "engine/pictures/canvas.hpp"

namespace voxscope {
namespace {

// What a picture may take while it changes. Rays leave two cores the time to draw the window too.
constexpr double slice_budget_milliseconds = 45;
constexpr double ray_budget_milliseconds = 24;
constexpr double frame_milliseconds = 30;
// A first pass that takes longer than this is dropped for a coarser one.
constexpr double patience_milliseconds = 150;
constexpr double rest_milliseconds = 100;
// A refinement that would take longer than this goes in steps.
constexpr double long_milliseconds = 1500;
constexpr double coarsest = 32;
// Handing slices this quick to another thread would take longer than drawing them.
constexpr double inline_milliseconds = 1;

bool has_shadows(const PictureJob& job) { return job.rays && job.rays->shadow_reach > 0; }

double pixels_of(const PictureJob& job) {
  return static_cast<double>(job.blend.settings.width) * job.blend.settings.height;
}

double fetches_a_pixel(const PicturePart& part) {
  const auto* slice = get_if<SliceJob>(&part.job);
  if (slice == nullptr || slice->is_plain()) return 1;
  // Fetches of a compound slice cost about four times as much.
  return 4.0 * slice->slab.layers *
         (slice->sampling.interpolation == Interpolation::hardware ? 1 : 8);
}

/// Before anything has been measured.
double usual_cost(const PictureJob& job) {
  return (job.rays ? 1e-3 : 2e-6) / (job.is_all_on_gpu() || job.awaits_upload() ? 300 : 1);
}

}  // namespace

void Canvas::show(PictureJob job) {
  if (job != wanted_ || version_ == 0) {
    if (job.parts.size() != wanted_.parts.size() || job.image_count() != image_costs_.size() ||
        usual_cost(job) != usual_cost(wanted_)) {
      image_costs_.assign(job.image_count(), usual_cost(job));
      blend_cost_ = 0;
      are_costs_measured_ = false;
    }
    wanted_ = std::move(job);
    ++version_;
    since_change_ = {};
    // A quick pass may finish, or a drag would show nothing until it ended.
    if (pass_.is_refinement || pass_.since_start.milliseconds() > patience_milliseconds) pass_ = {};
  }
  collect();
}

double Canvas::expected_milliseconds(const PictureJob& job) const {
  double cost = blend_cost_;
  for (std::size_t i = 0; i < job.image_count(); ++i) {
    if (!find_image(job, i, job.is_all_on_gpu(), drawn_))
      cost += image_costs_[i] * fetches_a_pixel(job.parts[i]);
  }
  return cost * pixels_of(job);
}

void Canvas::learn_costs(const Drawn& drawn) {
  if (drawn.job.image_count() < image_costs_.size() ||
      drawn.job.is_all_on_gpu() != wanted_.is_all_on_gpu())
    return;
  for (std::size_t i = 0; i < image_costs_.size(); ++i)
    image_costs_[i] =
        drawn.milliseconds[i] / (pixels_of(drawn.job) * fetches_a_pixel(drawn.job.parts[i]));
  blend_cost_ = drawn.blend_milliseconds / pixels_of(drawn.job);
  are_costs_measured_ = true;
}

bool Canvas::is_nearly_there() const {
  return pass_.job.is_pending() && !pass_.is_refinement && pass_.coarseness == 1 &&
         std::max(pass_.expected_milliseconds, pass_.since_start.milliseconds()) <
             frame_milliseconds;
}

void Canvas::collect(double milliseconds) {
  if (pass_.job.is_done(is_nearly_there() ? milliseconds : 0))
    finish_pass([this] { return pass_.job.take(); });
  advance();
}

void Canvas::finish_pass(const std::function<Drawn()>& result) {
  drawn_version_ = pass_.version;
  drawn_coarseness_ = pass_.coarseness;
  try {
    drawn_[0] = std::make_shared<Drawn>(result());
    if (drawn_coarseness_ == 1) drawn_[1] = drawn_[0];
    learn_costs(*drawn_[0]);
    failure_.clear();
  } catch (const std::exception& error) {
    drawn_ = {};
    drawn_coarseness_ = 1;
    failure_ = error.what();
  }
  ++pictures_;
}

void Canvas::advance() {
  if (pass_.job.is_pending()) {
    const bool can_hurry =
        !pass_.is_refinement && wanted_.may_be_coarse && pass_.coarseness < coarsest;
    if (!can_hurry || pass_.since_start.milliseconds() < patience_milliseconds) return;
    for (double& cost : image_costs_) cost *= 16;
    return start(std::min(4 * pass_.coarseness, coarsest), false);
  }
  if (is_final() || wanted_.awaits_upload()) return;
  const double full = expected_milliseconds(wanted_);
  if (!is_current()) {
    // In quarters, so that the size of the image does not change with every frame.
    const double coarseness =
        std::ceil(4 * std::sqrt(full / (wanted_.rays ? ray_budget_milliseconds
                                                     : slice_budget_milliseconds))) /
        4;
    // A coarse picture has no shadows, so its time says too little of a full one. Going back and
    // forth would make them flicker.
    const bool stays_coarse =
        drawn_coarseness_ > 1 && has_shadows(wanted_) && full > ray_budget_milliseconds / 3;
    start(wanted_.may_be_coarse ? std::clamp(coarseness, stays_coarse ? 1.25 : 1.0, coarsest) : 1,
          false);
  } else if (since_change_.milliseconds() > rest_milliseconds) {
    start(full > long_milliseconds && drawn_coarseness_ > 8 ? drawn_coarseness_ / 4 : 1, true);
  }
}

bool Canvas::draw_inline(const PictureJob& job) {
  Progress unwatched;
  try {
    Drawn drawn = draw_on(job.gpu(), job, drawn_, unwatched);
    finish_pass([&] { return std::move(drawn); });
    return true;
  } catch (const std::exception&) {
    // A worker meets the same failure, reports it, and has the time to draw on the CPU.
    return false;
  }
}

void Canvas::start(double coarseness, bool is_refinement) {
  PictureJob job = coarsened(wanted_, coarseness);
  pass_ = {.version = version_,
           .coarseness = coarseness,
           .is_refinement = is_refinement,
           .expected_milliseconds = expected_milliseconds(job)};
  if (are_costs_measured_ && pass_.expected_milliseconds < inline_milliseconds &&
      job.is_all_on_gpu() && !job.rays && !job.measured && !job.has_regions() && draw_inline(job))
    return;
  pass_.job = scheduler_->start(
      is_refinement ? Priority::refining : Priority::interactive,
      [picture = std::move(job), cpu = cpu_, earlier = drawn_](Progress& progress) {
        return draw_picture(picture, *cpu, earlier, progress);
      });
}

}  // namespace voxscope
