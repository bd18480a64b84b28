#include "base/os/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables.contains(text.substr(0, text.find('=')))) environment.push_back(text);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(fmt::format("{}={}", name, value));
  return environment;
}

/// Whether it is a child that has not been reaped, so that its number is still its own.
bool look_at(int child, siginfo_t& state, int options) {
  int result = 0;
  do {
    result = waitid(P_PID, static_cast<id_t>(child), &state, WEXITED | options);
  } while (result != 0 && errno == EINTR);
  return result == 0;
}

}  // namespace

ChildProcess::ChildProcess(ProgramStart start) {
  const auto check = [&](int error) {
    errno = error;
    if (error != 0) refuse_file(start.command[0], "cannot run it: {}", system_error_text());
  };
  posix_spawn_file_actions_t actions;
  check(posix_spawn_file_actions_init(&actions));
  const Owned<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> own_actions(&actions);
  // From copies with higher numbers, so that placing one cannot replace another.
  std::vector<FileDescriptor> copies;
  for (const auto& [place, descriptor] : start.descriptors) {
    copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, start.descriptors.rbegin()->first + 1));
    check(copies.back() ? posix_spawn_file_actions_adddup2(&actions, copies.back().get(), place)
                        : errno);
  }

  posix_spawnattr_t attributes;
  check(posix_spawnattr_init(&attributes));
  const Owned<posix_spawnattr_t, posix_spawnattr_destroy> own_attributes(&attributes);
  // prepare_process() ignores this one, and the program would inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  if (start.blocked_signals) posix_spawnattr_setsigmask(&attributes, &*start.blocked_signals);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGDEF | (start.blocked_signals ? POSIX_SPAWN_SETSIGMASK : 0));

  std::vector<std::string> environment = environment_with(start.variables);
  pid_t child = 0;
  check(posix_spawnp(&child, (start.file.empty() ? start.command[0] : start.file).c_str(), &actions,
                     &attributes, pointers_to(start.command).data(),
                     pointers_to(environment).data()));
  id_ = OwnedId<int, end>(child);
  give_way_to_window(child);
}

bool ChildProcess::has_ended() const {
  siginfo_t state{};
  return !look_at(id(), state, WNOWAIT | WNOHANG) || state.si_pid != 0;
}

ProgramEnd ChildProcess::wait() const {
  siginfo_t state{};
  if (!look_at(id(), state, WNOWAIT)) return {.status = 1};
  if (state.si_code == CLD_EXITED) return {.status = state.si_status};
  return {.status = 128 + state.si_status, .signal = state.si_status};
}

void ChildProcess::end(int child) {
  siginfo_t state{};
  if (!look_at(child, state, WNOWAIT | WNOHANG)) return;
  kill(child, SIGKILL);
  look_at(child, state, 0);
}

SignalRelay::SignalRelay() {
  sigemptyset(&held_);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    sigaddset(&held_, signal);
  pthread_sigmask(SIG_BLOCK, &held_, &held_before_);
}

SignalRelay::~SignalRelay() {
  const timespec at_once{};
  while (sigtimedwait(&held_, nullptr, &at_once) > 0) continue;
  pthread_sigmask(SIG_SETMASK, &held_before_, nullptr);
}

ProgramEnd SignalRelay::run(ProgramStart start) {
  start.blocked_signals = held_before_;
  const ChildProcess child(std::move(start));
  for (int to_pass_on = 0; !child.has_ended();) {
    // A signal to the whole group has reached the program too, so it first gets time to act on it.
    const timespec patience{.tv_sec = 0, .tv_nsec = 300'000'000};
    siginfo_t received{};
    const int signal = sigtimedwait(&held_, &received, &patience);
    if (signal < 0 && to_pass_on != 0) kill(child.id(), std::exchange(to_pass_on, 0));
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) to_pass_on = signal;
    was_told_to_end_ |= signal == SIGTERM || signal == SIGHUP;
  }
  return child.wait();
}

}  // namespace voxscope
