#include "app/cli/commands.hpp"
#include "base/process.hpp"
#include "engine/scene/documents.hpp"

namespace voxscope {

void Options::apply_to(Sampler& sampler) const {
  if (read_mode) sampler.read_mode = read_mode;
  sampler.address = address.value_or(sampler.address);
  sampler.filter = filter.value_or(sampler.filter);
  sampler.border = border.value_or(sampler.border);
  sampler.interpolation = interpolation.value_or(sampler.interpolation);
  // Flags describe a whole descriptor, so an address mode without --normalized means without.
  sampler.normalized = normalized || (sampler.normalized && !address);
}

void Options::apply_to(Scene& scene) const {
  Layer& layer = scene.layer();
  if (address) scene.set_address(*address);
  apply_to(layer.sampler);
  if (grid) scene.slice_launch.grid = grid;
  if (window) layer.contrast.window = window;
  if (iso_value) layer.material.iso_value = iso_value;
  layer.component = component.value_or(layer.component);
  layer.source.axes = axes.value_or(layer.source.axes);
  layer.source.derived = derived.value_or(layer.source.derived);
  scene.slice_launch.block = block.value_or(scene.slice_launch.block);
  scene.frame = frame.value_or(scene.frame);
  scene.view.arrangement = arrangement.value_or(scene.view.arrangement);
  scene.view.slab_layers = slab.value_or(scene.view.slab_layers);
  scene.view.slab_mode = slab_mode.value_or(scene.view.slab_mode);
  scene.rendering.mode = mode.value_or(scene.rendering.mode);
  scene.watch = scene.watch || watch;
}

void print_notice(std::string_view subject, std::string_view notice) {
  print_error(fmt::format("voxscope: {}: {}\n", subject, notice));
}

Subject::Subject(const Options& options, BackendChoice backend, std::size_t file)
    : engine({.backend = backend, .is_for_viewing = false}) {
  const Source source = options.sources.empty() ? Source{} : options.sources[file];
  const std::optional<Scene> saved = scene_saved_in(source);
  is_saved_scene_ = saved.has_value();
  Scene wanted = saved.value_or(Scene{.layers = {{.source = source}}});
  options.apply_to(wanted);
  if (!saved) wanted.layer().source.axes = source.axes;
  wanted.watch = false;
  named_files_ = {source.path, options.coordinates};
  for (const Layer& layer : wanted.layers) named_files_.emplace_back(layer.source.path);

  Loader& loader = engine.loader();
  loader.open({.scene = wanted});
  engine.finish_loading();
  if (loader.question()) std::rethrow_exception(loader.question()->error);
  // Other layers of a scene may be missing.
  const bool has_chosen = loader.has_data() && scene().layer().source == wanted.layer().source;
  for (const std::exception_ptr& failure : loader.take_failures()) {
    if (!has_chosen) std::rethrow_exception(failure);
    print_notice("note", text_of(failure));
  }
  const LayerData& data = *shown().data;
  if (!data.layout_problem.empty()) refuse("{}: {}", path(), data.layout_problem);
  // The window would show the nearest frame and component that there is.
  const bool is_a_frame = wanted.frame >= 0 && wanted.frame < engine.shown().frames;
  static_cast<void>(data.volume.view(is_a_frame ? 0 : wanted.frame, wanted.layer().component));
  for (const std::string& notice : data.notices) print_notice(path(), notice);
}

void Subject::write_output(const Options& options, std::string_view content) const {
  std::vector<Path> inputs = engine.loader().input_files();
  inputs.insert(inputs.end(), named_files_.begin(), named_files_.end());
  write_file(options.output, content, inputs);
}

Sampling Subject::strict_sampling() const {
  const Sampler sampler = sampler_of(scene().layer(), shown());
  require_accepted(sampler, texel_type(view()));
  if (const auto notice = narrowing_notice(view().layout.dtype)) print_notice(path(), *notice);
  for (const Advice& advice : review(sampler, texel_type(view())))
    print_notice("note", advice.message);
  return resolve(sampler, view());
}

}  // namespace voxscope
