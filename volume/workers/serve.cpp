// The inside of a worker.
#include "volume/workers/serve.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/os/plugin.hpp"
#include "volume/workers/messages.hpp"

namespace voxscope {
namespace workers {
namespace {

// What one step may take, however small, and for each byte that it works on. A parsed header is at
// most about ten times its size on disk.
constexpr double base_memory = 256 << 20;
constexpr double memory_a_byte = 32;
constexpr double base_seconds = 5;
constexpr double seconds_a_byte = 1e-6;

bool may_start = false;
std::mutex sending;
std::optional<ThreadClock> working_clock;  // Only in a worker.
std::atomic<double> memory_limit;
std::atomic<double> time_limit;

void say(MessageKind kind, std::string_view content = {}) {
  const std::scoped_lock lock(sending);
  if (!send(socket_number, kind, content)) std::_Exit(1);
}

[[noreturn]] void give_up(MessageKind why) {
  say(why);
  std::_Exit(1);
}

/// Ends the worker from outside the library. A limit that made an allocation fail could be
/// swallowed there, and leave wrong voxels.
void keep_watch() {
  while (!is_closed_within(socket_number, 20)) {
    if (private_memory() > memory_limit) give_up(MessageKind::too_much_memory);
    if (working_clock->seconds() > time_limit) give_up(MessageKind::too_much_time);
  }
  std::_Exit(0);
}

class Server {
 public:
  void answer(WorkerMessage& message) {
    try {
      std::string name;
      message.unpack(name);
      const auto& format = plugin<WorkerFormat>(name);
      if (message.kind == MessageKind::plan_it) plan(format, message);
      if (message.kind == MessageKind::decode_it) decode(format, message);
    } catch (const ChoiceNeeded& error) {
      say(MessageKind::choice_needed, pack(std::string(error.what()), error.choices));
    } catch (const InputError& error) {
      say(MessageKind::refused, pack(error.diagnostic));
    } catch (const std::filesystem::filesystem_error& error) {
      say(MessageKind::refused,
          pack(Diagnostic{.source = error.path1(), .text = error.code().message()}));
    } catch (const std::exception& error) {
      say(MessageKind::refused, pack(an_error(Code::bad_input, "corrupt: {}", error.what())));
    }
  }

 private:
  static void plan(const WorkerFormat& format, WorkerMessage& message) {
    Progress unwatched;
    ReadRequest request{.progress = &unwatched, .scanning = [](const Path& file, double fraction) {
                          say(MessageKind::scanning, pack(file, fraction));
                        }};
    std::optional<Scan> scan;
    message.unpack(request.path, request.dataset, request.level, request.unreadable, scan);
    request.scan = [&scan] { return scan; };
    allow_work_on(0);
    say(MessageKind::planned, pack(format.plan(request)));
  }

  void decode(const WorkerFormat& format, WorkerMessage& message) {
    Piece piece;
    ChunkGrid grid;
    std::int64_t chunk = 0;
    message.unpack(piece, grid, chunk);
    // One that throws may be in any state, so it is not used again.
    std::unique_ptr<Decoder> decoder = std::move(decoder_);
    if (const std::pair wanted(piece.file, piece.dataset); !decoder || wanted != opened_) {
      decoder.reset();
      allow_work_on(0);
      decoder = format.open(piece.file, piece.dataset);
      opened_ = wanted;
    }
    if (!memory_) memory_.emplace(stamp_of(memory_file_).size, memory_file_.get());
    const std::int64_t size = product_of(grid.lengths_of(chunk)) * grid.value_size;
    if (size > memory_->size()) refuse("a chunk of it is larger than planned");
    allow_work_on(size);
    const std::span out(memory_->data(), static_cast<std::size_t>(size));
    std::ranges::fill(out, std::byte{0});
    decoder->decode(piece, grid, chunk, out);
    decoder_ = std::move(decoder);
    say(MessageKind::decoded);
  }

  std::pair<Path, std::string> opened_;
  std::unique_ptr<Decoder> decoder_;
  FileDescriptor memory_file_{memory_number};
  std::optional<MemoryBlock> memory_;
};

[[noreturn]] void serve() {
  forbid_core_dumps();
  working_clock.emplace();
  std::set_new_handler([] { give_up(MessageKind::out_of_memory); });
  allow_work_on(0);
  std::thread(keep_watch).detach();
  Server server;
  while (std::optional<WorkerMessage> message = receive(socket_number)) server.answer(*message);
  std::_Exit(0);
}

}  // namespace

bool can_start() { return may_start; }

}  // namespace workers

void allow_work_on(std::int64_t bytes) {
  using namespace workers;
  if (!working_clock) return;
  memory_limit = private_memory() + base_memory + memory_a_byte * static_cast<double>(bytes);
  time_limit =
      working_clock->seconds() + base_seconds + seconds_a_byte * static_cast<double>(bytes);
}

void serve_if_worker(int argc, const char* const* argv) {
  if (argc == 2 && argv[1] == workers::start_argument) workers::serve();
  workers::may_start = true;
}

}  // namespace voxscope
