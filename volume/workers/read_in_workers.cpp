#include <fmt/ranges.h>

#include <algorithm>
#include <condition_variable>
#include <map>

#include "volume/chunks/chunked_array.hpp"
#include "volume/workers/worker.hpp"

namespace voxscope {
namespace {

using namespace workers;
using WorkerPtr = std::unique_ptr<Worker>;

constexpr std::size_t most_unreadable_files = 32;
constexpr std::int64_t most_workers = 8;
// Decoding less than this takes less time than starting a worker.
constexpr std::int64_t bytes_worth_a_worker = 16 << 20;
// A chunk that is no longer wanted may take this long to finish, which saves its worker.
constexpr int grace_milliseconds = 200;

Plan ask_for_plan(Worker& worker, const std::string& format, const ReadRequest& request,
                  Path& last_file) {
  worker.ask(MessageKind::plan_it, pack(format, request.path, request.dataset, request.level,
                                        request.unreadable, request.scan()));
  while (true) {
    worker.wait(*request.progress);
    WorkerMessage message = worker.answer();
    if (message.kind == MessageKind::planned) {
      Plan plan;
      message.unpack(plan);
      return plan;
    }
    double scanned = 0;
    message.unpack(last_file, scanned);
    request.progress->report(scanned, 1);
  }
}

/// If a worker is lost over one file of a folder, the next one is told to keep away from it.
std::pair<Plan, WorkerPtr> make_plan(const std::string& format, ReadRequest& request) {
  while (true) {
    Path last_file;
    try {
      auto worker = std::make_unique<Worker>();
      Plan plan = ask_for_plan(*worker, format, request, last_file);
      return {std::move(plan), std::move(worker)};
    } catch (const Lost& error) {
      if (last_file.empty() || last_file == request.path) throw;
      if (!error.is_due_to_the_file || request.unreadable.size() == most_unreadable_files)
        refuse_file(last_file.filename(), "{}", error.what());
      request.unreadable.push_back({last_file, error.what()});
    }
  }
}

class Crew final : public ChunkReader {
 public:
  Crew(std::string_view format, PlannedArray plan, WorkerPtr first)
      : format_(format),
        plan_(std::move(plan)),
        free_places_(std::min(most_workers, 1 + plan_.grid.bytes() / bytes_worth_a_worker)) {
    if (first) idle_.push_back(std::move(first));
    for (const Piece& piece : plan_.pieces) {
      if (!stamps_.contains(piece.file)) stamps_[piece.file] = stamp_of(piece.file);
    }
  }

  Chunk read(std::int64_t number, const Progress& progress) override {
    const Piece& piece = plan_.piece_of(number);
    const ChunkGrid& grid = plan_.grid;
    if (piece.file.empty()) {
      return Chunk::of(ByteBuffer(static_cast<std::size_t>(grid.value_size)),
                       PerAxis(grid.lengths.size()));
    }
    try {
      Chunk chunk = decode(piece, number, progress);
      if (stamp_of(piece.file) != stamps_.at(piece.file))
        refuse("it changed while it was being read");
      return chunk;
    } catch (const InputError& error) {
      if (stamps_.size() > 1) refuse_file(piece.file.filename(), "{}", error.what());
      if (grid.count() == 1) throw;
      refuse("the chunk at ({}): {}", fmt::join(grid.first_of(number), ", "), error.what());
    }
  }

 private:
  /// The use of one worker. A worker that is busy when this ends is ended too.
  struct Turn : voxscope::Immovable {
    explicit Turn(Crew& owner) : crew(owner) {
      std::unique_lock lock(crew.mutex_);
      crew.freed_.wait(lock, [this] { return crew.free_places_ > 0; });
      --crew.free_places_;
      if (crew.idle_.empty()) return;
      worker = std::move(crew.idle_.back());
      crew.idle_.pop_back();
    }
    ~Turn() {
      const std::scoped_lock lock(crew.mutex_);
      if (is_idle) crew.idle_.push_back(std::move(worker));
      ++crew.free_places_;
      crew.freed_.notify_one();
    }

    Crew& crew;
    WorkerPtr worker;
    bool is_idle = false;
  };

  Chunk decode(const Piece& piece, std::int64_t number, const Progress& progress) {
    const ChunkGrid& grid = plan_.grid;
    Turn turn(*this);
    if (!turn.worker) turn.worker = std::make_unique<Worker>();
    const std::byte* decoded = turn.worker->memory(grid.chunk_bytes()).data();
    turn.worker->ask(MessageKind::decode_it, pack(format_, piece, grid, number));
    turn.worker->wait(progress, grace_milliseconds);
    try {
      turn.worker->answer();
    } catch (const InputError& error) {
      turn.is_idle = dynamic_cast<const Lost*>(&error) == nullptr;
      throw;
    }
    turn.is_idle = true;
    const PerAxis lengths = grid.lengths_of(number);
    return Chunk::of({decoded, decoded + product_of(lengths) * grid.value_size},
                     packed_strides(lengths, grid.value_size));
  }

  std::string format_;
  PlannedArray plan_;
  std::map<Path, FileStamp> stamps_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::int64_t free_places_;
  std::vector<WorkerPtr> idle_;
};

}  // namespace

Volume read_in_workers(const std::string& format, ReadRequest request) {
  auto [plan, worker] = make_plan(format, request);
  Volume volume = std::move(plan.volume);
  const auto array_of = [&](const PlannedArray& planned, WorkerPtr first) {
    return std::make_shared<ChunkedArray>(
        planned.grid, std::make_unique<Crew>(format, planned, std::move(first)));
  };
  if (!plan.pieces.empty()) {
    const std::shared_ptr<ChunkedArray> array = array_of(plan, std::move(worker));
    for (const auto& [level, scale, offset] : plan.coarser)
      array->coarser.push_back({array_of(level, nullptr), scale, offset});
    volume.storage = storage_of(array);
  } else if (!plan.payloads.empty()) {
    read_payload(volume, plan.payloads, request);
  } else {
    paint_runs(volume, plan.runs, *request.progress);
  }
  return volume;
}

}  // namespace voxscope
