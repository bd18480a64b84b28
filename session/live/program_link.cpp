#include "session/live/program_link.hpp"

namespace voxscope {
namespace {

// Steps that are this quick are waited for, so that an update is drawn in the frame that takes it.
constexpr double copy_milliseconds = 6;
constexpr double prepare_milliseconds = 14;

std::shared_ptr<live::Inbox> inherited_inbox(std::function<void()> wake) {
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
  return std::make_shared<live::Inbox>(copy_of(live::socket_number), copy_of(live::bell_number),
                                       std::move(wake));
}

}  // namespace

void close_stray_files() {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    numbers.push_back(std::stoi(entry.path().filename()));
  for (const int number : numbers) {
    if (number > live::bell_number) close(number);
  }
}

ProgramLink::ProgramLink(Session& session, std::function<void()> wake)
    : session_(&session), inbox_(inherited_inbox(std::move(wake))), layers_(session) {}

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
  needs_gpu_ = news.needs_gpu;
  has_hung_up_ = news.has_hung_up;
  is_asked_to_close_ = news.asks_to_close;
}

bool ProgramLink::waits_for_window() {
  take_news();
  return !screenshots_.empty() || is_asked_to_close_;
}

void ProgramLink::start_collecting() {
  Engine& engine = session_->engine;
  is_holding_still_ = !screenshots_.empty();
  has_updates_ = false;
  collecting_ = engine.scheduler().start(
      Priority::loading, [inbox = inbox_, gpu = engine.backends().gpu(),
                          scheduler = &engine.scheduler()](Progress& /*progress*/) {
        Collected collected;
        collected.updates = inbox->collect(gpu.get(), collected.problems);
        for (live::Update& update : collected.updates) {
          if (!update.volume) continue;
          Volume volume = *update.volume;
          volume.storage = scheduler->freed_in_background(volume.storage);
          update.volume = std::make_shared<Volume>(std::move(volume));
        }
        return collected;
      });
}

void ProgramLink::apply(Collected collected) {
  for (const live::Update& update : collected.updates) {
    try {
      layers_.apply(update);
    } catch (const InputError& error) {
      collected.problems.add(error.diagnostic);
    }
  }
  for (const Diagnostic& problem : collected.problems) {
    session_->state.log.tell(problem);
    tell_problem(problem);
  }
  if (LiveMode* mode = session_->live())
    mode->awaits_array &= collected.updates.empty() && collected.problems.empty();
  session_->engine.loader().update(prepare_milliseconds);
}

void ProgramLink::update(bool is_drawn) {
  take_news();
  layers_.note_shown();
  Engine& engine = session_->engine;
  // Layers are found by their place, which a command or a load may be about to change.
  const bool is_steady =
      !engine.loader().is_busy() && session_->commands.empty() && !session_->lesson();
  const bool starts = has_updates_ && is_steady && is_drawn && !collecting_.is_pending() &&
                      !(needs_gpu_ && engine.backends().is_starting());
  if (starts) start_collecting();
  if (is_steady && collecting_.is_done(starts ? copy_milliseconds : 0)) {
    apply(collecting_.take());
    take_news();
  }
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
