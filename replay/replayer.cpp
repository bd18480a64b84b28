#include "replay/replayer.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/os/plugin.hpp"
#include "base/stopwatch.hpp"
#include "capture/reading/fetch_log.hpp"
#include "capture/recording/nvidia_libraries.hpp"
#include "sampling/sampler.hpp"
#include "voxscope/show/posix.hpp"

namespace voxscope::replay {
namespace {

using voxscope_trace::Log;

constexpr int most_seconds_to_prepare = 60;
constexpr std::size_t most_spare_blocks = 8;
constexpr std::int64_t least_handed_over = 1 << 20;

std::string start_problem([[maybe_unused]] const InputError& error) {
#ifdef VOXSCOPE_HAS_REPLAY
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) return error.what();
  return "a replay needs an NVIDIA GPU, and this machine has no driver for one";
#else
  return "this voxscope was built without CUDA, so it cannot replay launches";
#endif
}

template <class T>
T in_time(std::optional<T> answer) {
  if (!answer) refuse("the replay was not ready within {} s", most_seconds_to_prepare);
  return std::move(*answer);
}

void require_accepted(const SavedLaunch& launch, const KernelCall& call) {
  for (std::size_t i = 0; i < launch.textures.size(); ++i) {
    const capture::TextureObject& texture = launch.textures[i];
    if (!texture.format.type || same_descriptor(call.descriptors.at(i), texture.descriptor))
      continue;
    if (const auto status = validate(*texture.format.type, call.descriptors[i]);
        status != texture_unit::Status::success)
      refuse("CUDA refuses that sampler for {} texels, with {}", name_of(*texture.format.type),
             cuda_error_name(status));
  }
}

std::optional<std::size_t> memory_to_hand_over(const SavedLaunch& launch, const KernelCall& call,
                                               const Wanted& wanted) {
  if (wanted.gpu == nullptr || wanted.results.size() != 1 || wanted.tracing) return std::nullopt;
  const std::optional memory = wanted.results[0];
  // The program's own handles are put back on the host.
  const bool holds_handles = std::ranges::count(call.handles, memory, &HandlePlace::memory) > 0;
  return holds_handles || launch.memories.at(*memory).memory.size < least_handed_over ? std::nullopt
                                                                                      : memory;
}

}  // namespace

void serve_if_replaying(int argc, const char* const* argv) {
  if (argc != 2 || argv[1] != start_argument) return;
  forbid_core_dumps();
  try {
    plugin<void (*)()>("replay_process")();
  } catch (const InputError& error) {
    send_message(socket_number, Answer(Refused{start_problem(error)}));
  }
  std::_Exit(1);
}

struct Replayer::Shared {
  Shared(std::uint64_t id, std::int64_t size)
      : memory(size, file.get()), name{id, fmt::format("/proc/{}/fd/{}", getpid(), file.get())} {}

  FileDescriptor file = make_memory_file();
  MemoryBlock memory;
  SharedName name;
};

std::shared_ptr<Replayer::Shared> Replayer::share(std::int64_t size) {
  const auto is_spare = [](const std::shared_ptr<Shared>& it) { return it.use_count() == 1; };
  for (const std::shared_ptr<Shared>& known : shared_)
    if (is_spare(known) && known->memory.size() == size) return known;
  while (std::cmp_greater(std::ranges::count_if(shared_, is_spare), most_spare_blocks))
    shared_.erase(std::ranges::find_if(shared_, is_spare));
  return shared_.emplace_back(std::make_shared<Shared>(++last_id_, size));
}

template <class Expected>
std::optional<Expected> Replayer::ask(decltype(Request::what) what, int seconds,
                                      const Progress& progress) {
  Request request{std::move(what)};
  for (const std::shared_ptr<Shared>& it : shared_) request.shared.push_back(it->name.id);
  // Unless it answers well, the process is in no state to go on.
  Process process = std::exchange(process_, std::nullopt).value();
  send_message(process.socket.get(), std::move(request));
  for (const Stopwatch waited; !is_readable_within(process.socket.get(), 20);) {
    progress.check();
    if (waited.milliseconds() > 1000.0 * seconds) return std::nullopt;
  }
  std::optional<Answer> answer = receive_message<Answer>(process.socket.get());
  if (!answer) refuse("the replaying process ended with status {}", process.child.wait().status);
  if (const auto* refused = std::get_if<Refused>(&*answer))
    throw InputError(refused->text, Code::gpu);
  process_ = std::move(process);
  return get<Expected>(std::move(*answer));
}

void Replayer::start(const Progress& progress) {
  auto [ours, theirs] = connected_sockets();
  const FileDescriptor null = open_for_writing("/dev/null");
  process_ = {std::move(ours), ChildProcess({.command = {"voxscope", std::string(start_argument)},
                                             .file = "/proc/self/exe",
                                             .descriptors = {{0, null.get()},
                                                             {1, null.get()},
                                                             {2, null.get()},
                                                             {socket_number, theirs.get()}}})};
  theirs = {};
  StartRequest request{.compilers = places_of(capture::NvidiaLibrary::nvrtc)};
  if (wants_tracing_) request.sanitizers = places_of(capture::NvidiaLibrary::sanitizer);
  Machine machine = in_time(ask<Machine>(request, most_seconds_to_prepare, progress));
  if (!wants_tracing_) machine.why_no_tracing = why_no_tracing_;
  process_.value().machine = std::move(machine);
}

const Machine& Replayer::machine(const Progress& progress) {
  try {
    if (!process_) start(progress);
  } catch (const InputError& error) {
    // Some GPUs and sandboxes fail only with the Sanitizer API in the process.
    if (!std::exchange(wants_tracing_, false)) throw;
    why_no_tracing_ = fmt::format("tracing does not work on this machine: {}", error.what());
    start(progress);
  }
  return process_.value().machine;
}

bool Replayer::can_run(const KernelCode& code, const Progress& progress) {
  const int own = machine(progress).architecture;
  return code.cubin.architecture / 10 == own / 10 && code.cubin.architecture <= own;
}

void Replayer::stage(const SavedLaunchPtr& launch, const Progress& progress) {
  const KernelCode& code = *launch->code;
  const std::shared_ptr<Shared> bytes = share(std::ssize(*code.bytes));
  std::ranges::copy(std::as_bytes(std::span(*code.bytes)), bytes->memory.data());
  StageRequest request{.code_hash = code.hash,
                       .code = bytes->name,
                       .kernel = launch->kernel,
                       .textures = launch->textures,
                       .is_spaced = launch->is_spaced};
  for (const auto& function : code.functions) request.functions.emplace_back(function.name);
  std::vector<std::shared_ptr<Shared>> contents;
  for (const SavedMemory& saved : launch->memories) {
    progress.check();
    saved.read(contents.emplace_back(share(saved.memory.size))->memory.data());
    request.memories.push_back({saved.memory, contents.back()->name, saved.is_in_module});
  }
  const StageAnswer answer =
      in_time(ask<StageAnswer>(std::move(request), most_seconds_to_prepare, progress));
  process_.value().has_moved = answer.has_moved;
  process_.value().staged = launch;
  process_.value().code = bytes;
}

std::shared_ptr<const Storage> Replayer::take_over(const RunAnswer& answer, std::int64_t size,
                                                   Backend& gpu) try {
  Process& process = process_.value();
  if (answer.new_handover_size > 0) {
    const live::FileNumber socket(fcntl(process.socket.get(), F_DUPFD_CLOEXEC, 0));
    live::wait_for_packet(socket, 1000 * most_seconds_to_prepare);
    const live::Packet packet = live::receive_packet(socket);
    if (packet.descriptors.empty()) return nullptr;
    process.handover = gpu.import_memory(packet.descriptors[0].get(), answer.new_handover_size);
  }
  return process.handover->copy_on_gpu(size, false);
} catch (const BackendError&) {
  return nullptr;
}

Outcome Replayer::run(const SavedLaunchPtr& launch, const KernelCall& call, const Wanted& wanted,
                      const Progress& progress) {
  const Machine& gpu = machine(progress);
  if (wanted.tracing && !gpu.why_no_tracing.empty()) refuse("{}", gpu.why_no_tracing);
  if (!can_run(*launch->code, progress)) {
    refuse(
        "its code is for sm_{}, and this {} is sm_{}. Capture the program on this machine, or give "
        "the kernel's source",
        launch->code->cubin.architecture, gpu.gpu, gpu.architecture);
  }
  require_accepted(*launch, call);
  if (process_.value().staged != launch) {
    stage(launch, progress);
    // Pointers in memory cannot move with it, and in a new process their addresses are mostly free.
    if (process_.value().has_moved && launch->has_stored_pointers) {
      process_.reset();
      machine(progress);
      stage(launch, progress);
    }
  }
  const bool has_moved = process_.value().has_moved;

  RunRequest request{.call = call, .tracing = wanted.tracing};
  if (can_hand_over_) request.handed_over = memory_to_hand_over(*launch, call, wanted);
  Outcome outcome;
  request.results.resize(launch->memories.size());
  outcome.results.resize(launch->memories.size());
  const auto make_room = [this](std::int64_t size, SharedName& name) {
    const std::shared_ptr<Shared> room = share(size);
    name = room->name;
    return std::shared_ptr<const Storage>(room, &room->memory);
  };
  for (const std::size_t i : wanted.results)
    outcome.results.at(i) = make_room(launch->memories[i].memory.size, request.results[i]);
  if (const auto& tracing = wanted.tracing; tracing && tracing->counted) {
    outcome.write_counts =
        make_room(4 * divide_up(launch->memories.at(*tracing->counted).memory.size,
                                tracing->counted_value_size),
                  request.write_counts);
  }

  std::shared_ptr<Shared> fetch_log;
  if (const auto& thread = wanted.fetching_thread) {
    fetch_log = share(sizeof(Log));
    request.fetch_log = fetch_log->name;
    // Hardly any other thread's lot is a multiple of this one's. That of the first thread is 0.
    std::construct_at(reinterpret_cast<Log*>(fetch_log->memory.data()))->one_in =
        *thread == 0 ? ~std::uint64_t{0} : voxscope_trace::lot_of(*thread);
  }

  std::optional<RunAnswer> answer =
      ask<RunAnswer>(std::move(request), most_seconds_a_run, progress);
  if (!answer)
    return {.failure = fmt::format("it did not end within {} s{}", most_seconds_a_run,
                                   wanted.tracing ? " with its accesses traced" : "")};
  if (!answer->refusal.empty())
    return {.failure = "CUDA refused the launch with " + answer->refusal};
  if (!answer->fault.empty()) {
    process_.reset();
    outcome = {.failure = "it faulted with " + answer->fault, .has_faulted = true};
  }
  if (answer->is_handed_over) {
    const std::size_t index = wanted.results[0];
    outcome.results[index] = take_over(*answer, launch->memories[index].memory.size, *wanted.gpu);
    can_hand_over_ = outcome.results[index] != nullptr;
    if (!can_hand_over_) return run(launch, call, wanted, progress);
  }
  outcome.has_moved = has_moved;
  if (fetch_log)
    outcome.fetches = capture::fetches_in(*reinterpret_cast<const Log*>(fetch_log->memory.data()));
  outcome.trace = std::move(answer->trace);
  launch->code->mark_strong(outcome.trace);
  return outcome;
}

CompileAnswer Replayer::compile(CompileRequest request, const Progress& progress) {
  machine(progress);
  return in_time(ask<CompileAnswer>(std::move(request), most_seconds_to_prepare, progress));
}

}  // namespace voxscope::replay
