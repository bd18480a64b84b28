#include "session/session.hpp"

#include "scene/comparison.hpp"
#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"
#include "volume/readers/raw/raw_guess.hpp"

namespace voxscope {

CaptureBrowser* Session::capture() {
  auto* mode = std::get_if<CaptureMode>(&mode_.kind);
  return mode == nullptr ? nullptr : &mode->browser;
}

bool Session::has_volume() const {
  const auto* capture = std::get_if<CaptureMode>(&mode_.kind);
  return !engine.shown().layers.empty() && (capture == nullptr || !capture->is_volume_hidden);
}

bool Session::has_own_volume() const {
  return has_volume() && engine.scene().layers[engine.scene().reference].source.is_users_own();
}

bool Session::has_unsaved_measures() const {
  if (lesson() != nullptr && !lesson()->bookmark) return false;
  return std::ranges::any_of(
      (lesson() != nullptr ? lesson()->bookmark->scene : engine.scene()).markups,
      [&](const Markup& it) { return std::ranges::count(state.saved_markups, it) == 0; });
}

template <class Work>
auto Session::start_errand(Work work) {
  const Scene& scene = engine.scene();
  return Errand<std::invoke_result_t<Work, Progress&>>{
      scheduler_.start(Priority::loading, std::move(work)), scene.layer().id,
      scene.layers[scene.reference].id};
}

template <class Result>
std::optional<std::size_t> Session::layer_for(Errand<Result>& errand) const {
  const Scene& scene = engine.scene();
  const std::optional<std::size_t> layer = index_of(scene, errand.layer);
  if (!layer || scene.layers[scene.reference].id != errand.reference) errand = {};
  return errand.job.is_done() ? layer : std::nullopt;
}

void Session::cancel_pending() {
  mode_.pending = {};
  mode_.cases.cancel();
}

void Session::run(command::CancelLoading /*cancel*/) {
  engine.loader().cancel();
  cancel_pending();
}

void Session::run(command::StartLesson start) {
  LessonMode next{.lesson = start.lesson, .text = LessonText(*start.lesson)};
  if (lesson() != nullptr) {
    next.before = lesson()->before;
    next.bookmark = lesson()->bookmark;
  } else {
    next.before = std::make_shared<Mode>(std::move(mode_.kind), std::move(mode_.history),
                                         std::move(mode_.replay));
    if (engine.loader().has_data() || engine.loader().is_awaiting())
      next.bookmark = engine.loader().bookmark();
  }
  mode_ = {std::move(next)};
  engine.loader().abandon();
  state.preferences.lessons_offered = true;
  state.playing = false;
  state.workspace = Workspace::cuda;
  run(command::ShowLessonState{"broken"});
}

void Session::run(const command::ShowLessonState& show) {
  auto* mode = std::get_if<LessonMode>(&mode_.kind);
  if (mode == nullptr) return;
  mode->state = show.state;
  engine.loader().open_now(mode->lesson->states.at(show.state).scene);
  mode_.history = {};
  state.reveal(mode->lesson->control);
}

void Session::run(command::CloseLesson /*close*/) {
  if (lesson() == nullptr) return;
  const LessonMode closed = *lesson();
  mode_ = std::move(*closed.before);
  engine.loader().abandon();
  if (closed.bookmark) engine.loader().return_to(*closed.bookmark);
  engine.update();
  state.workspace = usual_workspace();
}

void Session::run(command::Undo /*undo*/) {
  state.playing = false;
  cancel_pending();
  mode_.history.undo(engine);
}

void Session::run(command::Redo /*redo*/) {
  state.playing = false;
  cancel_pending();
  mode_.history.redo(engine);
}

void Session::run(command::StepCase step) {
  if (capture() != nullptr || lesson() != nullptr) return;
  state.log.withdraw(Code::case_step);
  mode_.cases.step(step.count);
}

void Session::run(const command::FindPitch& find) {
  mode_.pending.finding_pitch = start_errand([data = engine.shown().chosen(engine.scene()).data,
                                              from = find.from](Progress& /*progress*/) {
    const std::optional<RawLayout> guess = guess_pitch(data->loaded, from);
    if (!guess) refuse("The bytes show no rows. Check the type and the offset.");
    return *guess;
  });
}

void Session::run(command::GoTo go) {
  const Scene& scene = engine.scene();
  state.playing = false;
  mode_.pending.since_going = {};
  mode_.pending.going_to =
      start_errand([go, layer = engine.shown().chosen(scene),
                    crosshair = engine.shown().space(scene).crosshair(),
                    is_held = scene.layer().held_frame.has_value()](Progress& progress) {
        return find_landmark(go.landmark, layer, crosshair, is_held, progress);
      });
}

void Session::go_to(const Destination& destination, std::size_t layer) {
  Scene& scene = engine.scene();
  show_position(scene, engine.shown().space(scene), destination.position);
  // Steps may have come and gone since the last frame was shown.
  if (destination.frame)
    scene.frame = engine.loader().timeline().frame_with(destination.timeline, *destination.frame);
  if (scene.layers[layer].component == destination.component) return;
  const auto channel = std::ranges::find_if(scene.layers, [&](const Layer& it) {
    return it.source == scene.layers[layer].source && it.component == destination.component;
  });
  scene.chosen = channel == scene.layers.end()
                     ? layer
                     : static_cast<std::size_t>(channel - scene.layers.begin());
  scene.layer().component = destination.component;
}

/// Unless the user is looking at the past, or the NaN may be a mask.
void Session::rewind_to_first_bad_update() {
  Scene& scene = engine.scene();
  const Shown& shown = engine.shown();
  std::optional<std::pair<double, std::size_t>> earliest;
  for (std::size_t i = 0; i < shown.layers.size(); ++i) {
    const SeriesPtr& series = shown.layers[i].timeline.series;
    if (!series || !series->first_bad || !bad_runs_.insert(series->run).second ||
        series->first_bad->had_some_before)
      continue;
    const std::pair found(series->first_bad->step.number, i);
    earliest = std::min(found, earliest.value_or(found));
  }
  if (!earliest || shown.timeline.step_index(scene.frame) != shown.timeline.step_index(INT64_MAX))
    return;
  scene.chosen = earliest->second;
  scene.frame = shown.timeline.frame_of_step(earliest->first);
  run(command::GoTo{Landmark::first_bad_update});
}

void Session::follow_pending() {
  PendingWork& pending = mode_.pending;
  if (const auto layer = layer_for(pending.finding_pitch))
    state.log.attempt(
        [&] { engine.scene().layers[*layer].reinterpretation = pending.finding_pitch.job.take(); });
  if (const auto layer = layer_for(pending.going_to))
    state.log.attempt([&] { go_to(pending.going_to.job.take(), *layer); });
  state.log.attempt([&] {
    for (const Diagnostic& note : mode_.cases.update(engine)) state.log.tell(note);
  });
}

void Session::follow_capture() {
  try {
    if (mode_.pending.opening_capture.is_done()) {
      mode_ = {CaptureMode{mode_.pending.opening_capture.take()}};
      if (const auto start = std::exchange(start_, std::nullopt);
          start && start->sources[0].path == capture()->path()) {
        if (start->may_run_code || !start->kernel.empty())
          capture()->consent = CaptureBrowser::Consent::given;
        get<CaptureMode>(mode_.kind).source = start->kernel;
        if (!start->kernel.empty() && !capture()->choose_replayable())
          unopened_.add(an_error(Code::capture, "it has no launch that can be replayed")
                            .about(capture()->path()));
      }
      engine.loader().abandon();
      state.workspace = usual_workspace();
      state.is_inviting = false;
      if (const Source source{.path = capture()->path()}; source.is_file())
        state.preferences.remember({.path = absolute(Path(source.path)).lexically_normal()});
    }
  } catch (const InputError& error) {
    unopened_.add(error.diagnostic);
  }
  follow_replay();
  if (CaptureBrowser* browser = capture()) {
    Scene& scene = engine.scene();
    if (auto opening = browser->take_opening(scene)) engine.loader().open(std::move(*opening));
    // A corrected shape is that of both sides of a difference.
    if ((browser->phase() == CaptureBrowser::Phase::difference ||
         browser->phase() == CaptureBrowser::Phase::other_run) &&
        scene.layers.size() == 2 && browser->layer_in(scene))
      scene.layers[1 - scene.chosen].reinterpretation = scene.layer().reinterpretation;
  }
}

void Session::note_opened(const Opening& opening) {
  using Reason = Opening::Reason;
  Scene& scene = engine.scene();
  if (opening.reason == Reason::step) return;
  if (opening.reason == Reason::capture_item) {
    mode_.history = {};
    if (capture() != nullptr && capture()->layer_in(scene))
      capture()->fit_view(scene, engine.shown().reference(scene));
    return;
  }
  Source source = opening.scene.layers[opening.scene.reference].source;
  if (opening.place == Opening::Place::instead_of_all) {
    // Undo leads back to the user's last files, but into no lesson or capture.
    Mode& own = lesson() != nullptr ? *lesson()->before : mode_;
    History history = holds_alternative<CaptureMode>(own.kind) ? History{} : std::move(own.history);
    mode_ = {.history = std::move(history)};
    if (const auto start = std::exchange(start_, std::nullopt); start && !start->kernel.empty())
      mode_.kind = FilesMode{start->kernel,
                             {start->block.value_or(VolumeLaunch{}.launch.block), start->grid}};
    if (opening.reason == Reason::sent) mode_.kind = LiveMode{};
    state.saved_markups = scene.markups;
    state.is_inviting &= source.path == Source{}.path;
    state.log.follow({}, false);
  }
  choose_workspace(opening);
  if (opening.place != Opening::Place::instead_of_volume && scene.layers.size() > 1 &&
      !state.panels_hidden)
    state.reveal(chosen_comparison(scene)->twin != Twin::none ? "compare" : "layer");
  if (!source.is_file() || opening.reason == Reason::companion) return;
  if (source.is_local_file()) source.path = absolute(Path(source.path)).lexically_normal();
  state.preferences.remember(source);
}

void Session::update_engine() {
  engine.update();
  for (const Opening& opening : engine.loader().take_opened()) note_opened(opening);
}

void Session::note_history() {
  if (!state.is_editing && !state.playing && has_volume()) mode_.history.note(engine);
}

void Session::follow_notices() {
  Diagnostics standing = capture() != nullptr ? capture()->report().notices : Diagnostics();
  for (const Notice& notice : engine.shown().notices) standing.add(notice);
  state.log.follow(standing, engine.loader().is_busy());
  // The status bar says so already.
  if (const std::string failure = engine.backends().health()->failure();
      !failure.empty() && !std::exchange(has_lost_gpu_, true))
    state.log.record(an_error(Code::gpu, "The GPU has failed, so the CPU takes over: {}", failure));
}

Diagnostics Session::update() {
  if (!commands.empty()) note_history();
  for (const Command& command : std::exchange(commands, {})) {
    state.log.attempt([&] { std::visit([this](const auto& it) { run(it); }, command); });
    // The next command finds the scene, the mode and what is shown in step.
    update_engine();
  }
  follow_pending();
  follow_capture();
  update_engine();
  rewind_to_first_bad_update();
  Loader& loader = engine.loader();
  const bool is_opening = loader.is_busy() || loader.question() || loader.is_awaiting();
  if (!loader.has_data() && !is_opening && !mode_.pending.opening_capture.is_pending() &&
      (live() == nullptr || !live()->awaits_array)) {
    // With nothing else to show, the first file's failure is told over a built-in volume.
    loader.open_now(scene_for({}));
    engine.update();
  }
  // While the next item loads, the last one stays.
  if (auto* mode = std::get_if<CaptureMode>(&mode_.kind);
      mode != nullptr && (!mode->browser.has(mode->browser.phase()) || !loader.is_busy()))
    mode->is_volume_hidden = !mode->browser.layer_in(engine.scene());
  keeps_arrangement_ &= is_opening || !loader.has_data();
  note_history();
  mode_.measurer.update(state.shows_measures ? std::optional(state.measure_choice()) : std::nullopt,
                        engine.scene(), engine.shown(), scheduler_);
  follow_notices();
  unopened_.add(loader.take_failures());
  for (const Diagnostic& problem : unopened_) state.log.tell(problem);
  return std::exchange(unopened_, {});
}

}  // namespace voxscope
