// The commands that print what is built in.
#include "app/cli/commands.hpp"
#include "engine/scene/code_listing.hpp"
#include "engine/scene/documents.hpp"
#include "engine/scene/navigation.hpp"

namespace voxscope {

int run_code(const Options& options) {
  const Subject subject(options, BackendChoice::cpu);
  const Sampling sampling = subject.strict_sampling();
  const Int3& dims = subject.view().dims();
  if (const auto problem = texture_size_problem(dims, {}))
    refuse("{}: {}", subject.path(), *problem);
  require_valid(subject.scene().slice_launch.over({dims[0], dims[1], 1}), {});
  Scene scene = subject.scene();
  scene.view.orientation = Orientation::storage;
  const ShownLayer& layer = subject.shown();
  const Space space = subject.engine.shown().space(scene);
  const Float3 at =
      options.at.value_or(probe_coordinate(scene, space, layer.from_reference, sampling));
  const std::size_t axis = space.depth_axis(scene.view.axis, layer.from_reference);
  const double position = component(layer.from_reference(space.crosshair()), axis);
  fmt::print(
      "{}", cuda_program(sampler_of(scene.layer(), layer), scene.slice_launch, layer.view, at, axis,
                         scene.view.between_slices ? position - 0.5 : std::floor(position)));
  return 0;
}

int run_lessons(const Options& /*options*/) {
  for (const Lesson& lesson : lessons()) fmt::print("{}\n", lesson.name);
  return 0;
}

}  // namespace voxscope
