// The commands that print what is built in.
#include "app/cli/commands.hpp"
#include "app/scene/code_listing.hpp"
#include "app/scene/documents.hpp"
#include "app/scene/navigation.hpp"

namespace voxscope {

int run_code(const Options& options) {
  const Subject subject(options);
  const Sampling sampling = subject.strict_sampling();
  const Int3& dims = subject.view.dims();
  if (const auto problem = texture_size_problem(dims, {}))
    refuse("{}: {}", subject.scene.source.path, *problem);
  require_valid(subject.scene.slice_launch.over({dims[0], dims[1], 1}), {});
  Scene scene = subject.scene;
  scene.view.orientation = Orientation::storage;
  const Space space(subject.volume, scene.view);
  const Float3 at = options.at.value_or(probe_coordinate(scene, space, sampling, std::nullopt));
  fmt::print("{}", cuda_program(scene, subject.view, at, scene.view.axis,
                                space.shown_index(scene.view.axis)));
  return 0;
}

int run_lessons(const Options& /*options*/) {
  for (const Lesson& lesson : lessons()) fmt::print("{}\n", lesson.name);
  return 0;
}

}  // namespace voxscope
