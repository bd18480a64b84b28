#include "capture/recorder/python.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/handles.hpp"

namespace voxscope::capture {
namespace {

template <class T>
T* from_python(const char* name) {
  return reinterpret_cast<T*>(dlsym(RTLD_DEFAULT, name));
}

/// Null for a thread that Python does not know.
void* python_thread() {
  static auto* const this_thread = from_python<void*()>("PyGILState_GetThisThreadState");
  return is_python_running() && this_thread != nullptr ? this_thread() : nullptr;
}

/// As lines such as `  File "a.py", line 3 in f`. Only this function of Python's can be called
/// without its lock, which a launch has usually given up.
std::string python_stack() {
  static auto* const dump = from_python<void(int, void*)>("_Py_DumpTraceback");
  if (dump == nullptr || python_thread() == nullptr) return "";
  const OwnedId<int, close> file(memfd_create("voxscope-stack", MFD_CLOEXEC));
  if (!file) return "";
  dump(file.get(), python_thread());
  std::string text(static_cast<std::size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_CUR), 0)), 0);
  return pread(file.get(), text.data(), text.size(), 0) == std::ssize(text) ? text : "";
}

/// Offsets in PyThreadState, _PyCFrame and _PyInterpreterFrame.
struct FrameLayout {
  unsigned long version;
  std::size_t c_frame;
  std::size_t frame;
  std::size_t previous;
  std::size_t instruction;
};
constexpr std::array<FrameLayout, 2> frame_layouts{{{0x30B, 56, 8, 48, 56}, {0x30C, 56, 0, 8, 56}}};

void* member(void* object, std::size_t offset) {
  return *reinterpret_cast<void**>(static_cast<char*>(object) + offset);
}

int run_script(void* script) {
  constexpr int file_input = 257;
  using Object = std::unique_ptr<void, void (*)(void*)>;
  auto* const release = from_python<void(void*)>("Py_DecRef");
  const Object names(from_python<void*()>("PyDict_New")(), release);
  const Object code(from_python<void*(void*, const char*, int)>("Py_CompileString")(
                        script, "<frozen voxscope>", file_input),
                    release);
  auto* const set = from_python<int(void*, const char*, void*)>("PyDict_SetItemString");
  if (names && code &&
      set(names.get(), "__builtins__", from_python<void*()>("PyEval_GetBuiltins")()) == 0)
    release(from_python<void*(void*, void*, void*)>("PyEval_EvalCode")(code.get(), names.get(),
                                                                       names.get()));
  from_python<void()>("PyErr_Clear")();
  return 0;
}

}  // namespace

bool is_python_running() {
  static auto* const is_running = from_python<int()>("Py_IsInitialized");
  return is_running != nullptr && is_running() != 0;
}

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

bool add_python_frames(std::vector<void*>& places) {
  static const auto* const version = from_python<unsigned long>("Py_Version");
  const auto* layout = std::ranges::find(frame_layouts, version != nullptr ? *version >> 16 : 0,
                                         &FrameLayout::version);
  if (layout == frame_layouts.end()) return false;
  void* thread = python_thread();
  for (void* frame = thread != nullptr ? member(member(thread, layout->c_frame), layout->frame)
                                       : nullptr;
       frame != nullptr; frame = member(frame, layout->previous))
    places.push_back(member(frame, layout->instruction));
  return true;
}

void run_in_python_soon(const char* script) {
  if (is_python_running())
    from_python<int(int (*)(void*), const void*)>("Py_AddPendingCall")(run_script, script);
}

}  // namespace voxscope::capture
