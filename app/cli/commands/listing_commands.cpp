// The commands that print what is built in.
#include "app/cli/subject.hpp"
#include "scene/code_listing.hpp"
#include "scene/files/documents.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

struct CodeOptions : VolumeOptions {
  std::vector<double> at;
};

int run_code(const CodeOptions& options) {
  const Subject subject(options, {.argument_count = options.at.size()});
  subject.tell_of_narrowing();
  const Sampling sampling = subject.strict_sampling();
  const Int3& dims = subject.view().dims();
  if (const auto problem = resource_problem(subject.shown().texture.resource()))
    refuse_file(subject.path(), "{}", *problem);
  require_valid(subject.scene().slice_launch.over({dims[0], dims[1], 1}), {});
  Scene scene = subject.scene();
  scene.view.orientation = Orientation::storage;
  const ShownLayer& layer = subject.shown();
  const Space space = subject.engine.shown().space(scene);
  const Arguments at =
      options.at.empty()
          ? sampling.call(probe_coordinate(scene, space, layer.from_reference, sampling))
          : subject.arguments(options.at);
  const std::size_t axis = space.depth_axis(scene.view.axis, layer.from_reference);

  fmt::print("{}", cuda_program({.sampler = sampler_of(scene.layer(), layer),
                                 .launch = scene.slice_launch,
                                 .view = layer.view,
                                 .texture = layer.texture,
                                 .probe = at,
                                 .axis = axis,
                                 .index = space.stored_index(axis, layer.from_reference)}));
  return 0;
}

int run_lessons(const VolumeOptions& /*options*/) {
  for (const Lesson& lesson : lessons()) fmt::print("{}\n", lesson.name);
  return 0;
}

}  // namespace

void declare_code(CommandSetup& add) {
  auto& options = add.runs<CodeOptions>(run_code);
  add.file();
  add.value("--at", "x[,y[,z]]", options.at, read_arguments,
            "Where it samples; by default the middle voxel");
}

void declare_lessons(CommandSetup& add) { add.runs<VolumeOptions>(run_lessons); }

}  // namespace voxscope
