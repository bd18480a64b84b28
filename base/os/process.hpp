// This process, and its connections to others.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/handles.hpp"

namespace voxscope {

/// Undoes what a parent may have left that would turn an error into a crash or a lost file. Call it
/// first in main().
void prepare_process();

/// To standard error. A failure is passed over, since there is nowhere left to report it.
void print_error(std::string_view text) noexcept;
void print_diagnostic(const Diagnostic& diagnostic);

bool errors_go_to_a_terminal();
void forbid_core_dumps();
/// In bytes, without mapped files and shared memory.
double private_memory();
/// Their descriptors, with the one that was open to list them.
std::vector<int> open_files();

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

}  // namespace voxscope
