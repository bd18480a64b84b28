// This process, and other copies of it.
#pragma once

#include <fmt/format.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/handles.hpp"

namespace voxscope {

/// Undoes what a parent may have left that would turn an error into a crash or a lost file. Call it
/// first in main().
void prepare_process();

/// To standard error. A failure is passed over, since there is nowhere left to report it.
void print_error(std::string_view text) noexcept;

bool errors_go_to_a_terminal();
void forbid_core_dumps();
/// In bytes, without mapped files and shared memory.
double private_memory();

/// The time that one thread has spent on a processor, which stands still while it is suspended or
/// waits for its turn. It is of the thread that makes it; any may read it.
class ThreadClock {
 public:
  ThreadClock();
  [[nodiscard]] double seconds() const;

 private:
  int clock_ = 0;
};

/// The two ends of a connection that only this process and its children can reach.
std::pair<FileDescriptor, FileDescriptor> connected_sockets();

/// These return false if the other end has gone.
bool send_all(int socket, std::string_view bytes);
bool receive_all(int socket, std::span<char> bytes);

/// These wait this long at most: for something to read or for the end,
bool is_readable_within(int socket, int milliseconds);
/// and for the other end to go.
bool is_closed_within(int socket, int milliseconds);

/// It is killed with the object.
class ChildProcess {
 public:
  /// The child finds `shared` under the numbers from this one on.
  static constexpr int first_shared = 3;

  /// A fresh start of this program, whose output is discarded. Throws InputError if it cannot
  /// start.
  ChildProcess(const std::string& argument, std::span<const int> shared);
  /// Another program, from PATH, with these as its three standard streams.
  ChildProcess(std::vector<std::string> command, const std::array<int, 3>& streams);

  /// Waits for it to end. Returns the signal that ended it, if that is known.
  std::optional<int> wait();
  /// Waits too.
  bool ends_well();

 private:
  static void end(int child);

  OwnedId<int, end> id_;
};

}  // namespace voxscope
