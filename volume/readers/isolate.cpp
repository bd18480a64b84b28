#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>

#include "volume/readers/reader.hpp"
#include "volume/system.hpp"

namespace voxscope {
namespace {

// A library may take this much for a header, and this long without a sign of life. Both grow with
// the size of the voxels once the reader has vouched for it.
constexpr std::int64_t header_heap = 256 << 20;
constexpr double patience_seconds = 8;
constexpr double slowest_bytes_per_second = 2e6;

enum class Outcome : std::uint8_t { volume, error, choice };

/// What the child sends back; the same visit() writes and reads it.
struct Answer {
  Outcome outcome = Outcome::error;
  std::string message;
  Volume volume;
  Path mapped_file;
  std::int64_t storage_size = 0;

  template <class Wire>
  void visit(Wire& wire) {
    wire(outcome, message, mapped_file, storage_size, volume.name, volume.layout, volume.scale,
         volume.geometry, volume.unit, volume.files, volume.notices, volume.choices);
  }
};

/// Both ends are the same program, so plain values go as their bytes.
template <bool Writing>
struct Wire {
  std::string bytes;
  std::size_t position = 0;

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  void transfer_bytes(void* data, std::size_t size) {
    if constexpr (Writing) {
      bytes.append(static_cast<const char*>(data), size);
    } else {
      position += bytes.copy(static_cast<char*>(data), size, position);
    }
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, Choice>) {
      (*this)(value.key, value.description);
    } else if constexpr (std::is_same_v<T, Path>) {
      std::string text = value;
      transfer(text);
      value = text;
    } else {
      std::size_t size = value.size();
      transfer(size);
      value.resize(size);
      for (auto& item : value) transfer(item);
    }
  }
};

struct Shared {
  Progress progress;
  std::atomic<std::int64_t> allocated = 0;
};

void limit_heap_growth(std::int64_t bytes) {
  std::array<std::int64_t, 6> pages{};  // The last is data and stack.
  std::ifstream statm("/proc/self/statm");
  for (std::int64_t& count : pages) statm >> count;
  rlimit limit{};
  if (!statm || getrlimit(RLIMIT_DATA, &limit) != 0) return;
  limit.rlim_cur = std::min(limit.rlim_max, static_cast<rlim_t>(pages[5] * page_size() + bytes));
  setrlimit(RLIMIT_DATA, &limit);
}

Answer answer(Reader reader, const ReadRequest& request) {
  try {
    const Volume volume = reader(request);
    return {.outcome = Outcome::volume,
            .volume = volume,
            .mapped_file = volume.storage->path(),
            .storage_size = volume.storage->size()};
  } catch (const ChoiceNeeded& error) {
    return {.outcome = Outcome::choice, .message = error.what(), .volume{.choices = error.choices}};
  } catch (const InputError& error) {
    return {.message = error.what()};
  } catch (const std::bad_alloc&) {
    return {.message = "corrupt: its header asks for more memory than it can need"};
  } catch (const std::exception& error) {
    return {.message = fmt::format("corrupt: {}", error.what())};
  }
}

[[noreturn]] void run_child(Reader reader, ReadRequest request, Shared& shared, int memory,
                            int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dump{};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  const FileDescriptor quiet(open("/dev/null", O_WRONLY | O_CLOEXEC));
  dup2(quiet.get(), STDOUT_FILENO);
  dup2(quiet.get(), STDERR_FILENO);
  limit_heap_growth(header_heap);

  request.progress = &shared.progress;
  request.allocate = [&](std::int64_t size) {
    std::shared_ptr<Storage> storage = Storage::allocate_in(memory, size);
    shared.allocated = size;
    limit_heap_growth(header_heap + 4 * size);
    return storage;
  };
  Wire<true> wire;
  answer(reader, request).visit(wire);
  _exit(write(pipe, wire.bytes.data(), wire.bytes.size()) == std::ssize(wire.bytes) ? 0 : 1);
}

void kill_and_reap(pid_t child) {
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

/// Everything that the child writes, once it has ended well.
std::string listen(pid_t child, int pipe, const Shared& shared, Progress& progress) {
  using Clock = std::chrono::steady_clock;
  std::string bytes;
  std::array<char, 65536> buffer{};
  auto last_sign = Clock::now();
  unsigned reports = 0;
  siginfo_t end{};
  while (true) {
    progress.report(shared.progress.fraction(), 1);
    const bool ended = end.si_pid != 0;
    pollfd waiting{.fd = pipe, .events = POLLIN, .revents = 0};
    const bool ready = poll(&waiting, 1, ended ? 0 : 20) > 0;
    const ssize_t got = ready ? read(pipe, buffer.data(), buffer.size()) : 0;
    if (got > 0) {
      bytes.append(buffer.data(), static_cast<std::size_t>(got));
      continue;
    }
    if (ended) break;
    // Another reader's child may hold the pipe too, so its end is not always seen.
    if (waitid(P_PID, static_cast<id_t>(child), &end, WEXITED | WNOWAIT | (ready ? 0 : WNOHANG)) !=
        0) {
      refuse("lost its reader: {}", system_error_text());
    }
    if (shared.progress.reports() != reports) last_sign = Clock::now();
    reports = shared.progress.reports();
    const double silence = std::chrono::duration<double>(Clock::now() - last_sign).count();
    if (silence >
        patience_seconds + static_cast<double>(shared.allocated) / slowest_bytes_per_second) {
      refuse("probably corrupt: reading it made no progress for {:.0f} seconds", silence);
    }
  }
  if (end.si_code != CLD_EXITED || end.si_status != 0) {
    refuse("corrupt: the library for its format gave up on it");
  }
  return bytes;
}

void unmap_shared(Shared* shared) { munmap(shared, sizeof(Shared)); }

}  // namespace

Volume read_isolated(Reader reader, const ReadRequest& request) {
  const auto check = [](bool succeeded) {
    if (!succeeded) refuse("cannot start its reader: {}", system_error_text());
  };
  void* page =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check(page != MAP_FAILED);
  const Owned<Shared, unmap_shared> shared(new (page) Shared);
  const FileDescriptor memory(memfd_create("voxscope", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  check(memory && pipe2(ends.data(), O_CLOEXEC) == 0);
  const FileDescriptor from_child(ends[0]);
  FileDescriptor to_parent(ends[1]);

  const pid_t pid = fork();
  if (pid == 0) run_child(reader, request, *shared, memory.get(), to_parent.get());
  check(pid > 0);
  const OwnedId<pid_t, kill_and_reap> child(pid);
  to_parent = FileDescriptor();

  Wire<false> wire{.bytes = listen(pid, from_child.get(), *shared, *request.progress)};
  Answer reply;
  reply.visit(wire);
  if (reply.outcome == Outcome::choice) throw ChoiceNeeded(reply.message, reply.volume.choices);
  if (reply.outcome == Outcome::error) throw InputError(reply.message);
  reply.volume.storage = reply.mapped_file.empty()
                             ? Storage::allocate_in(memory.get(), reply.storage_size)
                             : Storage::map_file(reply.mapped_file);
  if (reply.volume.storage->size() < reply.storage_size)
    refuse("it was truncated while being read");
  return std::move(reply.volume);
}

}  // namespace voxscope
