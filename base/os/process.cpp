#include "base/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <vector>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

void check_start(int error) {
  if (error == 0) return;
  errno = error;
  refuse("cannot start another process: {}", system_error_text());
}

/// Whether it is a child that has not been reaped, so that its number is still its own.
bool look_at(int child, siginfo_t& state, int options) {
  int result = 0;
  do {
    result = waitid(P_PID, static_cast<id_t>(child), &state, WEXITED | options);
  } while (result != 0 && errno == EINTR);
  return result == 0;
}

struct SpawnActions {
  SpawnActions() { check_start(posix_spawn_file_actions_init(&list)); }
  SpawnActions(const SpawnActions&) = delete;
  SpawnActions& operator=(const SpawnActions&) = delete;
  ~SpawnActions() { posix_spawn_file_actions_destroy(&list); }

  void give(int descriptor, int place) {
    check_start(posix_spawn_file_actions_adddup2(&list, descriptor, place));
  }

  posix_spawn_file_actions_t list{};
};

}  // namespace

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

ThreadClock::ThreadClock() { pthread_getcpuclockid(pthread_self(), &clock_); }

double ThreadClock::seconds() const {
  timespec now{};
  clock_gettime(clock_, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

std::pair<FileDescriptor, FileDescriptor> connected_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) check_start(errno);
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

ChildProcess::ChildProcess(const std::string& argument, std::span<const int> shared) {
  SpawnActions actions;
  // From copies with high numbers, so that placing one cannot replace another.
  std::vector<FileDescriptor> copies;
  int place = first_shared;
  for (const int descriptor : shared) {
    copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, first_shared + std::ssize(shared)));
    if (!copies.back()) check_start(errno);
    actions.give(copies.back().get(), place++);
  }
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    check_start(posix_spawn_file_actions_addopen(&actions.list, stream, "/dev/null", O_RDWR, 0));

  std::string name = "voxscope";
  std::string word = argument;
  const std::array<char*, 3> words{name.data(), word.data(), nullptr};
  pid_t child = 0;
  // This path stays the running program even after it has been rebuilt or removed.
  check_start(posix_spawn(&child, "/proc/self/exe", &actions.list, nullptr, words.data(), environ));
  id_ = OwnedId<int, end>(child);
  give_way_to_window(child);
}

ChildProcess::ChildProcess(std::vector<std::string> command, const std::array<int, 3>& streams) {
  SpawnActions actions;
  for (int place = 0; const int stream : streams) actions.give(stream, place++);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  errno = posix_spawnp(&child, words[0], &actions.list, nullptr, words.data(), environ);
  if (errno != 0) refuse("cannot run {}: {}", command[0], system_error_text());
  id_ = OwnedId<int, end>(child);
  give_way_to_window(child);
}

bool ChildProcess::ends_well() {
  siginfo_t state{};
  return look_at(id_.get(), state, WNOWAIT) && state.si_code == CLD_EXITED && state.si_status == 0;
}

std::optional<int> ChildProcess::wait() {
  siginfo_t state{};
  if (!look_at(id_.get(), state, WNOWAIT) || state.si_code == CLD_EXITED) return std::nullopt;
  return state.si_status;
}

void ChildProcess::end(int child) {
  siginfo_t state{};
  if (!look_at(child, state, WNOWAIT | WNOHANG)) return;
  kill(child, SIGKILL);
  look_at(child, state, 0);
}

}  // namespace voxscope
