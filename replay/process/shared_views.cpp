#include "replay/process/shared_views.hpp"

#include <fcntl.h>

#include "base/os/system.hpp"

namespace voxscope::replay {

MemoryBlock& SharedViews::operator[](const SharedName& name) {
  View& view = views_[name.id];
  if (!view.memory) {
    const FileDescriptor file(open(name.path.c_str(), O_RDWR | O_CLOEXEC));
    if (!file) refuse("the replay cannot open {}: {}", name.path, system_error_text());
    view.memory = std::make_unique<MemoryBlock>(stamp_of(file).size, file.get());
  }
  // Pinning makes copies several times as quick, but takes longer than one. They work without it.
  constexpr std::int64_t least_pinned = 1 << 20;
  if (++view.uses == 2 && view.memory->size() >= least_pinned &&
      cuMemHostRegister(view.memory->data(), as_size(view.memory->size()), 0) == CUDA_SUCCESS)
    view.pinned.reset(view.memory->data());
  return *view.memory;
}

void SharedViews::keep_only(const std::vector<std::uint64_t>& ids) {
  std::erase_if(views_,
                [&](const auto& entry) { return std::ranges::count(ids, entry.first) == 0; });
}

}  // namespace voxscope::replay
