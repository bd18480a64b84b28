#include "session/live/live_layers.hpp"

#include "scene/shading.hpp"
#include "session/openings.hpp"
#include "volume/axes.hpp"

namespace voxscope {
namespace {

/// Whether the layers that show one suit the other too.
bool is_alike(const Volume& a, const Volume& b, bool is_update) {
  const bool has_same_axes = roles_of(a.axes) == roles_of(b.axes) &&
                             a.layout.components == b.layout.components &&
                             a.is_complex == b.is_complex;
  return has_same_axes &&
         (is_update || (a.layout.dims == b.layout.dims && a.layout.dtype == b.layout.dtype));
}

Defaults::Labels labels_wanted(const live::Look& look, const Feed* feed) {
  if (look.labels == live::Labels::yes) return Defaults::Labels::yes;
  // A simulation may well start with whole numbers.
  const bool is_of_floats = feed != nullptr && kind_of(feed->newest()->layout.dtype) == 'f';
  return look.labels == live::Labels::no || is_of_floats ? Defaults::Labels::no
                                                         : Defaults::Labels::by_their_look;
}

}  // namespace

std::vector<std::size_t> LiveLayers::layers_of(const Sent& sent) const {
  const Engine& engine = session_->engine;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < engine.scene().layers.size() && sent.source.is_users_own(); ++i) {
    const Source& source = engine.scene().layers[i].source;
    if (source.feed == sent.source.feed && source.path == sent.source.path) found.push_back(i);
  }
  return found;
}

void LiveLayers::note_shown() {
  for (Sent& sent : sent_) sent.was_shown |= !layers_of(sent).empty();
}

/// What is automatic would otherwise follow each update, and hide how the values change.
void LiveLayers::hold_contrast(Sent& sent) {
  if (sent.is_contrast_held) return;
  for (const std::size_t i : layers_of(sent)) {
    Layer& layer = session_->engine.scene().layers[i];
    const Statistics& statistics = *session_->engine.shown().layers[i].statistics;
    // A constant, such as the zeros that a simulation starts from, has no contrast to keep.
    if (layer.is_labels || !(statistics.summary().min < statistics.summary().max)) continue;
    sent.is_contrast_held = true;
    layer.contrast.window = window_of(layer.contrast, statistics);
    if (layer.material.preset == TransferPreset::colour_map) continue;
    layer.material.transfer = transfer_of(layer, statistics);
    layer.material.iso_value = iso_value_of(layer, statistics);
  }
}

void LiveLayers::release_contrast(Sent& sent) {
  if (!std::exchange(sent.is_contrast_held, false)) return;
  for (const std::size_t i : layers_of(sent)) {
    Layer& layer = session_->engine.scene().layers[i];
    layer.contrast.window.reset();
    layer.material.transfer.reset();
    layer.material.iso_value.reset();
  }
}

void LiveLayers::change_in_place(Sent& sent, const live::Update& update) {
  sent.source.feed->replace(update.volume);
  // The user's changes to the sampler stay until the program makes one.
  if (!update.sampler || std::exchange(sent.sampler, update.sampler) == update.sampler) return;
  for (const std::size_t i : layers_of(sent)) {
    Layer& layer = session_->engine.scene().layers[i];
    if (layer.twin != Twin::other_sampler) layer.sampler = *update.sampler;
  }
}

void LiveLayers::replace_keeping_look(const Sent& sent, const std::vector<std::size_t>& layers) {
  const Scene& scene = session_->engine.scene();
  Opening opening{.place = Opening::Place::instead_of_volume,
                  .reason = Opening::Reason::updated,
                  .beside = scene.layers[layers[0]].id};
  opening.scene.layers.clear();
  for (const std::size_t i : layers) {
    if (scene.layers[i].twin != Twin::other_sampler)
      opening.scene.layers.emplace_back(scene.layers[i]).source = sent.source;
  }
  session_->engine.loader().open(opening);
}

void LiveLayers::open(const Sent& sent, const std::vector<std::size_t>& replaced) {
  Engine& engine = session_->engine;
  Diagnostics none;
  Opening opening =
      sent.source.feed ? layer_opening(sent.source) : openings_for({&sent.source, 1}, none)[0];
  const bool is_all = replaced.size() == engine.scene().layers.size();
  // The loader is busy only with an earlier layer of ours.
  if (is_all || (!session_->has_own_volume() && !engine.loader().is_busy())) {
    make_first(opening, session_->state.preferences.orientation, std::nullopt);
  } else if (!replaced.empty()) {
    opening.place = Opening::Place::instead_of_volume;
    opening.beside = engine.scene().layers[replaced[0]].id;
  }
  opening.defaults.labels = labels_wanted(sent.look, sent.source.feed.get());
  Layer& layer = opening.scene.layer();
  if (!sent.source.feed && opening.defaults.look) {
    // Without a name of its own, it goes on showing that of its file when that changes.
    if (Path(sent.source.path).filename() != sent.look.name.data())
      layer.name = sent.look.name.data();
    if (sent.look.spacing != Double3{}) layer.placement.spacing = sent.look.spacing;
  }
  if (sent.sampler) {
    layer.sampler = *sent.sampler;
    opening.defaults.sampler = false;
    opening.scene.view.show_outside = true;
  }
  if (is_capture(sent.source)) return session_->open({opening});
  opening.reason = Opening::Reason::sent;
  engine.loader().open(opening);
}

void LiveLayers::apply(const live::Update& update) {
  Sent& sent = sent_[update.layer];
  const Scene& scene = session_->engine.scene();
  // After a file that did not open, what came before it is still there.
  if (const auto stayed = std::ranges::find(scene.layers, sent.replaced, &Layer::id);
      sent.replaced != 0 && stayed != scene.layers.end())
    sent.source = stayed->source;
  const std::vector<std::size_t> layers = layers_of(sent);
  const bool is_update = update.look.is_update != 0;
  // The user has removed it.
  if (layers.empty() && sent.was_shown && is_update) return;
  const live::Look before = std::exchange(sent.look, update.look);
  const bool keeps_look = !layers.empty() && before.labels == update.look.labels;
  is_update ? hold_contrast(sent) : release_contrast(sent);
  if (keeps_look && sent.source.feed && update.volume &&
      is_alike(*sent.source.feed->newest(), *update.volume, is_update))
    return change_in_place(sent, update);

  const bool was_array = sent.source.feed != nullptr;
  const Source old_source = sent.source;
  sent = {.source = {.path = update.path, .axes = update.look.axes.data()},
          .look = update.look,
          .sampler = update.sampler,
          .replaced = layers.empty() ? 0 : scene.layers[layers[0]].id,
          .is_contrast_held = sent.is_contrast_held};
  if (update.volume) {
    sent.source = {.path = update.volume->name, .feed = std::make_shared<Feed>()};
    sent.source.feed->replace(update.volume);
  }
  if (keeps_look && sent.source == old_source) return session_->engine.loader().reload();
  if (keeps_look && is_update && !(was_array && update.volume))
    return replace_keeping_look(sent, layers);
  sent.is_contrast_held = false;
  open(sent, layers);
}

}  // namespace voxscope
