#include "capture/recorder/sites.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>

#include "capture/recorder/python.hpp"

namespace voxscope::capture {
namespace {

constexpr int deepest_stack = 40;
constexpr std::size_t most_python_stacks = 20'000;

Site::Frame loaded_frame_at(void* return_address) {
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
  return frame;
}

Site::Frame frame_at(void* return_address) {
  Site::Frame frame = loaded_frame_at(return_address);
  std::error_code gone;
  frame.module = std::filesystem::canonical(frame.module, gone);
  return frame;
}

}  // namespace

std::string calling_library() {
  constexpr auto libraries =
      std::to_array<std::pair<const char*, const char*>>({{"/libcublas", "cuBLAS"},
                                                          {"/libcudnn", "cuDNN"},
                                                          {"/libcusolver", "cuSOLVER"},
                                                          {"/libcusparse", "cuSPARSE"},
                                                          {"/libcufft", "cuFFT"},
                                                          {"/libcurand", "cuRAND"},
                                                          {"/libnccl", "NCCL"},
                                                          {"/libnpp", "NPP"}});
  std::array<void*, deepest_stack> stack{};
  for (void* frame :
       std::span(stack.data(), static_cast<std::size_t>(backtrace(stack.data(), deepest_stack)))) {
    const std::string module = loaded_frame_at(frame).module;
    for (const auto& [file, name] : libraries)
      if (module.find(file) != std::string::npos) return name;
  }
  return "";
}

Id Sites::here_if_quick() {
  if (!is_python_running()) return here();
  python_frames_.clear();
  if (!add_python_frames(python_frames_) || python_frames_.empty()) return 0;
  if (by_python_frames_.size() > most_python_stacks) by_python_frames_.clear();
  Id& id = by_python_frames_[python_frames_];
  return id = id != 0 ? id : here();
}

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
