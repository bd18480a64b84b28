#include "volume/workers/worker.hpp"

#include <csignal>

namespace voxscope::workers {
namespace {

ChildProcess start_worker(const FileDescriptor& socket, const FileDescriptor& memory) {
  if (!can_start()) throw std::logic_error("main() has not called serve_if_worker()");
  const FileDescriptor null = open_for_writing("/dev/null");
  // This path stays the running program even after it has been rebuilt or removed.
  return ChildProcess({.command = {"voxscope", std::string(start_argument)},
                       .file = "/proc/self/exe",
                       .descriptors = {{0, null.get()},
                                       {1, null.get()},
                                       {2, null.get()},
                                       {socket_number, socket.get()},
                                       {memory_number, memory.get()}}});
}

[[noreturn]] void report_end(int signal) {
  for (const int crash : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) {
    if (signal == crash) throw Lost("probably corrupt: the library for its format crashed", true);
  }
  throw Lost(signal == SIGKILL ? "its reader was killed, perhaps because memory ran out"
                               : "its reader ended early",
             false);
}

}  // namespace

Worker::Worker() : Worker(connected_sockets()) {}

Worker::Worker(std::pair<FileDescriptor, FileDescriptor> sockets)
    : socket_(std::move(sockets.first)), process_(start_worker(sockets.second, memory_file_)) {}

// If the worker has gone, answer() says why.
void Worker::ask(MessageKind kind, std::string_view content) { send(socket_.get(), kind, content); }

WorkerMessage Worker::answer() {
  std::optional<WorkerMessage> message = receive(socket_.get());
  if (!message) report_end(process_.wait().signal);
  Diagnostic refusal;
  std::string text;
  std::vector<Choice> choices;
  switch (message->kind) {
    case MessageKind::refused: message->unpack(refusal); throw InputError(refusal);
    case MessageKind::choice_needed:
      message->unpack(text, choices);
      throw ChoiceNeeded(text, choices);
    case MessageKind::too_much_memory:
      throw Lost("probably corrupt: it asks for far more memory than its size explains", true);
    case MessageKind::too_much_time:
      throw Lost("probably corrupt: it takes far more work than its size explains", true);
    case MessageKind::out_of_memory: throw Lost("it asks for more memory than there is", false);
    default: return std::move(*message);
  }
}

void Worker::wait(const Progress& progress, int grace_milliseconds) const {
  for (int time = grace_milliseconds; !is_readable_within(socket_.get(), time); time = 20)
    progress.check();
}

const Storage& Worker::memory(std::int64_t size) {
  if (!memory_) memory_.emplace(size, memory_file_.get());
  return *memory_;
}

}  // namespace voxscope::workers
