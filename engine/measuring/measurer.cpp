#include "engine/measuring/measurer.hpp"

#include "engine/measuring/through_time.hpp"

namespace voxscope {
namespace {

// A quick one may finish, or a drag would show nothing until it ended.
constexpr double patience_milliseconds = 300;

bool has_same_steps(const MeasureRequest& a, const MeasureRequest& b) {
  const auto series_of = [](const MeasuredLayer& layer) { return layer.timeline.series; };
  return a.timeline.frames() == b.timeline.frames() &&
         std::ranges::equal(a.layers, b.layers, {}, series_of, series_of);
}

}  // namespace

void Measurer::update(std::optional<MeasureChoice> choice, const Scene& scene, const Shown& shown,
                      Scheduler& scheduler) {
  if (!choice || shown.layers.empty() || (started_ && started_->kind != choice->kind)) *this = {};
  if (!choice || shown.layers.empty()) return;
  MeasureRequest request;
  try {
    request = measure_request(*choice, scene, shown);
  } catch (const InputError& error) {
    *this = {};
    outcome_ = {.problem = diagnostic_of(error), .is_current = true};
    return;
  }
  if (!started_) outcome_ = {};
  try {
    if (job_.is_done()) outcome_ = {.measurement = std::make_shared<Measurement>(job_.take())};
  } catch (const std::exception& error) {
    outcome_ = {.problem = diagnostic_of(error)};
  }
  // Playing then measures nothing again, and a new step is the only one to be read.
  const bool goes_on =
      request.kind == Measure::time && started_ && follow_the_same(request, *started_);
  const bool is_stale = goes_on ? !has_same_steps(request, *started_) : request != started_;
  const bool may_start =
      !job_.is_pending() ||
      (since_start_.milliseconds() > patience_milliseconds && !shown.is_live() && !goes_on);
  if (is_stale && may_start) {
    started_ = request;
    if (goes_on) request.earlier = outcome_.measurement;
    since_start_ = {};
    job_ = scheduler.start(Priority::background,
                           [request](Progress& progress) { return measure(request, progress); });
  }
  outcome_.is_current = !job_.is_pending();
}

}  // namespace voxscope
