#pragma once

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
  /// It decodes into this memory file, which may grow later.
  explicit Worker(int memory_file);

  void ask(Kind kind, std::string_view content);
  /// Waits for its next message. Throws what its reader threw, or Lost.
  Message answer();

  /// Waits until one of them has something to say. Throws Cancelled.
  static std::size_t first_to_answer(std::span<const Worker* const> busy, const Progress& progress);

 private:
  Worker(int memory_file, std::pair<FileDescriptor, FileDescriptor> sockets);

  FileDescriptor socket_;
  ChildProcess process_;
};

}  // namespace voxscope::workers
