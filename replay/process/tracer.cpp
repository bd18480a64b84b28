#include "replay/process/tracer.hpp"

#include <sanitizer.h>

#include <bit>

#include "base/embedded_file.hpp"

namespace voxscope {
std::span<const EmbeddedFile> embedded_trace_patch();
}

namespace voxscope::replay {
namespace {

constexpr double most_threads_with_barriers = 1 << 26;

void check_with(void* library, SanitizerResult result) {
  if (result == SANITIZER_SUCCESS) return;
  const char* text = "an unknown error";
  VOXSCOPE_FROM(library, sanitizerGetResultString)(result, &text);
  refuse("NVIDIA's Sanitizer API answered {}", text);
}

template <class T>
T* pointer_to(const DeviceBuffer& buffer) {
  return reinterpret_cast<T*>(buffer.get());  // NOLINT(*-int-to-ptr)
}

DeviceBuffer zeroed(std::size_t size) {
  DeviceBuffer buffer = allocate_on_device(size);
  check(cuMemsetD8(buffer.get(), 0, size));
  return buffer;
}

template <class T>
DeviceBuffer uploaded(const std::vector<T>& values) {
  const std::size_t size = std::span(values).size_bytes();
  DeviceBuffer buffer = allocate_on_device(size);
  if (size > 0) check(cuMemcpyHtoD(buffer.get(), values.data(), size));
  return buffer;
}

template <class T>
void download(std::span<T> values, const DeviceBuffer& from) {
  if (!values.empty()) check(cuMemcpyDtoH(values.data(), from.get(), values.size_bytes()));
}

}  // namespace

Tracer::Tracer(void* library) : library_(library) {
  const auto on_launch = [](void* own, Sanitizer_CallbackDomain /*domain*/,
                            Sanitizer_CallbackId /*id*/, const void* data) {
    const Tracer& tracer = *static_cast<const Tracer*>(own);
    const auto& launch = *static_cast<const Sanitizer_LaunchData*>(data);
    // If this fails, the log stays empty.
    if (tracer.is_tracing_) {
      VOXSCOPE_FROM(tracer.library_, sanitizerSetLaunchCallbackData)
      (launch.hLaunch, launch.function, launch.hStream, pointer_to<void>(tracer.log_));
    }
  };
  Sanitizer_SubscriberHandle subscriber = nullptr;
  check_with(library, VOXSCOPE_FROM(library, sanitizerSubscribe)(&subscriber, on_launch, this));
  check_with(library, VOXSCOPE_FROM(library, sanitizerEnableCallback)(
                          1, subscriber, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN));
}

void Tracer::load_patch() const {
  // A copy is aligned, as the driver needs.
  static const std::string image(embedded_trace_patch()[0].content);
  check_with(library_, VOXSCOPE_FROM(library_, sanitizerAddPatches)(image.data(), nullptr));
}

std::vector<std::uint32_t> Tracer::patch(CUmodule module,
                                         const std::vector<std::string>& functions) const {
  for (const auto& [instruction, callback] :
       {std::pair(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "voxscope_on_access"),
        {SANITIZER_INSTRUCTION_BARRIER, "voxscope_on_barrier"},
        {SANITIZER_INSTRUCTION_CUDA_BARRIER, "voxscope_on_cuda_barrier"}})
    check_with(library_,
               VOXSCOPE_FROM(library_, sanitizerPatchInstructions)(instruction, module, callback));
  check_with(library_, VOXSCOPE_FROM(library_, sanitizerPatchModule)(module));
  std::vector<std::uint32_t> starts;
  for (const std::string& name : functions) {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    // A function that this kernel does not call may not be loaded.
    const bool is_there = VOXSCOPE_FROM(library_, sanitizerGetFunctionPcAndSize)(
                              module, name.c_str(), &start, &size) == SANITIZER_SUCCESS;
    starts.push_back(is_there ? static_cast<std::uint32_t>(start) : no_function);
  }
  return starts;
}

void Tracer::begin(const Tracing& tracing, std::vector<TracedMemory> memories, double threads) {
  if (!log_) {
    log_ = allocate_on_device(sizeof(TraceLog));
    logged_ = allocate_on_device(most_logged * sizeof(Access));
    void* pinned = nullptr;
    check(cuMemHostAlloc(&pinned, most_strays * sizeof(Access), CU_MEMHOSTALLOC_DEVICEMAP));
    strays_.reset(static_cast<Access*>(pinned));
  }
  std::fill_n(strays_.get(), most_strays, Access{});
  memories_ = std::move(memories);
  for (std::size_t i = 0; i < memories_.size(); ++i) {
    TracedMemory& memory = memories_[i];
    memory.logged_begin =
        memory.begin + (tracing.logged.empty() ? 0 : as_size(tracing.logged.at(i)[0]));
    memory.logged_end =
        tracing.logged.empty() ? memory.end : memory.begin + as_size(tracing.logged.at(i)[1]);
  }
  memories_on_device_ = uploaded(memories_);
  absent_ = uploaded(tracing.absent);
  const auto counted_threads =
      static_cast<std::size_t>(std::clamp(threads, 1.0, most_threads_with_barriers));
  barriers_ = zeroed(counted_threads * sizeof(std::uint16_t));
  TraceLog log{.memories = pointer_to<TracedMemory>(memories_on_device_),
               .memory_count = static_cast<std::uint32_t>(memories_.size()),
               .only_thread = tracing.only_thread,
               .absent = pointer_to<AddressRange>(absent_),
               .absent_count = tracing.absent.size(),
               .logged = pointer_to<Access>(logged_),
               .strays = strays_.get(),
               .barriers = pointer_to<std::uint16_t>(barriers_),
               .threads_with_barriers = counted_threads};
  if (tracing.counted) {
    const TracedMemory& memory = memories_.at(*tracing.counted);
    const std::size_t step = as_size(tracing.counted_value_size);
    write_counts_ = zeroed((memory.end - memory.begin + step - 1) / step * sizeof(std::uint32_t));
    log.write_counts = pointer_to<std::uint32_t>(write_counts_);
    log.counted_begin = memory.begin;
    log.counted_end = memory.end;
    log.counted_shift = static_cast<std::uint32_t>(std::countr_zero(step));
  }
  check(cuMemcpyHtoD(log_.get(), &log, sizeof log));
  is_tracing_ = true;
}

Trace Tracer::end(bool has_faulted) {
  is_tracing_ = false;
  Trace trace{.memories = memories_, .is_whole = false};
  std::copy_if(strays_.get(), strays_.get() + most_strays, std::back_inserter(trace.strays),
               [](const Access& access) { return access.size != 0; });
  trace.stray_count = trace.strays.size();
  if (has_faulted) return trace;
  TraceLog log{};
  download(std::span(&log, 1), log_);
  download(std::span(trace.memories), memories_on_device_);
  trace.accesses.resize(std::min<std::size_t>(log.logged_count, most_logged));
  download(std::span(trace.accesses), logged_);
  trace.is_whole = log.logged_count <= most_logged;
  trace.stray_count = log.stray_count;
  trace.has_other_barriers = log.has_other_barriers != 0;
  return trace;
}

void Tracer::copy_write_counts(std::span<std::byte> out) const { download(out, write_counts_); }

}  // namespace voxscope::replay
