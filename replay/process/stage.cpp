#include "replay/process/stage.hpp"

#include <cstring>

#include "base/text.hpp"
#include "capture/reading/fetch_log.hpp"

// Drivers before 550 lack it.
#pragma weak cuFuncGetParamInfo

namespace voxscope::replay {
namespace {

constexpr std::size_t most_loaded_kernels = 64;

void require_same_parameters(CUfunction function, const capture::Kernel& kernel) {
  if (cuFuncGetParamInfo == nullptr) refuse("a replay needs NVIDIA's driver 550 or later");
  std::size_t count = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
  for (; cuFuncGetParamInfo(function, count, &offset, &size) == CUDA_SUCCESS; ++count) {
    if (count < kernel.parameters.size() && as_size(kernel.parameters[count].size) != size)
      refuse("the {} parameter of that kernel has {} bytes, and the launch's has {}",
             ordinal(count + 1), size, kernel.parameters[count].size);
  }
  if (count != kernel.parameters.size())
    refuse("that kernel has {} parameters, and the launch has {}", count, kernel.parameters.size());
}

CUresult start_kernel(CUfunction function, const KernelCall& call, std::vector<void*> arguments) {
  const auto narrow = [](std::int64_t count) { return static_cast<unsigned>(count); };
  std::vector<CUlaunchAttribute> attributes;
  if (call.is_cooperative)
    attributes.emplace_back(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).value.cooperative = 1;
  if (call.cluster[0] > 0) {
    attributes.emplace_back(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).value.clusterDim = {
        narrow(call.cluster[0]), narrow(call.cluster[1]), narrow(call.cluster[2])};
    if (const CUresult result =
            cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1))
      return result;
  }
  if (call.shared_bytes > 0) {
    if (const CUresult result =
            cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               static_cast<int>(call.shared_bytes)))
      return result;
  }
  const CUlaunchConfig config{narrow(call.grid[0]),      narrow(call.grid[1]),
                              narrow(call.grid[2]),      narrow(call.block[0]),
                              narrow(call.block[1]),     narrow(call.block[2]),
                              narrow(call.shared_bytes), nullptr,
                              attributes.data(),         static_cast<unsigned>(attributes.size())};
  return cuLaunchKernelEx(&config, function, arguments.data(), nullptr);
}

void point_at_fetch_log(const LoadedKernel& kernel, CUdeviceptr log) {
  CUdeviceptr pointer = 0;
  check(cuModuleGetGlobal(&pointer, nullptr, kernel.module.get(), capture::fetch_log_name));
  check(cuMemcpyHtoD(pointer, &log, sizeof log));
}

}  // namespace

Stage::Stage(StageRequest request, Workshop& workshop)
    : request_(std::move(request)), workshop_(&workshop), space_(request_) {
  if (workshop.kernels.size() > most_loaded_kernels) workshop.kernels.clear();
  for (const StagedMemory& staged : request_.memories) {
    const std::size_t size = as_size(staged.memory.size);
    Resident& resident = residents_.emplace_back(allocate_on_device(size));
    check(cuMemcpyHtoD(resident.start.get(), workshop.shared[staged.content].data(), size));
    if (staged.memory.kind == capture::MemoryKind::array) resident.array.emplace(staged.memory);
  }
}

const LoadedKernel& Stage::kernel(bool is_patched) {
  LoadedKernel& kernel =
      workshop_->kernels[{request_.code_hash, request_.kernel.symbol, is_patched}];
  if (kernel.module) return kernel;
  CUmodule module = nullptr;
  check(cuModuleLoadData(&module, workshop_->shared[request_.code].data()));
  kernel.module.reset(module);
  check(cuModuleGetFunction(&kernel.function, module, request_.kernel.symbol.c_str()));
  require_same_parameters(kernel.function, request_.kernel);
  if (is_patched) kernel.function_starts = workshop_->tracer->patch(module, request_.functions);
  return kernel;
}

std::vector<CUdeviceptr> Stage::addresses_in(const LoadedKernel& kernel) const {
  std::vector<CUdeviceptr> addresses;
  for (const StagedMemory& staged : request_.memories) {
    CUdeviceptr& address = addresses.emplace_back(space_.address_of(addresses.size()));
    if (staged.is_in_module)
      check(cuModuleGetGlobal(&address, nullptr, kernel.module.get(), staged.memory.name.c_str()));
  }
  return addresses;
}

void Stage::restore(const std::vector<CUdeviceptr>& addresses) {
  space_.clear();
  for (std::size_t i = 0; i < residents_.size(); ++i) {
    const Resident& resident = residents_[i];
    if (resident.array) {
      resident.array->fill_from(resident.start.get());
    } else {
      check(
          cuMemcpy(addresses[i], resident.start.get(), as_size(request_.memories[i].memory.size)));
    }
  }
}

void Stage::make_textures(const KernelCall& call, const std::vector<CUdeviceptr>& addresses,
                          std::string& arguments) {
  handles_.clear();
  for (const capture::TextureObject& texture : request_.textures) {
    const auto under = std::ranges::find(request_.memories, texture.memory,
                                         [](const StagedMemory& it) { return it.memory.id; });
    const std::size_t index = as_size(under - request_.memories.begin());
    const std::optional<Array>& array = residents_.at(index).array;
    handles_.emplace_back(
        texture, array ? array->resource_for(texture) : linear_resource(texture, addresses[index]),
        call.descriptors.at(handles_.size()));
  }
  for (const HandlePlace& place : call.handles) {
    const std::uint64_t handle = handles_.at(place.texture).get();
    if (place.memory) {
      check(cuMemcpyHtoD(addresses.at(*place.memory) + place.offset, &handle, sizeof handle));
    } else {
      arguments.replace(place.offset, sizeof handle, reinterpret_cast<const char*>(&handle),
                        sizeof handle);
    }
  }
}

bool Stage::has_moved() const {
  for (std::size_t i = 0; i < request_.memories.size(); ++i)
    if (space_.address_of(i) != 0 && space_.address_of(i) != request_.memories[i].memory.address)
      return true;
  return false;
}

std::string Stage::with_moved_pointers(std::string arguments,
                                       const std::vector<CUdeviceptr>& addresses) const {
  for (std::size_t at = 0; at + 8 <= arguments.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, arguments.data() + at, 8);
    std::uint64_t moved = word;
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const capture::Memory& memory = request_.memories[i].memory;
      const std::uint64_t offset = word - memory.address;
      if (addresses[i] == 0 || memory.address == 0 || offset > as_size(memory.size)) continue;
      moved = addresses[i] + offset;
      // The end of one buffer may be the start of another.
      if (offset < as_size(memory.size)) break;
    }
    std::memcpy(arguments.data() + at, &moved, 8);
  }
  return arguments;
}

void Stage::hand_over(std::size_t memory, CUdeviceptr address, RunAnswer& answer) try {
  const std::int64_t size = request_.memories.at(memory).memory.size;
  std::unique_ptr<live::SharedGpuMemory>& buffer = workshop_->handover;
  if (!buffer || buffer->size() < size) {
    buffer = std::make_unique<live::SharedGpuMemory>(0, size);
    answer.new_handover_size = buffer->size();
  }
  const std::optional<Array>& array = residents_[memory].array;
  array ? array->copy_to(buffer->address())
        : check(cuMemcpy(buffer->address(), address, as_size(size)));
  check(cuCtxSynchronize());
  answer.is_handed_over = true;
} catch (const live::DriverError&) {
  return;  // It goes through the host.
}

void Stage::copy_results(const RunRequest& request, const std::vector<CUdeviceptr>& addresses,
                         RunAnswer& answer) {
  if (const auto& memory = request.handed_over) hand_over(*memory, addresses.at(*memory), answer);
  for (std::size_t i = 0; i < request.results.size(); ++i) {
    if (request.results[i].id == 0 || (answer.is_handed_over && request.handed_over == i)) continue;
    const std::size_t size = as_size(request_.memories.at(i).memory.size);
    const std::optional<Array>& array = residents_[i].array;
    const DeviceBuffer packed = array ? allocate_on_device(size) : DeviceBuffer();
    if (array) array->copy_to(packed.get());
    check(cuMemcpyDtoH(workshop_->shared[request.results[i]].data(),
                       array ? packed.get() : addresses[i], size));
  }
  for (const HandlePlace& place : request.call.handles) {
    if (!place.memory || request.results.at(*place.memory).id == 0) continue;
    std::byte* word = workshop_->shared[request.results[*place.memory]].data() + place.offset;
    const std::uint64_t handle = handles_[place.texture].get();
    if (std::memcmp(word, &handle, sizeof handle) == 0)
      std::memcpy(word, &request_.textures[place.texture].handle, sizeof handle);
  }
  if (request.write_counts.id == 0) return;
  MemoryBlock& counts = workshop_->shared[request.write_counts];
  workshop_->tracer->copy_write_counts({counts.data(), as_size(counts.size())});
}

DeviceBuffer Stage::begin_fetch_log(const LoadedKernel& kernel, const SharedName& shared) {
  DeviceBuffer log = allocate_on_device(sizeof(voxscope_trace::Log));
  check(cuMemcpyHtoD(log.get(), workshop_->shared[shared].data(), sizeof(voxscope_trace::Log)));
  point_at_fetch_log(kernel, log.get());
  return log;
}

void Stage::end_fetch_log(const LoadedKernel& kernel, const DeviceBuffer& log,
                          const SharedName& shared) {
  point_at_fetch_log(kernel, 0);
  auto& filled = *reinterpret_cast<voxscope_trace::Log*>(workshop_->shared[shared].data());
  check(cuMemcpyDtoH(&filled, log.get(), sizeof filled));
  for (auto& part : filled.fetches) {
    for (voxscope_trace::Fetch& fetch : part) {
      const auto made = std::ranges::find(handles_, fetch.texture, &TextureHandle::get);
      fetch.texture =
          made == handles_.end() ? 0 : request_.textures[as_size(made - handles_.begin())].handle;
    }
  }
}

RunAnswer Stage::run(const RunRequest& request) {
  const KernelCall& call = request.call;
  const LoadedKernel& loaded = kernel(request.tracing.has_value());
  const std::vector<CUdeviceptr> addresses = addresses_in(loaded);
  restore(addresses);
  std::string bytes = with_moved_pointers(call.arguments, addresses);
  make_textures(call, addresses, bytes);
  RunAnswer answer;
  std::vector<TracedMemory> memories;
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const capture::Memory& memory = request_.memories[i].memory;
    memories.push_back({.begin = addresses[i],
                        .end = addresses[i] == 0 ? 0 : addresses[i] + as_size(memory.size)});
  }
  double threads = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    threads *= static_cast<double>(call.grid[axis]) * static_cast<double>(call.block[axis]);
  const DeviceBuffer fetch_log =
      request.fetch_log.id != 0 ? begin_fetch_log(loaded, request.fetch_log) : DeviceBuffer();
  if (request.tracing) workshop_->tracer->begin(*request.tracing, memories, threads);

  std::vector<void*> arguments;
  arguments.reserve(request_.kernel.parameters.size());
  for (const capture::Kernel::Parameter& parameter : request_.kernel.parameters)
    arguments.push_back(bytes.data() + parameter.offset);
  if (const CUresult start = start_kernel(loaded.function, call, arguments)) {
    answer.refusal = error_name(start);
  } else if (const CUresult end = cuCtxSynchronize()) {
    answer.fault = error_name(end);
  }
  if (request.tracing) answer.trace = workshop_->tracer->end(!answer.fault.empty());
  answer.trace.function_starts = loaded.function_starts;
  if (fetch_log && answer.fault.empty()) end_fetch_log(loaded, fetch_log, request.fetch_log);
  if (answer.refusal.empty() && answer.fault.empty()) copy_results(request, addresses, answer);
  return answer;
}

}  // namespace voxscope::replay
