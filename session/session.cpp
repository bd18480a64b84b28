#include "session/session.hpp"

#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"
#include "session/openings.hpp"
#include "session/workspaces.hpp"
#include "volume/readers/raw/raw_guess.hpp"
#include "volume/readers/reader.hpp"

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

bool is_whole_capture(const Source& source) { return is_capture(source) && source.dataset.empty(); }

}  // namespace

void Session::open(std::vector<Opening> openings) {
  std::erase_if(state.messages, [](const Message& message) { return message.is_error; });
  const bool starts_anew = openings[0].place == Opening::Place::instead_of_all;
  if (const Source& first = openings[0].scene.layer().source; is_whole_capture(first))
    return open_capture(first.path);
  if (starts_anew) opening_capture_ = {};
  cases_.cancel();
  for (Opening& opening : openings) {
    opening.is_chosen = !starts_anew;
    engine.loader().open(std::move(opening));
  }
}

bool Session::has_own_volume() const {
  return engine.loader().has_data() && !state.is_volume_hidden &&
         engine.scene().layers[engine.scene().reference].source.is_users_own();
}

bool Session::has_unsaved_measures() const {
  if (state.lesson && !before_lesson_) return false;
  const auto [ruler, box, sphere] =
      DrawnMeasures::in(state.lesson ? before_lesson_->bookmark.scene : engine.scene());
  const DrawnMeasures& saved = state.saved_measures;
  return (ruler && ruler != saved.ruler) || (box && box != saved.box) ||
         (sphere && sphere != saved.sphere);
}

void Session::drop(const std::vector<Path>& paths) {
  std::vector<Source> sources;
  for (const Path& path : are_slices(paths) ? std::vector{paths[0].parent_path()} : paths)
    sources.push_back({.path = source_path_for(path)});
  if (has_own_volume() && (is_label_table(sources[0]) || !is_scene_path(sources[0].path))) {
    commands.emplace_back(command::AddLayers{sources});
  } else {
    commands.emplace_back(command::Open{sources});
  }
}

void Session::run(const command::Open& open) {
  const Scene& scene = engine.scene();
  std::vector<Opening> openings = openings_for(open.sources);
  const Arrangement present = openings.size() > 1 ? Arrangement::four : scene.view.arrangement;
  make_first(openings[0], state.preferences.orientation,
             present == Arrangement::gallery ? std::nullopt : std::optional(present));
  if (openings[0].defaults.look) openings[0].scene.watch = scene.watch;
  this->open(std::move(openings));
}

void Session::run(command::Reload /*reload*/) {
  if (const CaptureBrowser* browser = state.browsed_capture()) return open_capture(browser->path());
  engine.loader().reload();
}

void Session::run(command::CancelLoading /*cancel*/) {
  engine.loader().cancel();
  cases_.cancel();
  opening_capture_ = {};
}

void Session::open_capture(const std::string& path) {
  engine.loader().cancel();
  state.opening_capture = path;
  opening_capture_ = engine.scheduler().start(
      Priority::loading, [path](Progress& progress) { return CaptureBrowser(path, progress); });
}

std::exception_ptr Session::follow_capture() {
  try {
    if (opening_capture_.is_done()) {
      state.capture = opening_capture_.take();
      state.workspace = state.pinned_workspace.value_or(Workspace::cuda);
      state.is_inviting = false;
      state.lesson.reset();
      before_lesson_.reset();
      if (const Source source{.path = state.capture->path()}; source.is_file())
        state.preferences.remember({.path = absolute(Path(source.path)).lexically_normal()});
    }
  } catch (const InputError&) {
    return std::current_exception();
  }
  if (CaptureBrowser* browser = state.browsed_capture()) {
    Scene& scene = engine.scene();
    if (auto opening = browser->take_opening(scene)) engine.loader().open(std::move(*opening));
    // A corrected shape is that of both sides of a difference.
    if (browser->phase() == CaptureBrowser::Phase::difference && scene.layers.size() == 2 &&
        browser->layer_in(scene))
      scene.layers[1 - scene.chosen].reinterpretation = scene.layer().reinterpretation;
  }
  return nullptr;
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
      refuse("{}: no layer has labels to give these names to", sources[0].path);
    (scene.layer().is_labels ? scene.layer() : *labels).labels.table = sources[0].path;
    sources = sources.subspan(1);
  }
  if (!sources.empty()) open(openings_for(sources));
}

void Session::run(const command::CompareWith& compare) {
  Scene& scene = engine.scene();
  const std::optional<std::size_t> second = compared_layer(scene);
  if (second && scene.layers[*second].twin != Twin::none && *second != scene.reference)
    remove_layer(scene, *second);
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
  if (compared_layer(scene) && scene.layers[*compared_layer(scene)].twin != Twin::none)
    opening.defaults = {.sampler = true};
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

void Session::run(const command::FindPitch& find) {
  finding_pitch_ = engine.scheduler().start(
      Priority::loading,
      [id = engine.scene().layer().id, data = engine.shown().chosen(engine.scene()).data,
       from = find.from](Progress& /*progress*/) {
        const std::optional<RawLayout> guess = guess_pitch(data->loaded, from);
        if (!guess) refuse("The bytes show no rows. Check the type and the offset.");
        return std::pair(id, *guess);
      });
}

void Session::run(command::StartLesson start) {
  if (!state.lesson && engine.loader().has_data())
    before_lesson_ = {engine.loader().bookmark(), history_};
  state.lesson = {.lesson = start.lesson, .text = LessonText(*start.lesson)};
  state.preferences.lessons_offered = true;
  state.playing = false;
  state.workspace = Workspace::cuda;
  engine.loader().cancel();
  cases_.cancel();
  run(command::ShowLessonState{"broken"});
}

void Session::run(const command::ShowLessonState& show) {
  if (!state.lesson) return;
  state.lesson->state = show.state;
  engine.loader().open_now(state.lesson->lesson->states.at(show.state).scene);
  history_ = {};
  state.reveal(state.lesson->lesson->control);
}

void Session::run(command::CloseLesson /*close*/) {
  state.lesson.reset();
  if (before_lesson_) engine.loader().return_to(before_lesson_->bookmark);
  history_ = before_lesson_ ? before_lesson_->history : History{};
  before_lesson_.reset();
  engine.update();
  state.workspace = usual_workspace(state, engine.scene(), engine.shown());
}

void Session::run(command::Undo /*undo*/) {
  state.playing = false;
  cases_.cancel();
  history_.undo(engine);
}

void Session::run(command::Redo /*redo*/) {
  state.playing = false;
  cases_.cancel();
  history_.redo(engine);
}

void Session::run(command::StepCase step) {
  if (state.capture || state.lesson) return;
  for (const std::string& note : std::exchange(case_notes_, {}))
    std::erase_if(state.messages, [&](const Message& message) { return message.text == note; });
  cases_.step(step.count);
}

void Session::run(command::GoTo go) {
  const Scene& scene = engine.scene();
  const Destination present{engine.shown().space(scene).crosshair(), scene.frame,
                            scene.layer().component};
  state.playing = false;
  going_to_ = engine.scheduler().start(
      Priority::loading, [go, layer = engine.shown().chosen(scene), present](Progress& progress) {
        return find_landmark(go.landmark, layer, present, progress);
      });
}

void Session::choose_workspace(const Opening& opening) {
  const Workspace usual = usual_workspace(state, engine.scene(), engine.shown());
  const bool is_new = opening.place == Opening::Place::instead_of_all;
  const bool changes = usual != state.workspace;
  if (!is_new && (opening.place != Opening::Place::on_top || state.lesson)) return;
  state.workspace = usual;
  // A saved scene has its own arrangement.
  if (!keeps_arrangement && opening.defaults.look &&
      (changes || (is_new && usual == Workspace::view)))
    fit_arrangement(usual, engine.scene(), engine.shown());
}

void Session::note_opened(const Opening& opening) {
  // A step of the history, or to another case.
  if (opening.place == Opening::Place::instead_of_all && opening.keeps_view) return;
  const Layer& layer = opening.scene.layers[opening.scene.reference];
  if (CaptureBrowser* browser = state.browsed_capture();
      browser != nullptr && opening.place == Opening::Place::instead_of_all &&
      browser->layer_in(opening.scene)) {
    history_ = {};
    return browser->fit_view(engine.scene(), engine.shown().reference(engine.scene()).view.dims());
  }
  if (opening.place == Opening::Place::instead_of_all) {
    if (state.capture || state.lesson)
      history_ = before_lesson_ && !state.capture ? before_lesson_->history : History{};
    state.saved_measures = DrawnMeasures::in(engine.scene());
    going_to_ = {};
    state.is_inviting &= layer.source.path == Source{}.path;
    if (!state.capture || state.capture->path() != layer.source.path || opening.defaults.look)
      state.capture.reset();
    state.lesson.reset();
    before_lesson_.reset();
    state.dismissed_notices.clear();
  }
  choose_workspace(opening);
  if (opening.place != Opening::Place::instead_of_volume && engine.scene().layers.size() > 1 &&
      !state.panels_hidden)
    state.reveal(compared_layer(engine.scene()) &&
                         engine.scene().layers[*compared_layer(engine.scene())].twin != Twin::none
                     ? "compare"
                     : "layer");
  if (!layer.source.is_file() || opening.is_companion) return;
  Source source = layer.source;
  if (source.is_local_file()) source.path = absolute(Path(source.path)).lexically_normal();
  state.preferences.remember(source);
}

void Session::go_to(const Destination& destination) {
  Scene& scene = engine.scene();
  show_position(scene, engine.shown().space(scene), destination.position);
  scene.frame = destination.frame;
  if (scene.layer().component == destination.component) return;
  const auto channel = std::ranges::find_if(scene.layers, [&](const Layer& layer) {
    return layer.source == scene.layer().source && layer.component == destination.component;
  });
  if (channel != scene.layers.end())
    scene.chosen = static_cast<std::size_t>(channel - scene.layers.begin());
  scene.layer().component = destination.component;
}

void Session::follow_jobs() {
  if (finding_pitch_.is_done()) {
    state.attempt([&] {
      const auto [id, layout] = finding_pitch_.take();
      for (Layer& layer : engine.scene().layers) {
        if (layer.id == id) layer.reinterpretation = layout;
      }
    });
  }
  if (going_to_.is_done()) state.attempt([&] { go_to(going_to_.take()); });
  const auto tell = [this](const std::string& note, bool is_error) {
    state.tell(case_notes_.emplace_back(note), is_error);
  };
  try {
    for (const std::string& note : cases_.update(engine)) tell(note, false);
  } catch (const InputError& error) {
    tell(error.what(), true);
  }
  state.case_place = cases_.place();
  state.opening_case = cases_.slow_case();
}

void Session::note_history() {
  if (!state.is_editing && !state.playing && !state.is_volume_hidden) history_.note(engine);
  state.can_undo = history_.can_undo();
  state.can_redo = history_.can_redo();
}

std::vector<std::exception_ptr> Session::update() {
  if (!commands.empty()) note_history();
  for (const Command& command : std::exchange(commands, {})) {
    state.attempt([&] { std::visit([this](const auto& it) { run(it); }, command); });
    // The next command finds the scene and what is shown in step.
    engine.update();
  }
  follow_jobs();
  const std::exception_ptr capture_failure = follow_capture();
  if (!opening_capture_.is_pending()) state.opening_capture.clear();
  engine.update();
  Loader& loader = engine.loader();
  for (const Opening& opening : loader.take_opened()) note_opened(opening);
  if (!loader.has_data() && !loader.is_busy() && !loader.question() && !awaits_array &&
      !opening_capture_.is_pending()) {
    // With nothing else to show, the first file's failure is told over a built-in volume.
    loader.open_now(scene_for({}));
    engine.update();
  }
  // A notice that comes back is news again.
  if (!loader.is_busy())
    std::erase_if(state.dismissed_notices, [&](const std::string& text) {
      return std::ranges::count(engine.shown().notices, text, &Notice::text) == 0;
    });
  // While the next item loads, the last one stays.
  const CaptureBrowser* browser = state.browsed_capture();
  if (browser == nullptr || !browser->has(browser->phase()) || !loader.is_busy())
    state.is_volume_hidden = browser != nullptr && !browser->layer_in(engine.scene());
  keeps_arrangement &= loader.is_busy() || loader.question() || !loader.has_data();
  note_history();
  measurer_.update(state.shows_measures ? std::optional(state.measure) : std::nullopt,
                   engine.scene(), engine.shown(), engine.scheduler());
  state.measured = measurer_.outcome();
  std::vector<std::exception_ptr> failures = loader.take_failures();
  if (capture_failure) failures.push_back(capture_failure);
  return failures;
}

}  // namespace voxscope
