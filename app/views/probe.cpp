#include "app/views/probe.hpp"

#include "app/scene/navigation.hpp"
#include "sampling/single_fetch.hpp"

namespace voxscope {

void explain_probe(Context& context) {
  const Resident& resident = context.front_resident(context.scene.comparison.mode);
  const VoxelView& view = resident.view();
  const Sampling sampling =
      resolve_single_fetch(context.front_sampler(context.scene.comparison.mode), view);
  const Float3 at = probe_coordinate(context.scene, context.workspace.space(), sampling,
                                     context.readings.pointer);
  context.probe = {
      .sampling = sampling, .explanation = explain(view, sampling.descriptor, at), .view = view};
  resident.texture()->announce(sampling.descriptor, at);
}

void fetch_probe(Context& context) {
  Resident& resident = context.front_resident(context.scene.comparison.mode);
  if (!context.probe || !resident.is_on_gpu()) return;
  const Explanation& about = context.probe->explanation;
  context.probe->hardware = resident.use([&](Texture& texture) {
    return texture.sample(about.descriptor, {&about.coordinate, 1});
  })[0];
}

}  // namespace voxscope
