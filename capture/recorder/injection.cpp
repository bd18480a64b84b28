// The recorder's way into a program. The driver loads the library that CUDA_INJECTION64_PATH names,
// and CUPTI then reports the start and the end of every call.
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <thread>

#include "capture/recorder/calls/calls.hpp"
#include "capture/recorder/pools/frameworks.hpp"

namespace voxscope::capture {
namespace {

/// What a function's name says, worked out at its first call.
struct Function {
  enum class Role : std::uint8_t { ordinary, last_error, error_text, has_no_status };

  std::string name;  ///< As a program spells it.
  CallDecoder decoder;
  bool has_own_default_stream = false;
  Role role = Role::ordinary;
};

struct ThreadState {
  bool is_recording = false;  ///< The recorder's own calls are not reported to it.
  std::int64_t id = syscall(SYS_gettid);
  const Function* runtime_function = nullptr;
  const void* runtime_parameters = nullptr;
  std::optional<ApiCall> call;
  std::optional<Event> refused;  ///< By the driver, in the runtime's call.
};

/// It is never destroyed, since a program may call CUDA from its last destructor.
struct Process {
  Process(const std::filesystem::path& folder, const Settings& settings)
      : recorder(folder, settings) {}

  std::mutex mutex;
  Recorder recorder;
  std::int64_t id = getpid();
  pthread_key_t thread_key{};
  std::array<std::array<std::atomic<const Function*>, 4096>, 2> functions{};
};

/// Null in a child after fork(), which shares the journal's pages.
Process* process = nullptr;

ThreadState& thread_state() {
  void* state = pthread_getspecific(process->thread_key);
  if (state == nullptr) pthread_setspecific(process->thread_key, state = new ThreadState);
  return *static_cast<ThreadState*>(state);
}

Function function_named(std::string name, bool is_driver) {
  using enum Function::Role;
  Function function;
  for (const char* suffix : {"_ptsz", "_ptds"}) {
    if (const std::size_t at = name.find(suffix); at != std::string::npos) {
      name.erase(at, 5);
      function.has_own_default_stream = true;
    }
  }
  if (is_driver) function.decoder = driver_decoder(name);
  function.name = name = name.substr(0, name.find("_v"));
  if (name.ends_with("LastError")) function.role = last_error;
  if (name.ends_with("GetErrorName") || name.ends_with("GetErrorString"))
    function.role = error_text;
  if (name == "cudaCreateChannelDesc" || name.starts_with("__")) function.role = has_no_status;
  return function;
}

const Function& function_named(bool is_driver, CUpti_CallbackId id, const char* name) {
  std::atomic<const Function*>& known = process->functions[is_driver ? 1 : 0].at(id);
  if (known == nullptr) known = new Function(function_named(name, is_driver));
  return *known;
}

ApiCall call_of(const Function& function, const CUpti_CallbackData& data,
                const ThreadState& state) {
  const Function* outer = state.runtime_function;
  return {.parameters = data.functionParams,
          .symbol = data.symbolName,
          .has_own_default_stream = function.has_own_default_stream,
          .outer_name = outer != nullptr ? std::string_view(outer->name) : "",
          .outer_parameters = state.runtime_parameters,
          .event = {.call = (outer != nullptr ? *outer : function).name,
                    .process = process->id,
                    .thread = state.id}};
}

/// The first is an answer. The second comes to calls made while the process ends.
bool is_failure(int code) {
  return code != CUDA_SUCCESS && code != CUDA_ERROR_NOT_READY && code != CUDA_ERROR_DEINITIALIZED;
}

void end_driver_call(const Function& function, const CUpti_CallbackData& data, ThreadState& state,
                     int code) {
  const bool is_own_failure = is_failure(code) && state.runtime_function == nullptr;
  if (function.decoder.end == nullptr && !is_own_failure) return;
  if (function.decoder.begin != nullptr && !state.call) return;
  const std::scoped_lock lock(process->mutex);
  ApiCall& call = state.call ? *state.call : state.call.emplace(call_of(function, data, state));
  if (function.decoder.end != nullptr) function.decoder.end(process->recorder, call, code == 0);
  if (is_own_failure) call.event.refusal = driver_failure(static_cast<CUresult>(code));
  const bool is_listed = is_own_failure || (code == 0 && call.is_listed);
  process->recorder.end_call(call, is_listed);
  if (!is_listed && call.is_listed) state.refused = std::move(call.event);
}

void begin_driver_call(const Function& function, const CUpti_CallbackData& data,
                       ThreadState& state) {
  // It takes the loader's lock, so ours must not be held.
  if (function.name.starts_with("cuMemAlloc") || function.name == "cuMemCreate") meet_frameworks();
  std::unique_lock lock(process->mutex);
  if (!function.decoder.is_launch) process->recorder.watch.check_last();
  if (function.decoder.begin == nullptr) return;
  ApiCall& call = state.call.emplace(call_of(function, data, state));
  function.decoder.begin(process->recorder, call);
  // Inside the call, the host could not look at a NaN while the GPU holds back for that.
  const auto start = std::chrono::steady_clock::now();
  while (call.wait != ApiCall::Wait::nothing && process->recorder.is_watch_busy(call) &&
         std::chrono::steady_clock::now() - start < std::chrono::seconds(2)) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
}

void end_runtime_call(const Function& function, const CUpti_CallbackData& data, ThreadState& state,
                      int code) {
  // An older CUPTI does not tell of the driver's call for this in CUDA 13.
  const bool has_awaited_all = function.name == "cudaDeviceSynchronize";
  if (!is_failure(code) && !has_awaited_all) return;
  const std::scoped_lock lock(process->mutex);
  if (!is_failure(code)) return process->recorder.order.add(Ordering::all_work, Ordering::host);
  ApiCall call = call_of(function, data, state);
  if (state.refused) {
    call.event = std::move(*state.refused);
  } else if (process->recorder.would_list_failure(function.name, code)) {
    describe_refused_runtime_call(function.name, process->recorder, call);
  }
  call.event.refusal = runtime_failure(code);
  process->recorder.end_call(call, true);
}

void on_call(bool is_driver, CUpti_CallbackId id, const CUpti_CallbackData& data,
             ThreadState& state) {
  using enum Function::Role;
  const Function& function = function_named(is_driver, id, data.functionName);
  if (function.role == has_no_status) return;
  const bool is_start = data.callbackSite == CUPTI_API_ENTER;
  if (function.role != ordinary) {
    const void* code = function.role == last_error ? data.functionReturnValue : data.functionParams;
    if (is_start || *static_cast<const int*>(code) == 0) return;
    const std::scoped_lock lock(process->mutex);
    return process->recorder.note_error_check(*static_cast<const int*>(code));
  }
  if (is_start && !is_driver) {
    state.runtime_function = &function;
    state.runtime_parameters = data.functionParams;
    state.refused.reset();
    if (function.name != "cudaDeviceSynchronize") return;
    const std::scoped_lock lock(process->mutex);
    process->recorder.watch.check_last();
  } else if (is_start && function.decoder.end != nullptr) {
    begin_driver_call(function, data, state);
  } else if (!is_start && is_driver) {
    end_driver_call(function, data, state, *static_cast<const int*>(data.functionReturnValue));
    if (function.decoder.end != nullptr || state.runtime_function == nullptr) state.call.reset();
  } else if (!is_start) {
    state.runtime_function = nullptr;
    end_runtime_call(function, data, state, *static_cast<const int*>(data.functionReturnValue));
  }
}

void on_module(CUpti_CallbackId id, const CUpti_ResourceData& data) noexcept try {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
    return process->recorder.modules.remove(module.moduleId);
  process->recorder.modules.add(module.moduleId, {module.pCubin, module.cubinSize});
} catch (const std::bad_alloc&) {
  return;  // Its launches then say that their code was not saved.
}

/// The program sees nothing of what `act` does, and the recorder nothing of its calls.
void as_recorder(const auto& act) {
  ThreadState& state = thread_state();
  if (std::exchange(state.is_recording, true)) return;
  const int program_errno = errno;
  try {
    act(state);
  } catch (const std::exception& error) {
    const std::scoped_lock lock(process->mutex);
    process->recorder.journal.note(Gap::Kind::recorder_failed, error.what());
  }
  errno = program_errno;
  state.is_recording = false;
}

void on_callback(void* /*own_data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (process == nullptr) return;
  if (domain != CUPTI_CB_DOMAIN_RESOURCE) {
    return as_recorder([&](ThreadState& state) {
      on_call(domain == CUPTI_CB_DOMAIN_DRIVER_API, id,
              *static_cast<const CUpti_CallbackData*>(data), state);
    });
  }
  const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
  if (id != CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return on_module(id, resource);
  with_recorder([&](Recorder& recorder) { recorder.forget_context(resource.context); });
}

/// Returns CUPTI's name for how it went, or nothing if the library is not there.
std::string subscribe_with(const std::string& library) {
  void* cupti = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (cupti == nullptr) return "";
#define VOXSCOPE_FROM_CUPTI(name) reinterpret_cast<decltype(&(name))>(dlsym(cupti, #name))
  CUpti_SubscriberHandle handle = nullptr;
  CUptiResult result = VOXSCOPE_FROM_CUPTI(cuptiSubscribe)(&handle, on_callback, nullptr);
  for (const CUpti_CallbackDomain domain :
       {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
    if (result == CUPTI_SUCCESS) result = VOXSCOPE_FROM_CUPTI(cuptiEnableDomain)(1, handle, domain);
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    if (result == CUPTI_SUCCESS)
      result = VOXSCOPE_FROM_CUPTI(cuptiEnableCallback)(1, handle, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  const char* text = "an unknown error";
  VOXSCOPE_FROM_CUPTI(cuptiGetResultString)(result, &text);
  return text;
}

void start(const std::filesystem::path& folder) {
  std::ifstream file(folder / settings_file, std::ios::binary);
  Settings settings;
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  Wire<false>{bytes}(settings);
  auto started = std::make_unique<Process>(folder, settings);
  pthread_key_create(&started->thread_key,
                     [](void* state) { delete static_cast<ThreadState*>(state); });
  pthread_atfork(nullptr, nullptr, [] { process = nullptr; });
  process = started.release();

  std::string problem = "libcupti.so, which comes with the CUDA toolkit, was not found";
  std::ifstream libraries(folder / cupti_list_file);
  for (std::string library; std::getline(libraries, library);) {
    const std::string result = subscribe_with(library);
    if (result == "CUPTI_SUCCESS") {
      static_cast<void>(std::atexit([] { with_recorder(&Recorder::finish_watching); }));
      return meet_frameworks();
    }
    if (!result.empty()) problem.assign(library).append(" answered ").append(result);
  }
  process->recorder.journal.note(Gap::Kind::no_callbacks, problem);
}

}  // namespace

void with_recorder(const std::function<void(Recorder&)>& act) {
  if (process == nullptr) return;
  as_recorder([&](ThreadState& /*state*/) {
    const std::scoped_lock lock(process->mutex);
    act(process->recorder);
  });
}

}  // namespace voxscope::capture

extern "C" __attribute__((visibility("default"))) int InitializeInjection() try {
  const char* folder = std::getenv(voxscope::capture::folder_variable);
  if (folder != nullptr && voxscope::capture::process == nullptr) voxscope::capture::start(folder);
  return 1;
} catch (const std::exception&) {
  // The folder has gone, as for a process that outlives the capture. It runs as usual.
  return 1;
}
