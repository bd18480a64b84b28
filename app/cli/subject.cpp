#include "app/cli/commands.hpp"
#include "app/scene/lesson_facts.hpp"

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
  scene.view.arrangement = arrangement.value_or(scene.view.arrangement);
  scene.watch = scene.watch || watch;
  if (!compare.empty()) {
    scene.comparison.second = {.path = compare};
    // A raw file is compared with another laid out like it.
    if (Path(compare).extension() == Path(scene.source.path).extension())
      scene.comparison.second->raw = scene.source.raw;
    scene.comparison.mode = CompareMode::difference;
  }
}

void print_notice(std::string_view subject, std::string_view notice) {
  fmt::print(stderr, "voxscope: {}: {}\n", subject, notice);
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

Sampling Subject::strict_sampling() const {
  require_accepted(scene.sampler, texel_type(view));
  if (const auto notice = narrowing_notice(view.layout.dtype))
    print_notice(scene.source.path, *notice);
  for (const Advice& advice : review(scene.sampler, texel_type(view)))
    print_notice("note", advice.message);
  return resolve(scene.sampler, view);
}

}  // namespace voxscope
