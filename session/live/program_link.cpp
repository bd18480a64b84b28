#include "session/live/program_link.hpp"

#include "base/os/process.hpp"

namespace voxscope {
namespace {

// If it is this quick it is waited for, so that an update is drawn in the frame that takes it.
constexpr double prepare_milliseconds = 14;

std::shared_ptr<live::Inbox> inherited_inbox(std::function<void()> wake, Scheduler& scheduler) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(live::socket_number, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid())
    refuse("--live is only for show(), which starts the viewer itself");
  // The originals close only when we end, so that the program finds any last error message.
  const auto copy_of = [](int number) {
    constexpr const char* attempt = "--live has no connection";
    if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) live::fail(attempt);
    return live::owned(fcntl(number, F_DUPFD_CLOEXEC, live::bell_number + 1), attempt);
  };
  return std::make_shared<live::Inbox>(
      copy_of(live::socket_number), copy_of(live::bell_number), std::move(wake),
      std::bind_front(&Scheduler::freed_in_background<const Storage>, &scheduler));
}

}  // namespace

void close_stray_files() {
  for (const int number : open_files()) {
    if (number > live::bell_number) close(number);
  }
}

ProgramLink::ProgramLink(Session& session, std::function<void()> wake)
    : session_(&session),
      inbox_(inherited_inbox(std::move(wake), session.engine.scheduler())),
      layers_(session) {}

void ProgramLink::take_news() {
  const live::Inbox::News news = inbox_->take_news();
  if (!news.screenshots.empty()) {
    screenshots_.insert(screenshots_.end(), news.screenshots.begin(), news.screenshots.end());
    is_holding_still_ = false;
    // Views that are playing would never settle.
    was_playing_ |= std::exchange(session_->state.playing, false);
    if (session_->lesson()) session_->commands.emplace_back(command::CloseLesson{});
  }
  // A lesson has put the layers aside.
  has_updates_ =
      news.has_updates && !is_holding_still_ && (!session_->lesson() || !screenshots_.empty());
  awaits_gpu_ = news.awaits_gpu;
  has_hung_up_ = news.has_hung_up;
  is_asked_to_close_ = news.asks_to_close;
}

bool ProgramLink::waits_for_window() {
  take_news();
  return !screenshots_.empty() || is_asked_to_close_ || awaits_gpu_;
}

void ProgramLink::report(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems) {
    session_->state.log.tell(problem);
    tell_problem(problem);
  }
}

void ProgramLink::take_updates() {
  is_holding_still_ = !screenshots_.empty();
  Diagnostics problems;
  const std::vector<live::Update> updates = inbox_->collect(problems);
  for (const live::Update& update : updates) {
    try {
      layers_.apply(update);
    } catch (const InputError& error) {
      problems.add(error.diagnostic);
    }
  }
  report(problems);
  if (LiveMode* mode = session_->live()) mode->awaits_array &= updates.empty() && problems.empty();
  session_->engine.loader().update(prepare_milliseconds);
  take_news();
}

void ProgramLink::update(bool is_drawn) {
  Engine& engine = session_->engine;
  if (!engine.backends().is_starting()) inbox_->use_gpu(engine.backends().gpu());
  take_news();
  layers_.note_shown();
  // Layers are found by their place, which a command or a load may be about to change.
  const auto is_steady = [&] {
    return !engine.loader().is_busy() && session_->commands.empty() && !session_->lesson();
  };
  if (is_steady()) report(layers_.apply_settings());
  if (has_updates_ && is_steady() && is_drawn) take_updates();
  if (is_steady()) report(layers_.apply_settings());
  const bool came_to_nothing =
      has_hung_up_ && session_->live() && session_->live()->awaits_array && !is_busy();
  if (is_asked_to_close_ || came_to_nothing)
    session_->state.quitting = session_->state.may_lose_measures = true;
  std::erase_if(writing_, [](const Job<bool>& job) { return job.is_done(); });
}

void ProgramLink::save_screenshots(const Picture& picture) {
  Engine& engine = session_->engine;
  writing_.push_back(engine.scheduler().start(
      Priority::loading, [picture, inbox = inbox_, wanted = std::exchange(screenshots_, {}),
                          inputs = engine.loader().input_files()](Progress& /*progress*/) {
        for (const auto& [number, path] : wanted) {
          std::string problem;
          try {
            write_file(path, encode_png(picture), inputs);
          } catch (const std::exception& error) {
            problem = error.what();
          }
          inbox->reply(live::MessageType::saved, problem, number);
        }
        return true;
      }));
  has_saved_screenshot_ = true;
  is_holding_still_ = false;
  session_->state.playing |= std::exchange(was_playing_, false);
  // Updates may have come meanwhile.
  engine.scheduler().wake();
}

}  // namespace voxscope
