#include "base/os/system.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/handles.hpp"

namespace voxscope {
namespace {

std::atomic<bool> has_window = false;

}  // namespace

void close_descriptor(int descriptor) { close(descriptor); }

std::string system_error_text() { return std::generic_category().message(errno); }

bool is_main_thread() {
  thread_local const bool is_main = syscall(SYS_gettid) == getpid();
  return is_main;
}

void favour_window() { has_window = true; }

void give_way_to_window(int process) {
  constexpr int niceness = 12;
  // On Linux, this is about one thread alone.
  if (has_window) setpriority(PRIO_PROCESS, static_cast<id_t>(process), niceness);
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void return_freed_memory() { malloc_trim(0); }

void stop_keeping_freed_blocks() {
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  // Each heap slowly fills with small freed blocks, and by default there are up to eight a core.
  mallopt(M_ARENA_MAX, 16);
}

std::int64_t page_size() { return sysconf(_SC_PAGESIZE); }

std::int64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * page_size(); }

}  // namespace voxscope
