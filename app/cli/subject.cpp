#include "app/cli/commands.hpp"
#include "app/scene/lesson_facts.hpp"
#include "volume/process.hpp"
#include "volume/writers.hpp"

namespace voxscope {

void Options::apply_to(Scene& scene) const {
  Sampler& sampler = scene.sampler;
  if (address) scene.set_address(*address);
  if (read_mode) sampler.read_mode = read_mode;
  if (grid) scene.slice_launch.grid = grid;
  if (window) scene.contrast.window = window;
  if (iso_value) scene.rendering.iso_value = iso_value;
  sampler.filter = filter.value_or(sampler.filter);
  sampler.border = border.value_or(sampler.border);
  sampler.interpolation = interpolation.value_or(sampler.interpolation);
  // Flags describe a whole descriptor, so an address mode without --normalized means without.
  sampler.normalized = normalized || (sampler.normalized && !address);
  scene.slice_launch.block = block.value_or(scene.slice_launch.block);
  scene.frame = frame.value_or(scene.frame);
  scene.component = component.value_or(scene.component);
  scene.source.axes = axes.value_or(scene.source.axes);
  scene.source.derived = derived.value_or(scene.source.derived);
  scene.view.arrangement = arrangement.value_or(scene.view.arrangement);
  scene.watch = scene.watch || watch;
  if (!compare.empty()) {
    scene.comparison.second = {.path = compare};
    // A file is compared with another of its kind that is laid out like it.
    if (Path(compare).extension() == Path(scene.source.path).extension()) {
      scene.comparison.second->raw = scene.source.raw;
      scene.comparison.second->axes = scene.source.axes;
    }
    scene.comparison.mode = CompareMode::difference;
  }
  if (scene.comparison.second && (derived || !compare.empty()))
    scene.comparison.second->derived = scene.source.derived;
}

void print_notice(std::string_view subject, std::string_view notice) {
  print_error(fmt::format("voxscope: {}: {}\n", subject, notice));
}

Subject::Subject(const Options& options) {
  if (options.source) scene.source = *options.source;
  scene = scene_saved_in(scene.source).value_or(scene);
  options.apply_to(scene);
  Progress unwatched;
  volume = shown_volume(scene, open_volume(scene.source, unwatched));
  view = volume.view(scene.frame, scene.component);
  for (const std::string& notice : volume.notices) print_notice(scene.source.path, notice);
}

void Subject::write_output(const Options& options, std::string_view content) const {
  std::vector<Path> inputs = volume.files;
  inputs.insert(inputs.end(), {options.source.value_or(Source{}).path, options.coordinates});
  std::error_code absent;
  if (const auto& second = scene.comparison.second; second && exists(options.output, absent))
    std::ranges::copy(files_of(*second), std::back_inserter(inputs));
  write_file(options.output, content, inputs);
}

Sampling Subject::strict_sampling() const {
  require_accepted(scene.sampler, texel_type(view));
  if (const auto notice = narrowing_notice(view.layout.dtype))
    print_notice(scene.source.path, *notice);
  for (const Advice& advice : review(scene.sampler, texel_type(view)))
    print_notice("note", advice.message);
  return resolve(scene.sampler, view);
}

}  // namespace voxscope
