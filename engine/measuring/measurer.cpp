#include "engine/measuring/measurer.hpp"

namespace voxscope {
namespace {

// A quick one may finish, or a drag would show nothing until it ended.
constexpr double patience_milliseconds = 300;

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
  const bool may_start = !job_.is_pending() ||
                         (since_start_.milliseconds() > patience_milliseconds && !shown.is_live());
  if (request != started_ && may_start) {
    started_ = request;
    since_start_ = {};
    job_ = scheduler.start(Priority::background,
                           [request](Progress& progress) { return measure(request, progress); });
  }
  outcome_.is_current = !job_.is_pending();
}

}  // namespace voxscope
