// What a session does to open files.
#include "scene/comparison.hpp"
#include "scene/layer_edits.hpp"
#include "session/openings.hpp"
#include "session/session.hpp"
#include "volume/readers/reader.hpp"
#include "volume/series/step_files.hpp"

namespace voxscope {
namespace {

/// Several DICOM files, or many TIFF files, stand for their folder.
bool are_slices(const std::vector<Path>& paths) {
  constexpr std::size_t most_stacks = 4;
  const std::vector<Path> ends{paths.front(), paths.back()};
  if (paths.size() == 1 || paths.front().parent_path() != paths.back().parent_path()) return false;
  return files_starting_like(ends, paths.size() > most_stacks ? looks_like_tiff : looks_like_dicom)
                 .size() == 2 ||
         files_starting_like(ends, looks_like_dicom).size() == 2;
}

}  // namespace

void Session::start(const StartOptions& options) {
  state.pinned_workspace = options.workspace;
  state.is_inviting = options.sources.empty() && options.lesson.empty() && !options.is_live;
  keeps_arrangement_ = options.arrangement.has_value();
  if (options.is_live) {
    mode_.kind = LiveMode{.awaits_array = true};
  } else if (options.lesson.empty()) {
    StartOptions for_views = options;
    // With a kernel, those are its launch.
    if (!options.kernel.empty()) for_views.block = for_views.grid = std::nullopt;
    open(first_openings(for_views, state.preferences.orientation, unopened_));
    if (!options.sources.empty()) start_ = options;
  } else {
    commands.emplace_back(command::StartLesson{&lesson_named(options.lesson)});
    commands.emplace_back(
        command::EditLayers{[options](Scene& scene) { options.apply_to(scene); }});
    if (options.second) commands.emplace_back(command::CompareWith{*options.second});
  }
}

void Session::open(std::vector<Opening> openings) {
  state.log.withdraw_errors();
  const bool starts_anew = openings[0].place == Opening::Place::instead_of_all;
  if (starts_anew) start_.reset();
  if (const Source& first = openings[0].scene.layer().source; is_whole_capture(first))
    return open_capture(first.path,
                        openings.size() > 1 && is_whole_capture(openings[1].scene.layer().source)
                            ? openings[1].scene.layer().source.path
                            : "");
  starts_anew ? cancel_pending() : mode_.cases.cancel();
  for (Opening& opening : openings) {
    if (starts_anew) opening.reason = Opening::Reason::named_with_others;
    engine.loader().open(std::move(opening));
  }
}

void Session::open_capture(const std::string& path, const std::string& other_path) {
  engine.loader().abandon();
  cancel_pending();
  mode_.pending.capture_path = path;
  mode_.pending.opening_capture = scheduler_.start(Priority::loading, [=](Progress& progress) {
    return CaptureBrowser(path, progress, other_path);
  });
}

void Session::run(command::Reload /*reload*/) {
  if (capture() == nullptr) return engine.loader().reload();
  const auto& other = capture()->other_run();
  open_capture(capture()->path(), other ? other->path : "");
}

void Session::drop(const std::vector<Path>& paths) {
  std::vector<Source> sources;
  for (const Path& path : are_slices(paths) ? std::vector{paths[0].parent_path()} : paths)
    sources.push_back({.path = source_path_for(path)});
  if (const auto glob = glob_of_steps(std::vector<std::string>(paths.begin(), paths.end())))
    sources = {{.path = *glob}};
  if (has_own_volume() && (is_label_table(sources[0]) || !is_scene_path(sources[0].path))) {
    commands.emplace_back(command::AddLayers{sources});
  } else {
    commands.emplace_back(command::Open{sources});
  }
}

void Session::run(const command::Open& open) {
  const Scene& scene = engine.scene();
  std::vector<Opening> openings = openings_for(open.sources, unopened_);
  const Arrangement present = openings.size() > 1 ? Arrangement::four : scene.view.arrangement;
  make_first(openings[0], state.preferences.orientation,
             present == Arrangement::gallery ? std::nullopt : std::optional(present));
  if (openings[0].defaults.look) openings[0].scene.watch = scene.watch;
  this->open(std::move(openings));
}

void Session::run(const command::OpenTyped& typed) {
  Scene scene = scene_for({.path = "Typed texture", .values = typed.texels});
  const Layer& before = engine.scene().layer();
  Sampler& sampler = scene.layer().sampler;
  const bool is_retyped = before.source.values && before.source.path == scene.layer().source.path;
  sampler = is_retyped ? before.sampler : Sampler{.filter = Filter::linear};
  const Int3& dims = typed.texels.dims;
  if (!is_retyped || !takes_all(sampler.kind, dims))
    sampler.kind = dims[2] > 1 ? TextureKind::array_3d
                               : (dims[1] > 1 ? TextureKind::array_2d : TextureKind::array_1d);
  sampler.channels = channels_for(typed.texels.components);
  open({{.scene = scene, .defaults = {.sampler = true}}});
}

void Session::run(const command::AddLayers& add) {
  std::span<const Source> sources = add.sources;
  if (is_label_table(sources[0])) {
    Scene& scene = engine.scene();
    const auto labels = std::ranges::find_if(scene.layers, &Layer::is_labels);
    if (labels == scene.layers.end())
      refuse_file(sources[0].path, "no layer has labels to give these names to");
    (scene.layer().is_labels ? scene.layer() : *labels).labels.table = sources[0].path;
    sources = sources.subspan(1);
  }
  if (!sources.empty()) open(openings_for(sources, unopened_));
}

void Session::run(const command::CompareWith& compare) {
  if (capture() != nullptr && is_whole_capture(compare.source))
    return open_capture(capture()->path(), compare.source.path);
  Scene& scene = engine.scene();
  if (const auto old = twin_comparison(scene, scene.chosen); old && old->b != scene.reference)
    remove_layer(scene, old->b);
  Source source = compare.source;
  if (Path(source.path).extension() == Path(scene.layer().source.path).extension())
    source.axes = scene.layer().source.axes;
  open({{.scene = {.layers = {other_volume_of(scene.layer(), source)}},
         .place = Opening::Place::above_layer,
         .beside = scene.layer().id}});
}

void Session::run(const command::ReplaceVolume& replace) {
  Scene& scene = engine.scene();
  std::size_t index = replace.layer;
  if (scene.layers[index].twin == Twin::other_sampler) --index;
  const Layer& old = scene.layers[index];
  if (index + 1 < scene.layers.size()) {
    Layer& above = scene.layers[index + 1];
    if (above.twin == Twin::other_volume && above.source.axes == old.source.axes)
      above.source.axes = replace.source.axes;
  }
  Opening opening{.scene = {.layers = {{.source = replace.source,
                                        .placement = {.alignment = old.placement.alignment},
                                        .sampler = old.sampler}}},
                  .place = Opening::Place::instead_of_volume,
                  .beside = old.id,
                  .defaults = all_defaults};
  if (old.twin != Twin::none)
    opening.scene.layers = {other_volume_of(scene.layers[index - 1], replace.source)};
  if (twin_comparison(scene, scene.chosen)) opening.defaults = {.sampler = true};
  open({opening});
}

void Session::run(command::ShowChannels /*show*/) {
  const Layer& layer = engine.scene().layer();
  open({{.scene = {.layers = {{.source = layer.source,
                               .placement = layer.placement,
                               .sampler = layer.sampler}}},
         .place = Opening::Place::instead_of_volume,
         .beside = layer.id,
         .defaults = {.look = true, .channels = Defaults::Channels::together}}});
}

}  // namespace voxscope
