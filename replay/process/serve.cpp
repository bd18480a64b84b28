// The inside of the replaying process, which runs other people's code and may fail in any way.
#include <thread>

#include "replay/process/compiler.hpp"
#include "replay/process/stage.hpp"

namespace voxscope::replay {
namespace {

class Server {
 public:
  void reply(Request request) {
    if (workshop_) workshop_->shared.keep_only(request.shared);
    Answer given =
        std::visit([this](auto& it) -> Answer { return answer(std::move(it)); }, request.what);
    const auto* run = std::get_if<RunAnswer>(&given);
    const live::FileNumber file = run != nullptr && run->new_handover_size > 0
                                      ? workshop_.value().handover->file()
                                      : live::FileNumber();
    send_message(socket_number, std::move(given));
    if (file.get() >= 0)
      live::send_message(live::FileNumber(dup(socket_number)), {}, {}, {file.get()});
  }

 private:
  Machine answer(StartRequest request) {
    compilers_ = std::move(request.compilers);
    if (void* library = open_first(request.sanitizers)) {
      tracer_.emplace(library);
    } else {
      machine_.why_no_tracing =
          "NVIDIA's Sanitizer API was not found. It comes with the CUDA toolkit (set CUDA_HOME), "
          "with `pip install nvidia-cuda-sanitizer-api-cu12`, or with conda-forge's "
          "cuda-sanitizer-api";
    }
    if (const CUresult result = cuInit(0))
      refuse("a replay needs an NVIDIA GPU, and the driver answered {}", error_name(result));
    CUdevice device = 0;
    CUcontext context = nullptr;
    std::array<char, 256> name{};
    int major = 0;
    int minor = 0;
    check(cuDeviceGet(&device, 0));
    check(cuDeviceGetName(name.data(), name.size() - 1, device));
    check(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    check(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    machine_.gpu = name.data();
    machine_.architecture = 10 * major + minor;
    if (tracer_) tracer_->load_patch();
    workshop_.emplace(tracer_ ? &*tracer_ : nullptr);
    return machine_;
  }

  StageAnswer answer(StageRequest request) {
    stage_.reset();
    stage_ = std::make_unique<Stage>(std::move(request), workshop_.value());
    return {stage_->has_moved()};
  }

  RunAnswer answer(const RunRequest& request) { return stage_->run(request); }

  CompileAnswer answer(const CompileRequest& request) {
    return compile(request, compilers_, machine_.architecture);
  }

  Machine machine_;
  std::vector<std::string> compilers_;
  std::optional<Tracer> tracer_;
  std::optional<Workshop> workshop_;
  std::unique_ptr<Stage> stage_;
};

[[noreturn]] void serve() {
  // A kernel that never ends must not outlive voxscope.
  std::thread([] {
    while (!is_closed_within(socket_number, 1000)) continue;
    std::_Exit(0);
  }).detach();
  Server server;
  try {
    while (std::optional<Request> request = receive_message<Request>(socket_number))
      server.reply(std::move(*request));
  } catch (const std::exception& error) {
    send_message(socket_number, Answer(Refused{diagnostic_of(error).text}));
  }
  std::_Exit(0);
}

}  // namespace
}  // namespace voxscope::replay

extern "C" void (*const voxscope_replay_process)() = voxscope::replay::serve;
