#include "base/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {

void prepare_process() {
  // Otherwise the next file to be opened would stand in for a closed stream. Opened the wrong way
  // round, the stream still fails when it is used.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // A write past `ulimit -f` then fails like any other.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

void print_error(std::string_view text) noexcept {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void print_diagnostic(const Diagnostic& diagnostic) {
  const bool is_bare_note = diagnostic.source.empty() && diagnostic.level != Level::error;
  print_error(
      fmt::format("voxscope: {}{}\n", is_bare_note ? "note: " : "", diagnostic.full_text()));
}

bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

void forbid_core_dumps() {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

double private_memory() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t shared = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> shared;
  return static_cast<double>((resident - shared) * page_size());
}

std::vector<int> open_files() {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    numbers.push_back(std::stoi(entry.path().filename()));
  return numbers;
}

ThreadClock::ThreadClock() { pthread_getcpuclockid(pthread_self(), &clock_); }

double ThreadClock::seconds() const {
  timespec now{};
  clock_gettime(clock_, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

std::pair<FileDescriptor, FileDescriptor> connected_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    refuse("cannot connect to another process: {}", system_error_text());
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

bool receive_all(int socket, std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t got = recv(socket, bytes.data(), bytes.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
  return true;
}

bool is_readable_within(int socket, int milliseconds) {
  pollfd watched{.fd = socket, .events = POLLIN, .revents = 0};
  return poll(&watched, 1, milliseconds) > 0;
}

bool is_closed_within(int socket, int milliseconds) {
  pollfd watched{.fd = socket, .events = POLLRDHUP, .revents = 0};
  return poll(&watched, 1, milliseconds) > 0;
}

}  // namespace voxscope
