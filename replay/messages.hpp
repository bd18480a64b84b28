// What voxscope and its replaying process say to each other. Both ends are the same program. Large
// contents lie in shared memory, and a message only names them.
#pragma once

#include "base/os/process.hpp"
#include "capture/file/records.hpp"
#include "replay/trace_log.hpp"

namespace voxscope::replay {

/// Starts the process. The number is the version of these messages.
inline constexpr std::string_view start_argument = "--replay-process=1";
inline constexpr int socket_number = 3;

struct SharedName {
  std::uint64_t id = 0;  ///< 0 for none.
  std::string path;
};
void wire_fields(auto& wire, SharedName& it) { wire(it.id, it.path); }

/// The first request. Each list has the places to look for a library in.
struct StartRequest {
  std::vector<std::string> sanitizers;
  std::vector<std::string> compilers;
};
void wire_fields(auto& wire, StartRequest& it) { wire(it.sanitizers, it.compilers); }

struct Machine {
  std::string gpu;
  int architecture = 0;  ///< 90 for sm_90.
  std::string why_no_tracing;
};
void wire_fields(auto& wire, Machine& it) { wire(it.gpu, it.architecture, it.why_no_tracing); }

struct StagedMemory {
  capture::Memory memory;
  SharedName content;
  bool is_in_module = false;
};
void wire_fields(auto& wire, StagedMemory& it) { wire(it.memory, it.content, it.is_in_module); }

/// Eight bytes that hold a texture's handle. The replay's object has another, which is put there.
struct HandlePlace {
  std::optional<std::size_t> memory;  ///< Empty: among the arguments.
  std::size_t offset = 0;
  std::size_t texture = 0;

  bool operator==(const HandlePlace&) const = default;
};
void wire_fields(auto& wire, HandlePlace& it) { wire(it.memory, it.offset, it.texture); }

/// Puts a launch's code and memory on the GPU, in place of the last one's.
struct StageRequest {
  capture::Hash code_hash = 0;
  SharedName code;
  capture::Kernel kernel;
  std::vector<std::string> functions;  ///< The kernel and all that it may call.
  std::vector<StagedMemory> memories;
  std::vector<capture::TextureObject> textures;
  bool is_spaced = false;  ///< Buffers lie far apart, and not at the program's addresses.
};
void wire_fields(auto& wire, StageRequest& it) {
  wire(it.code_hash, it.code, it.kernel, it.functions, it.memories, it.textures, it.is_spaced);
}

/// How a kernel is called. An edit changes this.
struct KernelCall {
  Int3 grid{1, 1, 1};
  Int3 block{1, 1, 1};
  Int3 cluster{};
  std::int64_t shared_bytes = 0;
  bool is_cooperative = false;
  std::string arguments;
  std::vector<Descriptor> descriptors;  ///< One for each of the textures and surfaces.
  std::vector<HandlePlace> handles;
};
void wire_fields(auto& wire, KernelCall& it) {
  wire(it.grid, it.block, it.cluster, it.shared_bytes, it.is_cooperative, it.arguments,
       it.descriptors, it.handles);
}

/// Memories are named by their places in the staged list.
struct Tracing {
  std::vector<std::array<std::int64_t, 2>>
      logged;  ///< For each, a first byte and an end. Empty: all.
  std::uint64_t only_thread = any_thread;
  std::optional<std::size_t> counted;  ///< The one whose writes are counted.
  std::int64_t counted_value_size = 4;
  /// The program's buffers, in order. Away from the launch's memories the replay has nothing at
  /// those addresses, so a warp that reaches one ends before it can fault.
  std::vector<AddressRange> absent;
};
void wire_fields(auto& wire, Tracing& it) {
  wire(it.logged, it.only_thread, it.counted, it.counted_value_size, it.absent);
}

/// Runs the staged launch, from its staged contents.
struct RunRequest {
  KernelCall call;
  std::optional<Tracing> tracing;
  std::vector<SharedName> results;  ///< For each memory.
  SharedName write_counts;
  SharedName fetch_log;  ///< For voxscope/trace.cuh. It goes to the GPU, and comes back filled.
  /// A memory whose result is to stay on the GPU, in the handover buffer, if there can be one.
  std::optional<std::size_t> handed_over;
};
void wire_fields(auto& wire, RunRequest& it) {
  wire(it.call, it.tracing, it.results, it.write_counts, it.fetch_log, it.handed_over);
}

inline constexpr std::uint32_t no_function = ~0U;

struct Trace {
  std::vector<TracedMemory> memories;  ///< An array's is empty.
  std::vector<Access> accesses;        ///< In the order in which they began.
  bool is_whole = true;
  std::vector<Access> strays;
  std::uint64_t stray_count = 0;
  bool has_other_barriers = false;
  std::vector<std::uint32_t> function_starts;  ///< For each of the staged functions.
};
void wire_fields(auto& wire, Trace& it) {
  wire(it.memories, it.accesses, it.is_whole, it.strays, it.stray_count, it.has_other_barriers,
       it.function_starts);
}

struct RunAnswer {
  std::string refusal;  ///< CUDA's name for why it did not start.
  std::string fault;    ///< For why it failed. The process then ends.
  Trace trace;
  bool is_handed_over = false;
  /// If not 0, there is a new handover buffer, and a packet with its file follows this answer.
  std::int64_t new_handover_size = 0;
};
void wire_fields(auto& wire, RunAnswer& it) {
  wire(it.refusal, it.fault, it.trace, it.is_handed_over, it.new_handover_size);
}

inline constexpr std::string_view no_compiler_text =
    "NVRTC, which compiles kernels, was not found. It comes with the CUDA toolkit (set CUDA_HOME), "
    "with `pip install nvidia-cuda-nvrtc-cu12`, or with conda-forge's cuda-nvrtc";

struct CompileRequest {
  std::string source;
  std::string path;      ///< For messages, and for the files that it includes.
  std::string instance;  ///< Of a template, such as "blur<float>". May be empty.
};
void wire_fields(auto& wire, CompileRequest& it) { wire(it.source, it.path, it.instance); }

struct CompileAnswer {
  std::string code;  ///< Empty if it has errors.
  std::string log;
};
void wire_fields(auto& wire, CompileAnswer& it) { wire(it.code, it.log); }

struct Request {
  std::variant<StartRequest, StageRequest, RunRequest, CompileRequest> what;
  std::vector<std::uint64_t> shared;  ///< The ids of all shared memory that is still there.
};
void wire_fields(auto& wire, Request& it) { wire(it.what, it.shared); }

struct StageAnswer {
  bool has_moved = false;  ///< Some memory is not at the program's address.
};
void wire_fields(auto& wire, StageAnswer& it) { wire(it.has_moved); }

/// The process ends after it.
struct Refused {
  std::string text;
};
void wire_fields(auto& wire, Refused& it) { wire(it.text); }

using Answer = std::variant<Refused, Machine, StageAnswer, RunAnswer, CompileAnswer>;

/// Returns false if the other end has gone.
template <class Message>
bool send_message(int socket, Message message) {
  Wire<true> wire;
  const std::uint64_t size = wire(message).bytes().size();
  return send_all(socket, {reinterpret_cast<const char*>(&size), sizeof size}) &&
         send_all(socket, wire.bytes());
}

/// Empty if the other end has gone.
template <class Message>
std::optional<Message> receive_message(int socket) {
  std::uint64_t size = 0;
  if (!receive_all(socket, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string bytes(size, 0);
  if (!receive_all(socket, bytes)) return std::nullopt;
  Message message;
  Wire<false>{bytes}(message);
  return message;
}

}  // namespace voxscope::replay
