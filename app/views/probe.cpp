#include "app/views/probe.hpp"

#include "app/scene/navigation.hpp"
#include "sampling/single_fetch.hpp"

namespace voxscope {
namespace {

bool is_flipped(const Context& context) {
  return context.scene.comparison.mode == CompareMode::flip;
}

Resident& probed_resident(const Context& context) {
  return is_flipped(context) ? context.second_resident() : context.workspace.first();
}

}  // namespace

void explain_probe(Context& context) {
  const VoxelView& view = probed_resident(context).view();
  const Sampling sampling = resolve_single_fetch(
      is_flipped(context) ? context.second_sampler() : context.scene.sampler, view);
  const Float3 at = probe_coordinate(context.scene, context.workspace.space(), sampling,
                                     context.readings.pointer);
  context.probe = {
      .sampling = sampling, .explanation = explain(view, sampling.descriptor, at), .view = view};
}

void ProbeFetch::fill_in(Context& context) {
  Resident& resident = probed_resident(context);
  if (!context.probe || !resident.is_on_gpu()) return;
  const Explanation& about = context.probe->explanation;
  const Question question{resident.stamp(), about.descriptor, about.coordinate,
                          bits_of(about.descriptor.border)};
  if (question != asked_) {
    answer_ = resident.use([&](Texture& texture) {
      return texture.sample(about.descriptor, {&about.coordinate, 1});
    })[0];
    asked_ = question;
  }
  context.probe->hardware = answer_;
}

}  // namespace voxscope
