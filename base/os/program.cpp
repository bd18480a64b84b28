#include "base/os/program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start(std::vector<std::string> words, const std::map<std::string, std::string>& variables,
            const sigset_t& held) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables.contains(text.substr(0, text.find('=')))) environment.push_back(text);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(fmt::format("{}={}", name, value));

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const Owned<posix_spawnattr_t, posix_spawnattr_destroy> owner(&attributes);
  // prepare_process() ignores this one, and the program would inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setsigmask(&attributes, &held);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  errno = posix_spawnp(&child, words[0].c_str(), nullptr, &attributes, pointers_to(words).data(),
                       pointers_to(environment).data());
  if (errno != 0) refuse("{}: cannot run it: {}", words[0], system_error_text());
  return child;
}

}  // namespace

ProgramRunner::ProgramRunner() {
  sigemptyset(&held_);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    sigaddset(&held_, signal);
  pthread_sigmask(SIG_BLOCK, &held_, &held_before_);
}

ProgramRunner::~ProgramRunner() {
  const timespec at_once{};
  while (sigtimedwait(&held_, nullptr, &at_once) > 0) continue;
  pthread_sigmask(SIG_SETMASK, &held_before_, nullptr);
}

ProgramEnd ProgramRunner::run(std::span<const std::string> command,
                              const std::map<std::string, std::string>& variables) {
  const pid_t child = start({command.begin(), command.end()}, variables, held_before_);
  int state = 0;
  int to_pass_on = 0;
  while (waitpid(child, &state, WNOHANG) == 0) {
    // A signal to the whole group has reached the program too, so it first gets time to act on
    // that.
    const timespec patience{.tv_sec = 0, .tv_nsec = 300'000'000};
    siginfo_t received{};
    const int signal = sigtimedwait(&held_, &received, &patience);
    if (signal < 0 && to_pass_on != 0) kill(child, std::exchange(to_pass_on, 0));
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) to_pass_on = signal;
    was_told_to_end_ |= signal == SIGTERM || signal == SIGHUP;
  }
  if (WIFSIGNALED(state)) return {.status = 128 + WTERMSIG(state), .signal = WTERMSIG(state)};
  return {.status = WEXITSTATUS(state)};
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string name = absolute(parent / ".voxscope-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    refuse("{}: cannot write there: {}", parent.string(), system_error_text());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

Path own_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace voxscope
