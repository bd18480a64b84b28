#include "capture/recorder/pools/frameworks.hpp"

#include <link.h>

#include <atomic>
#include <sstream>

#include "base/embedded_file.hpp"
#include "capture/recorder/python.hpp"
#include "capture/recorder/recorder.hpp"

namespace voxscope {
std::span<const EmbeddedFile> embedded_in_recorder();
}

namespace voxscope::capture {
namespace {

/// A type, a rank, and so many lengths and strides. "?" is a type that is not known.
ArrayLayout layout_from(std::istream& words) {
  ArrayLayout layout;
  std::size_t rank = 0;
  words >> layout.type >> rank;
  if (layout.type == "?") layout.type.clear();
  for (std::vector<std::int64_t>* numbers : {&layout.lengths, &layout.strides}) {
    numbers->resize(rank);
    for (std::int64_t& number : *numbers) words >> number;
  }
  return layout;
}

/// The lines of python_hooks.py.
void take_line(const char* line) {
  with_recorder([&](Recorder& recorder) {
    std::istringstream words(line);
    std::string topic;
    words >> topic;
    if (topic == "array") {
      PoolArray array;
      words >> array.address >> array.size;
      array.layout = layout_from(words);
      const bool is_described = !array.layout.type.empty();
      recorder.add_pool_array(std::move(array), is_described);
    } else if (topic == "kernel") {
      std::string name;
      std::size_t count = 0;
      words >> name >> count;
      std::vector<ArrayLayout> arrays(count);
      for (ArrayLayout& array : arrays) array = layout_from(words);
      recorder.pools.declare_kernel(std::move(name), std::move(arrays));
    } else if (topic == "jax") {
      recorder.pools.take_for_pools_from(256 << 20);
    } else {
      recorder.compilations += topic == "compiling" ? 1 : -1;
    }
  });
}

unsigned long long libraries_loaded() {
  unsigned long long count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
        *static_cast<unsigned long long*>(result) = library->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

}  // namespace

void meet_frameworks() {
  static std::atomic<unsigned long long> known = 0;
  if (const unsigned long long count = libraries_loaded(); known.exchange(count) == count) return;
  hook_torch();
  // It is never freed, since Python may come to it at any time.
  static const auto* const script = new std::string(
      std::string(content_of(embedded_in_recorder(), "python_hooks.py")) + "\ninstall(" +
      std::to_string(reinterpret_cast<std::uintptr_t>(&take_line)) + ")\n");
  run_in_python_soon(script->c_str());
}

}  // namespace voxscope::capture
