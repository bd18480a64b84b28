#include "capture/recorder/sites.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "base/handles.hpp"

namespace voxscope::capture {
namespace {

constexpr int deepest_stack = 40;

/// The calling thread's Python stack, as lines such as `  File "a.py", line 3 in f`. Only this
/// function of Python's can be called without its lock, which a launch has usually given up.
std::string python_stack() {
  static const auto this_thread =
      reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
  static const auto is_running =
      reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  static const auto dump =
      reinterpret_cast<void (*)(int, void*)>(dlsym(RTLD_DEFAULT, "_Py_DumpTraceback"));
  if (this_thread == nullptr || is_running == nullptr || dump == nullptr || is_running() == 0 ||
      this_thread() == nullptr)
    return "";
  const OwnedId<int, close> file(memfd_create("voxscope-stack", MFD_CLOEXEC));
  if (!file) return "";
  dump(file.get(), this_thread());
  std::string text(static_cast<std::size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_CUR), 0)), 0);
  return pread(file.get(), text.data(), text.size(), 0) == std::ssize(text) ? text : "";
}

/// The innermost line that is the user's own, and not a library's.
std::optional<std::pair<std::string, std::int64_t>> python_line() {
  std::istringstream stack(python_stack());
  for (std::string line; std::getline(stack, line);) {
    const std::string_view before = "  File \"";
    const std::string_view between = "\", line ";
    const std::size_t end = line.rfind(between);
    if (!line.starts_with(before) || end == std::string::npos || end < before.size()) continue;
    const std::string file = line.substr(before.size(), end - before.size());
    if (std::ranges::any_of(std::array{"-packages/", "/lib/python3", "<frozen "},
                            [&](const char* part) { return file.find(part) != std::string::npos; }))
      continue;
    return std::pair(file, std::strtoll(line.c_str() + end + between.size(), nullptr, 10));
  }
  return std::nullopt;
}

Site::Frame frame_at(void* return_address) {
  // One byte back is still the call's own line.
  Site::Frame frame{.address = reinterpret_cast<std::uint64_t>(return_address) - 1};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* data) {
        Site::Frame& it = *static_cast<Site::Frame*>(data);
        const std::uint64_t within = it.address - module->dlpi_addr;
        for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || within - segment.p_vaddr >= segment.p_memsz) continue;
          it = {.module = *module->dlpi_name != 0 ? module->dlpi_name : "/proc/self/exe",
                .address = within};
          return 1;
        }
        return 0;
      },
      &frame);
  std::error_code gone;
  frame.module = std::filesystem::canonical(frame.module, gone);
  return frame;
}

}  // namespace

Id Sites::here() {
  const auto line = python_line();
  std::vector<void*> stack(line ? 0 : deepest_stack);
  if (!line) stack.resize(static_cast<std::size_t>(backtrace(stack.data(), deepest_stack)));
  Id& id = line ? by_line_[*line] : by_stack_[stack];
  if (id != 0) return id;
  Site site{.id = id = journal_->new_id()};
  if (line) std::tie(site.file, site.line) = *line;
  std::ranges::transform(stack, std::back_inserter(site.frames), frame_at);
  journal_->write(site);
  return id;
}

}  // namespace voxscope::capture
