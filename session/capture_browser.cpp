#include "session/capture_browser.hpp"

#include <glm/common.hpp>

#include <algorithm>

#include "replay/saved_launch.hpp"
#include "scene/comparison.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

using capture::Item;

constexpr std::int64_t most_slices_side_by_side = 4;

bool has_changed(const Item& item) { return item.use.before != item.use.after; }

}  // namespace

CaptureBrowser::CaptureBrowser(std::string path, Progress& progress, const std::string& other_path)
    : path_(std::move(path)), capture_(capture::open_capture(path_)) {
  try {
    report_ = examine(*capture_, progress);
  } catch (const InputError& error) {
    refuse_file(path_, "{}", error.what());
  }
  list = {capture_, report_};
  if (!other_path.empty()) {
    const auto other = capture::open_capture(other_path);
    other_run_ = {other_path, other, compare_runs(*capture_, *other, 0, progress)};
    report_.notices.add(other_run_->diff.notices);
  }
  const std::vector<capture::Event>& events = capture_->events;
  if (!report_.findings.empty()) {
    choose_finding(0);
  } else if (!events.empty()) {
    const auto last = std::find_if(events.rbegin(), events.rend(), [](const capture::Event& it) {
      return it.as<capture::KernelLaunch>() != nullptr && it.was_awaited;
    });
    choose_event(last == events.rend() ? 0 : static_cast<std::size_t>(events.rend() - last - 1));
  }
  choose_parting();
}

void CaptureBrowser::choose_entry(std::size_t entry) {
  const std::size_t findings = report_.findings.size();
  if (entry < findings) {
    choose_finding(entry);
  } else if (entry - findings < capture_->events.size()) {
    choose_event(entry - findings);
  }
}

void CaptureBrowser::choose_parting() {
  if (!other_run_ || !other_run_->diff.first) return;
  const capture::Parting& parting = *other_run_->diff.first;
  if (parting.events.a) choose_event(*parting.events.a);
  if (!parting.items) return;
  choose_item(static_cast<std::size_t>(
      std::ranges::find(items_, parting.items->first.name, &Item::name) - items_.begin()));
  choose_phase(Phase::other_run);
}

void CaptureBrowser::choose_finding(std::size_t index) {
  const capture::Finding& finding = report_.findings.at(index);
  choose_event(finding.event);
  finding_ = index;
  const auto distance = [&](const Item& item) {
    const bool is_subject =
        item.use.texture == finding.subject || item.use.memory == finding.subject;
    return is_subject ? std::abs(item.use.offset - finding.offset) : INT64_MAX;
  };
  const auto nearest = std::ranges::min_element(items_, {}, distance);
  if (finding.subject != 0 && nearest != items_.end() && distance(*nearest) != INT64_MAX)
    choose_item(static_cast<std::size_t>(nearest - items_.begin()));
}

void CaptureBrowser::choose_event(std::size_t index) {
  event_ = index;
  list.show(index);
  if (consent == Consent::asking) consent = Consent::not_asked;
  finding_.reset();
  items_ = items_of(*capture_, index);
  // Of several pointers into one block, the first is more often the output.
  auto first = std::ranges::find_if(items_, has_changed);
  if (first == items_.end())
    first = std::ranges::find_if(items_, [](const Item& it) { return it.use.before != 0; });
  choose_item(first == items_.end() ? 0 : static_cast<std::size_t>(first - items_.begin()));
}

void CaptureBrowser::choose_item(std::size_t index) {
  item_ = index;
  fetches_ =
      item() != nullptr ? fetches_of(*capture_, *item()) : std::vector<capture::TracedFetch>();
  fetch_.reset();
  replayed_.reset();
  is_view_fitted_ = false;
  counterpart_.reset();
  if (other_run_ && has(Phase::after)) {
    const std::vector<capture::LaunchPair>& pairs = other_run_->diff.pairs;
    const auto pair = std::ranges::find(pairs, event_, &capture::LaunchPair::a);
    try {
      if (pair != pairs.end() && pair->b)
        counterpart_ = counterpart_of(*capture_, *item(), *other_run_->capture, *pair->b);
    } catch (const InputError& error) {
      report_.notices.add(error.diagnostic);
    }
  }
  // The comparison goes on from launch to launch.
  const bool compares = phase_ == Phase::other_run && counterpart_;
  choose_phase(compares ? phase_ : (has(Phase::after) ? Phase::after : Phase::before));
}

void CaptureBrowser::choose_phase(Phase phase) {
  phase_ = phase;
  is_load_due_ = true;
}

bool CaptureBrowser::can_replay() const {
  return replay::why_not_replayable(*capture_, event_).empty();
}

bool CaptureBrowser::choose_output() {
  const auto is_output = [&](const Item& it) {
    return it.use.before != 0 &&
           (it.use.after != 0 && !capture_->events[event_].failure()
                ? has_changed(it)
                : capture::CallArguments(*capture_, capture_->events[event_]).may_write(it.use));
  };
  const auto is_buffer = [](const Item& it) { return it.use.texture == 0; };
  if (item() != nullptr && (is_buffer(*item()) || is_output(*item()))) return false;
  auto output = std::ranges::find_if(items_, is_output);
  if (output == items_.end()) output = std::ranges::find_if(items_, is_buffer);
  if (output != items_.end()) choose_item(static_cast<std::size_t>(output - items_.begin()));
  return output != items_.end();
}

bool CaptureBrowser::choose_replayable() {
  for (std::size_t index = capture_->events.size(); index-- > 0 && !can_replay();)
    if (replay::why_not_replayable(*capture_, index).empty()) choose_event(index);
  return can_replay();
}

void CaptureBrowser::show_replay(const std::shared_ptr<Feed>& feed) {
  if (std::exchange(replayed_, feed) != feed || phase_ != Phase::replay)
    choose_phase(Phase::replay);
}

void CaptureBrowser::show_fetches(std::vector<capture::TracedFetch> fetches, std::size_t chosen) {
  const std::uint64_t handle = fetches.at(chosen).handle;
  const auto owner = std::ranges::find(
      items_, handle, [&](const Item& it) { return capture_->texture(it.use.texture).handle; });
  if (owner == items_.end()) return;
  choose_item(static_cast<std::size_t>(owner - items_.begin()));
  fetch_ =
      std::ranges::count(std::span(fetches).first(chosen), handle, &capture::TracedFetch::handle);
  std::erase_if(fetches, [&](const capture::TracedFetch& it) { return it.handle != handle; });
  fetches_ = std::move(fetches);
}

bool CaptureBrowser::has(Phase phase) const {
  if (phase == Phase::replay) return replayed_ != nullptr;
  if (phase == Phase::other_run) return counterpart_.has_value();
  return item() != nullptr && (phase == Phase::after || item()->use.before != 0) &&
         (phase == Phase::before || item()->use.after != 0);
}

Source CaptureBrowser::source(Phase phase) const {
  if (phase == Phase::replay) return {.path = item()->name + ", replayed", .feed = replayed_};
  return {.path = path_,
          .dataset = dataset_key(
              event_, *item(),
              phase == Phase::before ? capture::Moment::before : capture::Moment::after)};
}

Scene CaptureBrowser::fresh_scene() const {
  Scene scene{.layers = {{.contrast = {.map = ColourMap::viridis}}}};
  const capture::TextureObject& texture = capture_->texture(item()->use.texture);
  if (texture.id != 0) {
    Sampler& sampler = scene.layer().sampler = sampler_of(*capture_, texture);
    if (!fetches_.empty() && fetches_[0].function == TextureKind::gather)
      sampler.kind = TextureKind::gather;
    const dvec3 size = to_vec(texture.extent);
    scene.view.show_outside = std::ranges::any_of(fetches_, [&](const capture::TracedFetch& fetch) {
      const dvec3 at = dvec3(fetch.arguments.x, fetch.arguments.y, fetch.arguments.z) /
                       (spans_one(sampler) ? dvec3(1) : size);
      return at != clamp(at, 0.0, 1.0);
    });
  }
  // The Launch tab then starts from the program's own.
  if (const auto* launch = capture_->events[event_].as<capture::KernelLaunch>())
    scene.volume_launch.launch = {.block = launch->block, .grid = launch->grid};
  return scene;
}

std::optional<Opening> CaptureBrowser::take_opening(const Scene& present) {
  if (!std::exchange(is_load_due_, false) || !has(phase_)) return std::nullopt;
  const std::optional<std::size_t> shown = is_view_fitted_ ? layer_in(present) : std::nullopt;
  Scene scene = shown ? present : fresh_scene();
  Layer layer = scene.layers[shown.value_or(0)];
  layer.source = source(phase_);
  layer.twin = Twin::none;
  layer.blend = Blend::over;
  scene.layers = {layer};
  scene.chosen = scene.reference = 0;
  if (phase_ == Phase::difference) {
    scene.layers.push_back(other_volume_of(layer, source(Phase::before)));
    scene.layers[1].reinterpretation = layer.reinterpretation;
  }
  if (phase_ == Phase::other_run) {
    const Item& other = counterpart_.value();
    scene.layers.push_back(other_volume_of(
        layer, {.path = other_run_.value().path,
                .dataset = dataset_key(other.event, other, capture::Moment::after)}));
    scene.layers[1].name = "the other run";
    scene.layers[1].reinterpretation = layer.reinterpretation;
  }
  if (phase_ == Phase::replay && has(Phase::after)) {
    Layer& recorded = scene.layers.emplace_back(other_volume_of(layer, source(Phase::after)));
    recorded.reinterpretation = layer.reinterpretation;
    recorded.visible = false;
  }
  return Opening{.scene = scene, .reason = Opening::Reason::capture_item};
}

void CaptureBrowser::fit_view(Scene& scene, const ShownLayer& layer) {
  if (item() == nullptr || std::exchange(is_view_fitted_, true)) return;
  if (fetch_) choose_fetch(*fetch_, scene, layer);
  const Int3& dims = layer.view.dims();
  if (item()->use.texture == 0 && dims[2] > 1 && dims[2] <= most_slices_side_by_side)
    scene.view.arrangement = Arrangement::montage;
  const capture::Finding* finding = finding_ ? &report_.findings[*finding_] : nullptr;
  if (finding != nullptr && finding->voxel && finding->subject == item()->use.memory &&
      contains(dims, *finding->voxel))
    place_crosshair(scene, to_vec(*finding->voxel) + 0.5);
}

std::optional<std::size_t> CaptureBrowser::layer_in(const Scene& scene) const {
  for (std::size_t i = 0; item() != nullptr && i < scene.layers.size(); ++i) {
    const Source& shown = scene.layers[i].source;
    for (const Phase phase : {Phase::before, Phase::after, Phase::replay})
      if (shown.reads_same_as(source(phase))) return i;
  }
  return std::nullopt;
}

void CaptureBrowser::choose_fetch(std::size_t index, Scene& scene, const ShownLayer& layer) {
  const capture::TracedFetch& fetch = fetches_.at(index);
  fetch_ = index;
  scene.chosen = layer_in(scene).value_or(scene.chosen);
  Sampler& sampler = scene.layer().sampler;
  sampler.mip.lod = fetch.arguments.lod;
  if (fetch.function == TextureKind::gather) {
    sampler.kind = TextureKind::gather;
    scene.layer().component = fetch.arguments.index;
  } else if (sampler.kind == TextureKind::gather) {
    sampler.kind = TextureKind::array_2d;
  }
  const Sampling sampling = resolve(sampler, layer.view);
  const dvec3 position = position_of(fetch, sampling);
  if (!glm::any(glm::isnan(position)))
    place_crosshair(scene, layer.from_reference.inverse()(
                               clamp(position, dvec3(0), to_vec(layer.view.dims()) - 0.5)));
  scene.probe.coordinate = coordinate_for(sampling.call, fetch.arguments);
  scene.probe.pinned = true;
}

dvec3 position_of(const capture::TracedFetch& fetch, const Sampling& sampling) {
  dvec3 position = to_vec(coordinate_for(sampling.call, fetch.arguments)) / to_vec(sampling.texel);
  for (std::size_t axis = coordinate_count(sampling.call.kind); axis < 3; ++axis)
    position[axis] += 0.5;
  return position;
}

}  // namespace voxscope
