#include "capture/recorder/modules.hpp"

#include <algorithm>
#include <ranges>

namespace voxscope::capture {
namespace {

// Without lazy loading, a framework loads gigabytes of code at its start.
constexpr std::size_t most_kept_bytes = std::size_t{512} << 20;

}  // namespace

const std::vector<LiveModule::Variable>& LiveModule::variables() {
  if (variables_) return *variables_;
  variables_.emplace();
  for (const Cubin::Variable& variable : cubin.variables) {
    Memory memory{
        .kind = MemoryKind::variable, .size = variable.size, .name = std::string(variable.name)};
    CUdeviceptr address = 0;
    if (cuModuleGetGlobal(&address, nullptr, handle, memory.name.c_str()) != CUDA_SUCCESS) continue;
    memory.address = address;
    variables_->push_back({{.memory = std::move(memory)}, variable.is_constant});
  }
  return *variables_;
}

void Modules::add(std::uint32_t id, std::string_view code) {
  const std::scoped_lock lock(mutex_);
  loaded_.push_back(std::make_shared<LiveModule>(id, code));
  for (bytes_ += code.size(); bytes_ > most_kept_bytes; loaded_.erase(loaded_.begin()))
    bytes_ -= loaded_.front()->code.size();
}

void Modules::remove(std::uint32_t id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(loaded_, id, &LiveModule::id);
  if (found == loaded_.end()) return;
  bytes_ -= (*found)->code.size();
  loaded_.erase(found);
}

void Modules::name_last(CUmodule handle) {
  const std::scoped_lock lock(mutex_);
  auto newest_first = std::views::reverse(loaded_);
  const auto last =
      std::ranges::find(newest_first, std::this_thread::get_id(), &LiveModule::loader);
  if (last != newest_first.end() && (*last)->handle == nullptr) (*last)->handle = handle;
}

std::shared_ptr<LiveModule> Modules::holding(CUfunction function, std::string_view symbol) {
  CUmodule handle = nullptr;
  if (cuFuncGetModule(&handle, function) != CUDA_SUCCESS) return nullptr;
  const std::scoped_lock lock(mutex_);
  // A library's module has no handle yet. It was loaded for its first use, so it is the newest.
  for (CUmodule wanted : {handle, CUmodule{}}) {
    for (const std::shared_ptr<LiveModule>& module : std::views::reverse(loaded_)) {
      if (module->handle != wanted || module->cubin.function(symbol) == nullptr) continue;
      module->handle = handle;
      return module;
    }
  }
  return nullptr;
}

}  // namespace voxscope::capture
