#include "capture/recorder/known_kernels.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstring>

#include "base/handles.hpp"
#include "capture/reading/fetch_log.hpp"
#include "capture/reading/nonfinite.hpp"
#include "capture/recorder/sites.hpp"

// Drivers before 550 lack these.
#pragma weak cuFuncGetParamInfo
#pragma weak cuFuncGetName

namespace voxscope::capture {
namespace {

void free_text(char* text) { std::free(text); }

/// Null if the handle is neither a function nor a kernel.
CUfunction function_of(CUfunction handle) {
  int threads = 0;
  if (handle == nullptr ||
      cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle) == CUDA_SUCCESS)
    return handle;
  CUfunction function = nullptr;
  return cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS
             ? function
             : nullptr;
}

std::int64_t attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  return cuFuncGetAttribute(&value, which, function) == CUDA_SUCCESS ? value : 0;
}

std::vector<LiveKernel::Pointer> pointers_of(const Kernel& kernel) {
  std::vector<LiveKernel::Pointer> pointers;
  for (const ParameterType& type : parameter_types(kernel.name)) {
    pointers.insert(pointers.end(), type.parameter_count(),
                    {numbers_of(type.pointed_type()), type.is_pointer && type.is_const,
                     type.text == "unsigned long long" || (!type.is_pointer && !type.value)});
  }
  if (pointers.size() != kernel.parameters.size()) pointers.clear();
  return pointers;
}

}  // namespace

LiveKernel Kernels::named(const char* symbol) {
  LiveKernel live{.kernel = {.id = journal_->new_id(), .name = symbol != nullptr ? symbol : "?"}};
  std::string& name = live.kernel.name;
  live.kernel.symbol = name;
  // Without the prefix, a kernel called f would be demangled to the type float.
  if (name.starts_with("_Z")) {
    const Owned<char, free_text> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr));
    if (plain) name = plain.get();
  }
  live.is_wanted = filters_.empty() || std::ranges::any_of(filters_, [&](const std::string& part) {
                     return name.find(part) != std::string::npos;
                   });
  live.launches = &launches_[name];
  return live;
}

bool are_arguments_known() { return cuFuncGetParamInfo != nullptr; }

std::pair<std::shared_ptr<LiveKernel>, bool> Kernels::find(CUfunction handle, const char* symbol) {
  std::shared_ptr<LiveKernel>& known = by_handle_[{handle, present_context()}];
  if (known) return {known, false};
  CUfunction function = function_of(handle);
  if (symbol == nullptr && function != nullptr && cuFuncGetName != nullptr)
    cuFuncGetName(&symbol, function);
  LiveKernel& live = *(known = std::make_shared<LiveKernel>(named(symbol)));
  live.context = present_context();
  live.function = function;
  Kernel& kernel = live.kernel;
  if (function != nullptr) {
    kernel.most_threads = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    kernel.most_shared_bytes = attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    if (cuFuncGetParamInfo == nullptr) journal_->note(Gap::Kind::no_arguments);
    std::size_t offset = 0;
    std::size_t size = 0;
    while (cuFuncGetParamInfo != nullptr &&
           cuFuncGetParamInfo(function, kernel.parameters.size(), &offset, &size) == CUDA_SUCCESS)
      kernel.parameters.push_back(
          {static_cast<std::int64_t>(offset), static_cast<std::int64_t>(size)});
  }
  kernel.library = calling_library();
  live.pointers = pointers_of(kernel);
  journal_->write(kernel);
  return {known, true};
}

Kernel Kernels::from_name(const char* symbol) {
  Kernel kernel = named(symbol).kernel;
  std::int64_t offset = 0;
  for (const ParameterType& type : parameter_types(kernel.name)) {
    const bool is_pitched = type.text == "cudaPitchedPtr";
    if (!type.is_pointer && !type.value && !is_pitched) break;
    const std::int64_t size = is_pitched ? 32 : (type.is_pointer ? 8 : type.value->size());
    kernel.parameters.push_back({offset, size});
    offset += divide_up(size, 8) * 8;
  }
  journal_->write(kernel);
  return kernel;
}

std::string pack_arguments(const Kernel& kernel, void** each, void** extra) {
  if (kernel.parameters.empty()) return "";
  const Kernel::Parameter& last = kernel.parameters.back();
  std::string bytes(static_cast<std::size_t>(last.offset + last.size), 0);
  if (each != nullptr) {
    for (const Kernel::Parameter& parameter : kernel.parameters) {
      if (const void* value = *each++)
        std::memcpy(bytes.data() + parameter.offset, value,
                    static_cast<std::size_t>(parameter.size));
    }
    return bytes;
  }
  const void* buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = extra[1];
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *static_cast<std::size_t*>(extra[1]);
  }
  if (buffer != nullptr) std::memcpy(bytes.data(), buffer, std::min(size, bytes.size()));
  return bytes;
}

CUdeviceptr trace_variable_of(CUfunction handle) {
  CUmodule module = nullptr;
  CUdeviceptr variable = 0;
  const bool is_traced =
      cuFuncGetModule(&module, function_of(handle)) == CUDA_SUCCESS &&
      cuModuleGetGlobal(&variable, nullptr, module, fetch_log_name) == CUDA_SUCCESS;
  return is_traced ? variable : 0;
}

}  // namespace voxscope::capture
