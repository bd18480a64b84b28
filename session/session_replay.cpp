// What a session does to show a replay: of the chosen launch of a capture, or of a user's kernel on
// a volume.
#include "base/text.hpp"
#include "capture/reading/signature.hpp"
#include "replay/own_kernel.hpp"
#include "scene/layer_edits.hpp"
#include "scene/shading.hpp"
#include "session/session.hpp"

namespace voxscope {
namespace {

using Consent = CaptureBrowser::Consent;
using Phase = CaptureBrowser::Phase;

ReplayEdits as_recorded(const CaptureBrowser& browser) {
  const capture::Capture& capture = browser.capture();
  const auto& launch = *capture.events[browser.event()].as<capture::KernelLaunch>();
  ReplayEdits edits{.launch = {launch.block, launch.grid}, .shared_bytes = launch.shared_bytes};
  for (const capture::Item& item : browser.items()) {
    const capture::TextureObject& texture = capture.texture(item.use.texture);
    if (texture.id != 0 && !texture.is_surface && texture.format.type && item.use.before != 0)
      edits.samplers[texture.id] = sampler_of(capture, texture);
  }
  return edits;
}

void copy_descriptor(const Sampler& from, Sampler& to) {
  const auto fields_of = [](auto& it) {
    return std::tie(it.filter, it.address, it.normalized, it.read_mode, it.border, it.other_borders,
                    it.mip.filter, it.mip.bias, it.mip.min_level, it.mip.max_level);
  };
  fields_of(to) = fields_of(from);
}

std::optional<std::size_t> layer_fed_by(const Scene& scene, const std::shared_ptr<Feed>& feed) {
  const auto found =
      std::ranges::find(scene.layers, feed, [](const Layer& it) { return it.source.feed; });
  return !feed || found == scene.layers.end()
             ? std::nullopt
             : std::optional<std::size_t>(found - scene.layers.begin());
}

bool mentions(const Path& source, const std::string& name) try {
  return !source.empty() &&
         std::ranges::count(words(map_file(source)->text(), " \t\r\n(<"), name) > 0;
} catch (const InputError&) {
  return false;
}

}  // namespace

std::optional<std::size_t> Session::replayed_layer() const {
  return mode_.replay && has_volume() ? layer_fed_by(engine.scene(), mode_.replay->feed())
                                      : std::nullopt;
}

std::optional<Int3> Session::voxel_to_explain() const {
  const std::optional<std::size_t> index = replayed_layer();
  if (!index || *index >= engine.shown().layers.size() || state.is_editing || state.playing)
    return std::nullopt;
  const ShownLayer& layer = engine.shown().layers[*index];
  // Tracing would hold up the new picture.
  if (layer.data->recipe.stored != mode_.replay->feed()->newest() || layer.textures.is_awaited)
    return std::nullopt;
  const Int3 voxel =
      voxel_of(layer.from_reference(engine.shown().space(engine.scene()).crosshair()));
  return contains(layer.view.dims(), voxel) && !layer.data->recipe.reinterpretation
             ? std::optional(voxel)
             : std::nullopt;
}

void Session::choose_replay(CaptureMode& mode) {
  const CaptureBrowser& browser = mode.browser;
  std::optional<LiveReplay>& replay = mode_.replay;
  // The controls are there before the user has agreed, and the first edit asks.
  const bool is_offered = browser.consent == Consent::not_asked
                              ? engine.backends().gpu() != nullptr
                              : browser.consent != Consent::declined;
  if (replay && is_offered && replay->subject().event == browser.event()) return;
  const auto kernel_of = [&](std::size_t event) {
    return browser.capture().events[event].as<capture::KernelLaunch>()->kernel;
  };
  if (replay && is_offered) mode.sources[kernel_of(replay->subject().event)] = replay->edits.source;
  replay.reset();
  if (!is_offered || !browser.can_replay()) return;
  replay.emplace(ReplaySubject{browser.shared_capture(), browser.event()}, as_recorded(browser),
                 mode.replayer);
  const capture::Kernel& kernel = browser.capture().kernel(kernel_of(browser.event()));
  if (mode.sources.contains(kernel.id)) {
    replay->edits.source = mode.sources.at(kernel.id);
  } else if (mode.sources.empty() || mentions(mode.source, capture::short_name(kernel.name))) {
    replay->edits.source = mode.source;
  }
}

/// The recorded contrast stays, so that a change shows as one, unless it would hide the result.
void Session::fit_replay_contrast(std::size_t index) {
  auto& mode = get<CaptureMode>(mode_.kind);
  Contrast& contrast = engine.scene().layers[index].contrast;
  if (!mode.recorded_window || (contrast.window && contrast.window != mode.recorded_window) ||
      engine.loader().is_busy())
    return;
  const Range own = window_of({.map = contrast.map}, *engine.shown().layers[index].statistics);
  const Range& recorded = *mode.recorded_window;
  constexpr double most_growth = 4;
  const bool fits = own.low < recorded.high && own.high > recorded.low &&
                    own.width() <= most_growth * recorded.width();
  if (std::exchange(mode.is_contrast_due, false))
    contrast.window = fits ? mode.recorded_window : std::nullopt;
}

void Session::follow_captured_launch(CaptureMode& mode) {
  CaptureBrowser& browser = mode.browser;
  choose_replay(mode);
  if (!mode_.replay) return;
  LiveReplay& replay = *mode_.replay;
  if (std::exchange(browser.is_replay_wanted, false)) replay.start();
  const std::size_t layer = browser.layer_in(engine.scene()).value_or(max_layers);
  const bool is_shown = layer < engine.shown().layers.size();
  const capture::Item* item = browser.item();
  const bool shows_texture = item != nullptr && replay.edits.samplers.contains(item->use.texture);
  if (shows_texture) {
    replay.texture = item->use.texture;
    if (is_shown) copy_descriptor(*replay.sampler(), engine.scene().layers[layer].sampler);
  }
  if (!browser.may_run_code()) {
    if (replay.is_started()) browser.consent = Consent::asking;
    return;
  }
  // The first edit brings the kernel's output into view.
  if (replay.is_started() && !replay.result() && browser.choose_output()) return;
  if (is_shown && browser.phase() == Phase::after && !engine.loader().is_busy())
    mode.recorded_window =
        window_of(engine.scene().layers[layer].contrast, *engine.shown().layers[layer].statistics);
  replay.show(item == nullptr || shows_texture || item->use.before == 0 ? nullptr : item);
  if (const auto index = replayed_layer()) fit_replay_contrast(*index);
  if (!replay.update(scheduler_, engine.backends().gpu(), voxel_to_explain())) return;
  browser.show_replay(replay.feed());
  mode.is_contrast_due = true;
}

void Session::follow_own_kernel(FilesMode& mode) {
  Scene& scene = engine.scene();
  if (mode.kernel.empty() || !has_volume() || engine.loader().is_busy()) return;
  const ShownLayer& input = engine.shown().reference(scene);
  const ReplaySubject subject{.view = input.view, .geometry = input.volume().geometry};
  if (!mode_.replay) {
    const TexelType type = texel_type(input.view);
    if (!exists(mode.kernel))
      state.log.attempt([&] { write_file(mode.kernel, replay::kernel_template(type)); });
    Sampler sampler{.read_mode =
                        can_normalize(type) ? ReadMode::normalized_float : ReadMode::element};
    const std::optional<ReadMode> gives_floats = sampler.read_mode;
    copy_descriptor(scene.layers[scene.reference].sampler, sampler);
    if (!sampler.read_mode) sampler.read_mode = gives_floats;
    mode_.replay.emplace(subject,
                         ReplayEdits{.samplers = {{replay::volume_texture, sampler}},
                                     .launch = mode.launch,
                                     .source = mode.kernel},
                         std::make_shared<SharedReplayer>());
    mode_.replay->start();
    state.workspace = Workspace::cuda;
  }
  LiveReplay& replay = *mode_.replay;
  if (replay.subject().view != input.view && replayed_layer() != scene.reference)
    replay.replace(subject);
  if (!replay.update(scheduler_, engine.backends().gpu(), voxel_to_explain()) || replayed_layer())
    return;
  engine.loader().open(
      {.scene = {.layers = {{.source = {.path = "out", .feed = replay.feed()},
                             .placement = {.alignment = Alignment::index},
                             .contrast = {.map = scene.layers[scene.reference].contrast.map}}}},
       .place = Opening::Place::on_top,
       .reason = Opening::Reason::step});
}

void Session::follow_replay() {
  if (auto* mode = std::get_if<CaptureMode>(&mode_.kind)) follow_captured_launch(*mode);
  if (auto* mode = std::get_if<FilesMode>(&mode_.kind)) follow_own_kernel(*mode);
}

}  // namespace voxscope
