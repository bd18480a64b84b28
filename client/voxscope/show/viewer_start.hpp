// Starting a viewer that outlives its program.
#pragma once

#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "voxscope/show/array.hpp"

namespace voxscope::live {

/// The program's ends of the connection.
struct Connection {
  FileNumber socket;
  FileNumber bell;
  FileNumber errors;  ///< A memory file with the viewer's standard error.
  bool is_in_notebook = false;
};

/// Empty if it is not set.
inline std::string environment_setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline bool has_display() {
  return !environment_setting("DISPLAY").empty() || !environment_setting("WAYLAND_DISPLAY").empty();
}

/// Ours, but the viewer is not to be captured or profiled, and is to use the array's GPU.
inline std::vector<std::string> viewer_environment(const GpuPlace& gpu) {
  const std::string devices = "CUDA_VISIBLE_DEVICES=";
  std::vector<std::string> variables;
  if (gpu.device != 0) variables.push_back(devices + gpu.uuid);
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string variable = *next;
    const bool is_replaced = gpu.device != 0 && variable.rfind(devices, 0) == 0;
    if (!is_replaced && variable.rfind("CUDA_INJECTION64_PATH=", 0) != 0)
      variables.push_back(variable);
  }
  return variables;
}

inline std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// VOXSCOPE_VIEWER in the environment takes the place of `viewer`. It does not wait for the window.
inline Connection launch_viewer(std::string viewer, const GpuPlace& gpu,
                                bool is_in_notebook = false) {
  if (const std::string other = environment_setting("VOXSCOPE_VIEWER"); !other.empty())
    viewer = other;

  constexpr const char* attempt = "cannot start the viewer";
  const auto check = [](int error) {
    if (error != 0) fail(attempt, error);
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(attempt);
  const FileNumber viewers_end(ends[1]);
  Connection connection{FileNumber(ends[0]), owned(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), attempt),
                        owned(memfd_create("voxscope-errors", MFD_CLOEXEC), attempt),
                        is_in_notebook};
  // Each message that waits in the socket keeps an array's memory.
  const int room = 2 * longest_text;
  if (setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room) != 0) fail(attempt);

  posix_spawn_file_actions_t actions;
  check(posix_spawn_file_actions_init(&actions));
  const std::shared_ptr<void> actions_owner(&actions, posix_spawn_file_actions_destroy);
  std::vector<FileNumber> copies;
  for (const auto& [from, to] : {std::pair(connection.errors.get(), STDERR_FILENO),
                                 std::pair(viewers_end.get(), socket_number),
                                 std::pair(connection.bell.get(), bell_number)}) {
    // From copies with high numbers, so that placing one cannot replace another.
    copies.push_back(owned(fcntl(from, F_DUPFD_CLOEXEC, bell_number + 1), attempt));
    check(posix_spawn_file_actions_adddup2(&actions, copies.back().get(), to));
  }
  // Whoever reads the program's output must not have to wait for the window to close.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    check(posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0));

  posix_spawnattr_t attributes;
  check(posix_spawnattr_init(&attributes));
  const std::shared_ptr<void> attributes_owner(&attributes, posix_spawnattr_destroy);
  sigset_t none;
  sigemptyset(&none);
  check(posix_spawnattr_setsigmask(&attributes, &none));
  check(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK));

  // Through a shell that ends at once, so that the program has no child to wait for.
  std::vector<std::string> words{
      "sh", "-c", R"(command -v "$0" >/dev/null || exit 1; "$0" --live "$@" &)", viewer};
  if (is_in_notebook) words.emplace_back("--notebook");
  std::vector<std::string> variables = viewer_environment(gpu);
  pid_t shell = 0;
  check(posix_spawn(&shell, "/bin/sh", &actions, &attributes, pointers_to(words).data(),
                    pointers_to(variables).data()));
  int status = 0;
  while (waitpid(shell, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    throw std::runtime_error("cannot find the viewer, " + viewer +
                             ". Put voxscope on PATH, or its path in VOXSCOPE_VIEWER");
  return connection;
}

}  // namespace voxscope::live
