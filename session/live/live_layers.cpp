#include "session/live/live_layers.hpp"

#include "scene/vectors.hpp"
#include "session/openings.hpp"

namespace voxscope {
namespace {

/// Whether the layers that show one suit the other too.
bool is_alike(const Volume& a, const Volume& b, bool is_update) {
  return live::has_same_axes(a, b) &&
         (is_update || (a.layout.dims == b.layout.dims && a.layout.dtype == b.layout.dtype));
}

Defaults::Labels labels_wanted(const live::Look& look, const Feed* feed) {
  if (look.labels == live::Labels::yes) return Defaults::Labels::yes;
  // A simulation may well start with whole numbers.
  const bool is_of_floats = feed != nullptr && kind_of(feed->newest()->layout.dtype) == 'f';
  return look.labels == live::Labels::no || is_of_floats ? Defaults::Labels::no
                                                         : Defaults::Labels::by_their_look;
}

/// Vectors open in a way of their own. Settings that are wrong are told of when they are applied.
VectorStyle style_in(const std::string& settings) try {
  return settings.empty() ? VectorStyle::none : with_settings({}, settings).vectors.style;
} catch (const InputError&) {
  return VectorStyle::none;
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

bool LiveLayers::has_settings_due() const {
  return !session_->lesson() && std::ranges::any_of(sent_, &Sent::are_settings_due);
}

Diagnostics LiveLayers::apply_settings() {
  Diagnostics problems;
  Engine& engine = session_->engine;
  for (Sent& sent : sent_) {
    if (!std::exchange(sent.are_settings_due, false)) continue;
    try {
      for (const std::size_t i : layers_of(sent)) {
        Layer layer = engine.scene().layers[i];
        if (layer.twin != Twin::none) continue;
        show_vectors(layer, *engine.loader().data_of(layer)->recipe.stored,
                     with_settings(layer, sent.settings).vectors.style);
        engine.scene().layers[i] = with_settings(layer, sent.settings);
      }
    } catch (const InputError& error) {
      problems.add(an_error(Code::program, "The look of {} is not used: {}.", sent.look.name.data(),
                            error.diagnostic.text));
    }
  }
  return problems;
}

void LiveLayers::change_in_place(Sent& sent, const live::Update& update) {
  sent.source.feed->replace(update.volume, update.series);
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
  if (const VectorStyle style = style_in(sent.settings);
      !sent.source.feed || may_be_vectors(*sent.source.feed->newest()))
    layer.vectors.style = opening.defaults.look ? style : layer.vectors.style;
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
  const bool has_other_settings =
      update.settings && std::exchange(sent.settings, *update.settings) != *update.settings;
  // The user's changes stay until the program makes one.
  sent.are_settings_due |= !sent.settings.empty() && (has_other_settings || !is_update);
  const bool keeps_look =
      !layers.empty() && before.labels == update.look.labels && (is_update || !has_other_settings);
  if (keeps_look && sent.source.feed && update.volume &&
      is_alike(*sent.source.feed->newest(), *update.volume, is_update))
    return change_in_place(sent, update);

  const bool was_array = sent.source.feed != nullptr;
  const Source old_source = sent.source;
  sent = {.source = {.path = update.path, .axes = update.look.axes.data()},
          .look = update.look,
          .sampler = update.sampler,
          .replaced = layers.empty() ? 0 : scene.layers[layers[0]].id,
          .settings = sent.settings,
          .are_settings_due = sent.are_settings_due};
  if (update.volume) {
    sent.source = {.path = update.volume->name, .feed = std::make_shared<Feed>()};
    sent.source.feed->replace(update.volume, update.series);
  }
  if (keeps_look && sent.source == old_source) return session_->engine.loader().reload();
  if (keeps_look && is_update && !(was_array && update.volume))
    return replace_keeping_look(sent, layers);
  sent.are_settings_due = !sent.settings.empty();
  open(sent, layers);
}

}  // namespace voxscope
