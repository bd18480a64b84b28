#pragma once

#include "base/os/child_process.hpp"
#include "volume/workers/messages.hpp"

namespace voxscope::workers {

/// A worker ended in the middle of a request. The message says how.
class Lost : public InputError {
 public:
  Lost(const std::string& message, bool by_the_file)
      : InputError(message), is_due_to_the_file(by_the_file) {}

  bool is_due_to_the_file;
};

/// A worker process, as its parent sees it. It takes one request at a time, from one thread.
class Worker {
 public:
  Worker();

  void ask(MessageKind kind, std::string_view content);
  /// Waits for its next message. Throws what its reader threw, or Lost.
  WorkerMessage answer();

  /// Waits until it has something to say. Throws Cancelled, though not before `grace` is over.
  void wait(const Progress& progress, int grace_milliseconds = 0) const;
  /// What it decodes into. The first call sets the size.
  const Storage& memory(std::int64_t size);

 private:
  explicit Worker(std::pair<FileDescriptor, FileDescriptor> sockets);

  FileDescriptor socket_;
  FileDescriptor memory_file_ = make_memory_file();
  std::optional<MemoryBlock> memory_;
  ChildProcess process_;
};

}  // namespace voxscope::workers
