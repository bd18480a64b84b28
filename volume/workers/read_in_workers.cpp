#include <algorithm>
#include <deque>

#include "base/parallel.hpp"
#include "volume/workers/worker.hpp"

namespace voxscope {
namespace {

using namespace workers;

constexpr std::size_t most_unreadable_files = 32;
constexpr std::int64_t most_workers = 8;
// Decoding less than this takes less time than starting a worker.
constexpr std::int64_t bytes_worth_a_worker = 16 << 20;

class Crew {
 public:
  Crew(const WorkerFormat& format, ReadRequest request)
      : format_(format.name), request_(std::move(request)) {}

  Volume read() {
    Plan plan = make_plan();
    if (plan.pieces.empty()) {
      read_payload(plan.volume, plan.payloads, request_);
    } else {
      plan.volume.storage = Storage::allocate_in(memory_.get(), span_bytes(plan.volume.layout));
      decode(plan);
    }
    return std::move(plan.volume);
  }

 private:
  /// If a worker is lost over one file of a folder, the next one is told to keep away from it.
  Plan make_plan() {
    while (true) {
      Path last_file;
      try {
        return ask_for_plan(last_file);
      } catch (const Lost& error) {
        if (last_file.empty() || last_file == request_.path) throw;
        if (!error.is_due_to_the_file || request_.unreadable.size() == most_unreadable_files)
          refuse("{}: {}", last_file.filename().string(), error.what());
        request_.unreadable.push_back({last_file, error.what()});
        workers_.clear();
      }
    }
  }

  Plan ask_for_plan(Path& last_file) {
    Worker& worker = workers_.emplace_back(memory_.get());
    worker.ask(Kind::plan_it, pack(format_, request_.path, request_.dataset, request_.unreadable));
    while (true) {
      Worker::first_to_answer(std::array{&worker}, *request_.progress);
      Message message = worker.answer();
      if (message.kind == Kind::planned) {
        Plan plan;
        message.unpack(plan);
        return plan;
      }
      message.unpack(last_file, scanned_);
      request_.progress->report(scanned_, 4);
    }
  }

  void decode(const Plan& plan) {
    const std::int64_t wanted =
        std::min({most_workers, std::int64_t{core_count()}, std::ssize(plan.pieces),
                  1 + plan.volume.storage->size() / bytes_worth_a_worker});
    while (std::ssize(workers_) < wanted) workers_.emplace_back(memory_.get());

    std::vector<Worker*> busy;
    std::vector<const Piece*> pieces;  // One for each busy worker.
    auto next = plan.pieces.begin();
    const auto put_to_work = [&](Worker* worker) {
      if (next == plan.pieces.end()) return;
      worker->ask(Kind::decode_it, pack(format_, plan.dataset, *next));
      busy.push_back(worker);
      pieces.push_back(&*next++);
    };
    for (Worker& worker : workers_) put_to_work(&worker);
    for (double done = 1; !busy.empty(); ++done) {
      const std::size_t i = Worker::first_to_answer(busy, *request_.progress);
      Worker* worker = busy[i];
      naming_file(pieces[i]->file, request_, [&] { worker->answer(); });
      busy.erase(busy.begin() + static_cast<std::ptrdiff_t>(i));
      pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(i));
      put_to_work(worker);
      request_.progress->report(
          std::lerp(scanned_ / 4, 1, done / static_cast<double>(plan.pieces.size())), 1);
    }
  }

  std::string format_;
  ReadRequest request_;
  FileDescriptor memory_ = make_memory_file();
  std::deque<Worker> workers_;
  double scanned_ = 0;
};

}  // namespace

Volume read_in_workers(const WorkerFormat& format, ReadRequest request) {
  return Crew(format, std::move(request)).read();
}

}  // namespace voxscope
