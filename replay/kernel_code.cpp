#include "replay/kernel_code.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "capture/file/hashes.hpp"
#include "capture/reading/instruction.hpp"
#include "capture/recording/nvidia_libraries.hpp"

#ifdef VOXSCOPE_HAS_REPLAY
#include <cupti_pcsampling.h>
#endif

namespace voxscope::replay {

using capture::Instruction;

KernelCode::KernelCode(std::shared_ptr<const std::string> module, std::string_view symbol)
    : bytes(std::move(module)), hash(capture::hash_of_piece(*bytes)), cubin(*bytes) {
  const capture::Cubin::Function* kernel = cubin.function(symbol);
  if (kernel == nullptr) refuse("its code has no kernel {}", excerpt(symbol));
  functions = {*kernel};
  std::ranges::copy_if(cubin.functions, std::back_inserter(functions),
                       [](const auto& it) { return !it.is_kernel; });
  for (const capture::Cubin::Function& function : functions) {
    syncs_warps |= function.syncs_warps;
    for (std::size_t at = 0; at < function.instructions.size(); at += sizeof(Instruction)) {
      const Instruction instruction(function.instructions, at);
      has_fences |= instruction.is_fence();
      syncs_clusters |= instruction.is_cluster_barrier();
      uses_textures |= instruction.may_use_texture();
      has_atomics |= instruction.is_atomic();
      has_strong_accesses |= instruction.is_strong(cubin.architecture);
    }
  }
}

std::optional<std::pair<std::size_t, std::uint32_t>> KernelCode::find(const Trace& trace,
                                                                      const Access& access) const {
  for (std::size_t i = 0; i < std::min(trace.function_starts.size(), functions.size()); ++i) {
    const std::uint32_t offset = access.instruction - trace.function_starts[i];
    if (trace.function_starts[i] != no_function && offset < functions[i].instructions.size())
      return std::pair(i, offset);
  }
  return std::nullopt;
}

void KernelCode::mark_strong(Trace& trace) const {
  if (!has_strong_accesses) return;
  for (Access& access : trace.accesses) {
    const auto found = find(trace, access);
    if (!found || Instruction(functions[found->first].instructions, found->second)
                      .is_strong(cubin.architecture))
      access.flags |= Access::strong;
  }
}

std::string KernelCode::place_of(const Trace& trace, const Access& access) const {
  const auto found = find(trace, access);
  if (!found) return "";
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = known_places_.try_emplace(*found);
  // An atomic's own line is in one of CUDA's headers, so an instruction before it stands in.
  constexpr std::uint32_t farthest = 24 * sizeof(Instruction);
  for (std::uint32_t back = 0; is_new && back <= std::min(found->second, farthest);
       back += sizeof(Instruction)) {
    const std::string line = look_up_line(found->first, found->second - back);
    if (holds_any(line, {"_atomic_functions", "_intrinsics"})) continue;
    known->second = line.empty() || back == 0 ? line : "near " + line;
    break;
  }
  return known->second;
}

std::string KernelCode::look_up_line([[maybe_unused]] std::size_t function,
                                     [[maybe_unused]] std::uint32_t offset) const {
#ifdef VOXSCOPE_HAS_REPLAY
  static const auto look_up = []() -> decltype(&cuptiGetSassToSourceCorrelation) {
    for (const std::string& place : places_of(capture::NvidiaLibrary::cupti)) {
      if (void* library = dlopen(place.c_str(), RTLD_LAZY))
        return reinterpret_cast<decltype(&cuptiGetSassToSourceCorrelation)>(
            dlsym(library, "cuptiGetSassToSourceCorrelation"));
    }
    return nullptr;
  }();
  if (look_up == nullptr) return "";
  const std::string name(functions[function].name);
  CUpti_GetSassToSourceCorrelationParams query{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                               .cubin = bytes->data(),
                                               .functionName = name.c_str(),
                                               .cubinSize = bytes->size(),
                                               .pcOffset = offset};
  const CUptiResult result = look_up(&query);
  const std::unique_ptr<char, void (*)(void*)> file(query.fileName, std::free);
  const std::unique_ptr<char, void (*)(void*)> folder(query.dirName, std::free);
  if (result == CUPTI_SUCCESS && file && query.lineNumber > 0)
    return fmt::format("{}:{}", Path(file.get()).filename().string(), query.lineNumber);
#endif
  return "";
}

}  // namespace voxscope::replay
