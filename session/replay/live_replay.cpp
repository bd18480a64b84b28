#include "session/replay/live_replay.hpp"

namespace voxscope {
namespace {

// Cancelling ends the replaying process, and starting that again takes about half of this.
constexpr double patience_milliseconds = 1000;
constexpr double slow_milliseconds = 200;

}  // namespace

LiveReplay::LiveReplay(ReplaySubject subject, ReplayEdits recorded,
                       std::shared_ptr<SharedReplayer> process)
    : edits(recorded),
      texture(recorded.samplers.empty() ? 0 : recorded.samplers.begin()->first),
      recorded_(std::move(recorded)),
      process_(std::move(process)) {
  replace(std::move(subject));
}

void LiveReplay::replace(ReplaySubject subject) {
  subject_ = std::move(subject);
  work_ = std::make_shared<ReplayWork>(subject_, process_);
  asked_.reset();
}

void LiveReplay::show(const capture::Item* item) {
  if ((item != nullptr ? item->name : "") == (shown_ ? shown_->name : "")) return;
  shown_ = item != nullptr ? std::optional(*item) : std::nullopt;
  feed_.reset();
  history_.reset();
  asked_.reset();
}

Sampler* LiveReplay::sampler() {
  return edits.samplers.contains(texture) ? &edits.samplers.at(texture) : nullptr;
}

bool LiveReplay::is_slow() const {
  return running_.is_pending() && (!result_ || since_start_.milliseconds() > slow_milliseconds);
}

void LiveReplay::watch_source(Scheduler& scheduler) {
  if (std::exchange(watched_, edits.source) != edits.source) {
    watcher_ = edits.source.empty()
                   ? nullptr
                   : std::make_unique<FileWatcher>([&scheduler] { scheduler.wake(); });
    if (watcher_) watcher_->watch({{edits.source}}, FileWatcher::Time::clock::now());
  }
  if (watcher_ && !watcher_->take_changed().empty()) ++edits.source_revision;
}

bool LiveReplay::take_result() {
  if (!running_.is_done()) return false;
  ReplayResult result = running_.take();
  // It is of another item or volume.
  if (!asked_) return false;
  const std::shared_ptr<const Volume> volume = std::exchange(result.volume, nullptr);
  result_ = std::move(result);
  if (!volume) return false;
  if (!feed_) feed_ = std::make_shared<Feed>();
  feed_->replace(volume);
  return true;
}

bool LiveReplay::update(Scheduler& scheduler, const std::shared_ptr<Backend>& gpu,
                        const std::optional<Int3>& voxel) {
  watch_source(scheduler);
  is_started_ = is_started();
  const bool has_news = take_result();
  if (looking_.is_done()) history_ = looking_.take();
  const bool is_free = !running_.is_pending() && !looking_.is_pending();
  const bool is_due = is_started_ && asked_ != edits;
  if (is_due && (is_free || (result_ && since_start_.milliseconds() > patience_milliseconds))) {
    asked_ = edits;
    asked_voxel_.reset();
    history_.reset();
    looking_ = {};
    since_start_ = {};
    running_ = scheduler.start(
        Priority::loading, [work = work_, given = edits, item = shown_, gpu](Progress& progress) {
          return work->run(given, item, gpu.get(), progress);
        });
  } else if (is_free && !has_news && voxel && voxel != asked_voxel_ && feed_ && result_ &&
             result_->problem.empty()) {
    asked_voxel_ = voxel;
    since_start_ = {};
    looking_ = scheduler.start(Priority::loading, [work = work_, at = *voxel, given = edits,
                                                   item = shown_](Progress& progress) {
      return work->history_of(at, given, item, progress);
    });
  }
  return has_news;
}

}  // namespace voxscope
