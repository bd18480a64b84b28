// What the recorder writes down about a program. A place in a list of fields, of alternatives or of
// an enumeration's values is its number in the file. So add at the end, and never move or remove.
#pragma once

#include <vector>

#include "base/wire.hpp"
#include "sampling/texels.hpp"

namespace voxscope::texture_unit {

void wire_fields(auto& wire, Descriptor& it) {
  wire(it.filter, it.address, it.normalized, it.read_mode, it.border, it.other_borders,
       it.mip_filter, it.mip_bias, it.min_level, it.max_level);
}

}  // namespace voxscope::texture_unit

namespace voxscope::capture {

/// Each is unique in a capture, over all of its processes. 0 stands for none.
using Id = std::uint64_t;
using Hash = std::uint64_t;

/// Sizes that a program passes are cut to this, so that sums of a few cannot overflow.
inline constexpr std::int64_t largest_size = std::int64_t{1} << 60;

enum class MemoryKind : std::uint8_t {
  device,
  managed,
  pinned,  ///< On the host.
  mapped,  ///< Mapped by the program itself, or from another process.
  variable,
  array
};
constexpr auto enum_names(MemoryKind /*tag*/) {
  return name_list("device", "managed", "pinned", "mapped", "variable", "array");
}

struct TexelFormat {
  std::optional<TexelType> type;  ///< Empty for a compressed or planar one.
  std::int64_t channels = 1;

  [[nodiscard]] std::int64_t size() const { return type ? size_of(*type) * channels : 0; }
};
void wire_fields(auto& wire, TexelFormat& it) { wire(it.type, it.channels); }

/// What a framework says of an array that it has cut from a pool.
struct ArrayLayout {
  /// NumPy's code, such as "f4", with "B2" for bfloat16. Empty if it is not known.
  std::string type;
  std::vector<std::int64_t> lengths;  ///< In the framework's order.
  std::vector<std::int64_t> strides;  ///< In bytes.

  auto operator<=>(const ArrayLayout&) const = default;
};
void wire_fields(auto& wire, ArrayLayout& it) { wire(it.type, it.lengths, it.strides); }

/// The type of a library's scratch space.
inline constexpr std::string_view scratch_type = "V1";

struct Memory {
  Id id = 0;
  MemoryKind kind = MemoryKind::device;
  std::uint64_t address = 0;
  std::int64_t size = 0;  ///< An array's is that of all its levels, packed.
  /// Of an array in texels, with 0 for an axis that it lacks. Of pitched memory, in bytes, rows and
  /// slices.
  Int3 extent{};
  std::int64_t pitch = 0;
  TexelFormat format;
  std::int64_t levels = 0;  ///< 0 unless it is mipmapped.
  bool is_layered = false;
  bool is_cube_map = false;
  bool is_marked = false;  ///< In its contents, the marker stands for what was never written.
  std::string name;        ///< Of a variable.
  std::uint32_t array_flags = 0;  ///< The driver's.
  Hash fresh = 0;  ///< What its content's hash would have been at the start, if that was taken.
  Id pool = 0;     ///< The memory that it is a part of. A part has no allocation of its own.
  ArrayLayout array;
  bool is_size_guessed = false;
};
void wire_fields(auto& wire, Memory& it) {
  wire(it.id, it.kind, it.address, it.size, it.extent, it.pitch, it.format, it.levels,
       it.is_layered, it.is_cube_map, it.is_marked, it.name, it.array_flags, it.fresh, it.pool,
       it.array, it.is_size_guessed);
}

enum class Backing : std::uint8_t { array, mipmapped_array, linear, pitched };
constexpr auto enum_names(Backing /*tag*/) {
  return name_list("array", "mipmapped-array", "linear", "pitched");
}

/// A texture object or a surface object.
struct TextureObject {
  Id id = 0;
  std::uint64_t handle = 0;
  bool is_surface = false;
  Backing backing = Backing::array;
  Id memory = 0;
  std::int64_t level = 0;  ///< If its array is one level of a mipmapped one.
  std::int64_t offset = 0;
  TexelFormat format;
  Int3 extent{1, 1, 1};  ///< In texels. Layers lie along z.
  std::int64_t pitch = 0;
  Descriptor descriptor;
  bool is_modelled = true;  ///< Not with sRGB, anisotropy or a view of another format.
  std::uint32_t flags = 0;  ///< These three are the driver's, and only a replay needs them.
  std::uint32_t max_anisotropy = 0;
  std::string view;  ///< A CUDA_RESOURCE_VIEW_DESC, or empty.
};
void wire_fields(auto& wire, TextureObject& it) {
  wire(it.id, it.handle, it.is_surface, it.backing, it.memory, it.level, it.offset, it.format,
       it.extent, it.pitch, it.descriptor, it.is_modelled, it.flags, it.max_anisotropy, it.view);
}

struct Kernel {
  struct Parameter {
    std::int64_t offset = 0;
    std::int64_t size = 0;
  };

  Id id = 0;
  std::string name;                   ///< Demangled, with the parameters' types if it has them.
  std::vector<Parameter> parameters;  ///< As far as they are known.
  std::int64_t most_threads = 0;      ///< In a block, given its registers. 0 if unknown.
  std::int64_t most_shared_bytes = 0;
  std::string symbol;   ///< Its name in its code.
  std::string library;  ///< "cuBLAS", if it is one of NVIDIA's libraries' own.
};
void wire_fields(auto& wire, Kernel::Parameter& it) { wire(it.offset, it.size); }
void wire_fields(auto& wire, Kernel& it) {
  wire(it.id, it.name, it.parameters, it.most_threads, it.most_shared_bytes, it.symbol, it.library);
}

/// Where the program made a call. The recorder gives a Python line or the frames of the stack, and
/// the stored capture has the line that those lead to.
struct Site {
  struct Frame {
    std::string module;
    std::uint64_t address = 0;
  };

  Id id = 0;
  std::vector<Frame> frames;
  std::string file;
  std::int64_t line = 0;
  std::string text;
};
void wire_fields(auto& wire, Site::Frame& it) { wire(it.module, it.address); }
void wire_fields(auto& wire, Site& it) { wire(it.id, it.frames, it.file, it.line, it.text); }

/// Memory is saved in pieces of this size, and each different piece only once.
inline constexpr std::int64_t piece_size = 1 << 16;

struct MemoryPiece {
  Hash hash = 0;
  std::string bytes;
};
void wire_fields(auto& wire, MemoryPiece& it) { wire(it.hash, it.bytes); }

/// All the bytes of a Memory at one time.
struct Content {
  Hash hash = 0;
  std::vector<Hash> pieces;
};
void wire_fields(auto& wire, Content& it) { wire(it.hash, it.pieces); }

/// How an event reaches some memory.
struct Use {
  enum class Route : std::uint8_t {
    source,
    destination,
    argument,
    stored  ///< Its pointer or handle was copied into other memory that the kernel can reach.
  };

  Route route = Route::argument;
  std::int64_t argument = 0;
  std::int64_t byte = 0;  ///< Within that argument.
  Id memory = 0;
  std::int64_t offset = 0;
  Id texture = 0;
  Hash before = 0;  ///< 0 if it was not saved.
  Hash after = 0;
  /// Where a check has put the marker into those two: the bytes that the program had.
  Hash unmarked_before = 0;
  Hash unmarked_after = 0;

  [[nodiscard]] Hash real_before() const { return unmarked_before != 0 ? unmarked_before : before; }
  [[nodiscard]] Hash real_after() const { return unmarked_after != 0 ? unmarked_after : after; }
};
constexpr auto enum_names(Use::Route /*tag*/) {
  return name_list("source", "destination", "argument", "stored");
}
void wire_fields(auto& wire, Use& it) {
  wire(it.route, it.argument, it.byte, it.memory, it.offset, it.texture, it.before, it.after,
       it.unmarked_before, it.unmarked_after);
}

/// One end of a copy.
struct Side {
  /// Where the call says that it is.
  enum class Place : std::uint8_t { host, device, array, anywhere };

  Place place = Place::anywhere;
  std::uint64_t address = 0;
  Id memory = 0;
  std::int64_t offset = 0;  ///< Of the address in that memory.
  std::int64_t level = 0;
  Int3 origin{};  ///< In bytes, rows and slices.
  std::int64_t pitch = 0;
  std::int64_t rows = 0;  ///< In a slice.
};
constexpr auto enum_names(Side::Place /*tag*/) {
  return name_list("host", "device", "array", "anywhere");
}
void wire_fields(auto& wire, Side& it) {
  wire(it.place, it.address, it.memory, it.offset, it.level, it.origin, it.pitch, it.rows);
}

/// Where the marker is left in some bytes. Padding between rows does not count.
struct Unwritten {
  std::int64_t bytes = 0;
  std::int64_t out_of = 0;
  std::int64_t first = 0;  ///< How many of those come before it.
  std::int64_t runs = 0;
  std::int64_t longest_run = 0;
};
void wire_fields(auto& wire, Unwritten& it) {
  wire(it.bytes, it.out_of, it.first, it.runs, it.longest_run);
}

/// One call of tex3D or its like, from voxscope/trace.cuh.
struct TracedFetch {
  std::uint64_t handle = 0;
  TextureKind function = TextureKind::array_3d;
  std::array<std::uint32_t, 3> block{};
  std::array<std::uint32_t, 3> thread{};
  Arguments arguments;     ///< For tex2Dgather, `index` is the channel.
  std::int64_t width = 0;  ///< Of each value in the result, in bytes.
  std::string result;
};
void wire_fields(auto& wire, TracedFetch& it) {
  Arguments& at = it.arguments;
  wire(it.handle, it.function, it.block, it.thread, at.x, at.y, at.z, at.index, at.lod, it.width,
       it.result);
}

/// A call that is listed by its name alone, because it failed.
struct OtherCall {};
/// One that may read and write any memory.
struct UnfollowedCall {
  std::string why;  ///< Of a graph.
};
struct Allocation {
  Id memory = 0;
};
struct Release {
  Id memory = 0;
};
struct TextureCreation {
  Id texture = 0;
};
struct TextureDestruction {
  Id texture = 0;
};
struct Copy {
  Side from;
  Side to;
  Int3 extent{0, 1, 1};  ///< In bytes, rows and slices.
  Unwritten unwritten;   ///< In what reached the host.
};
struct Fill {
  Side to;
  Int3 extent{0, 1, 1};
  std::uint32_t value = 0;
};
/// A __device__ or __constant__ one in a kernel's module, around a launch.
struct ModuleVariable {
  std::string name;
  std::uint64_t address = 0;
  Hash before = 0;
  Hash after = 0;
};
void wire_fields(auto& wire, ModuleVariable& it) { wire(it.name, it.address, it.before, it.after); }

struct KernelLaunch {
  Id kernel = 0;
  Int3 grid{};
  Int3 block{};
  std::int64_t shared_bytes = 0;
  std::string arguments;  ///< Their bytes, at the offsets of the kernel's parameters.
  std::vector<TracedFetch> fetches;
  Hash code = 0;  ///< The content that is its module's cubin, if that was saved.
  std::vector<ModuleVariable> variables;
  bool is_cooperative = false;
  Int3 cluster{};  ///< In blocks, if the call gave one.
  /// The addresses that seem to hold one of its textures' handles.
  std::vector<std::uint64_t> stored_handles;
  std::int64_t turn = 0;  ///< Among the launches of kernels with its name, from 1.
};
void wire_fields(auto& /*wire*/, OtherCall& /*call*/) {}
void wire_fields(auto& wire, UnfollowedCall& it) { wire(it.why); }
void wire_fields(auto& wire, Allocation& it) { wire(it.memory); }
void wire_fields(auto& wire, Release& it) { wire(it.memory); }
void wire_fields(auto& wire, TextureCreation& it) { wire(it.texture); }
void wire_fields(auto& wire, TextureDestruction& it) { wire(it.texture); }
void wire_fields(auto& wire, Copy& it) { wire(it.from, it.to, it.extent, it.unwritten); }
void wire_fields(auto& wire, Fill& it) { wire(it.to, it.extent, it.value); }
void wire_fields(auto& wire, KernelLaunch& it) {
  wire(it.kernel, it.grid, it.block, it.shared_bytes, it.arguments, it.fetches, it.code,
       it.variables, it.is_cooperative, it.cluster, it.stored_handles, it.turn);
}

struct Failure {
  int code = 0;  ///< The runtime and the driver number theirs alike.
  std::string name;
};
void wire_fields(auto& wire, Failure& it) { wire(it.code, it.name); }

using EventDetails = std::variant<OtherCall, UnfollowedCall, Allocation, Release, TextureCreation,
                                  TextureDestruction, Copy, Fill, KernelLaunch>;
inline void take_unknown_alternative(EventDetails& details) { details = UnfollowedCall{}; }

/// What runs its work in order: a stream, or a branch of a graph.
struct Queue {
  Id id = 0;                 ///< 0 where the order of work was not recorded.
  bool is_blocking = false;  ///< It and the legacy default stream wait for each other.
};
void wire_fields(auto& wire, Queue& it) { wire(it.id, it.is_blocking); }

/// From now on, `later` comes after all that `earlier` has been given or has waited for. Each is a
/// queue, a CUDA event, or one of these.
struct Ordering {
  static constexpr Id legacy_stream = 1;
  static constexpr Id host = 2;
  static constexpr Id all_work = 3;
  static constexpr Id blocking_streams = 4;
  static constexpr Id unknown = 5;  ///< As `earlier`: no more orderings were recorded.

  std::int64_t process = 0;
  Id earlier = 0;
  Id later = 0;
  bool replaces = false;  ///< `later` forgets what came before, as a recorded event does.
};
void wire_fields(auto& wire, Ordering& it) { wire(it.process, it.earlier, it.later, it.replaces); }

struct Event {
  std::string call;
  std::int64_t process = 0;
  std::int64_t thread = 0;
  std::uint64_t stream = 0;
  Id site = 0;
  EventDetails details;
  std::vector<Use> uses;
  std::optional<Failure> refusal;
  std::optional<Failure> fault;  ///< What the GPU met while it ran.
  bool was_awaited = false;      ///< The recorder saw it start and end.
  bool has_company = false;      ///< Another thread gave the GPU work meanwhile.
  bool is_in_graph =
      false;  ///< It was put into a graph, and did not run. Older captures list such.
  bool is_graph_node = false;  ///< It ran as a part of a graph.
  Queue queue;
  std::int64_t number = 0;  ///< Among its process's events, listed or not, from 1.

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&details);
  }
  [[nodiscard]] const std::optional<Failure>& failure() const { return refusal ? refusal : fault; }
  [[nodiscard]] bool ran() const { return !refusal && !is_in_graph; }
};
void wire_fields(auto& wire, Event& it) {
  wire(it.call, it.process, it.thread, it.stream, it.site, it.details, it.uses, it.refusal,
       it.fault, it.was_awaited, it.has_company, it.is_in_graph, it.is_graph_node, it.queue,
       it.number);
}

/// The program asked for the last error and got this one, or asked for this one's text.
struct ErrorCheck {
  int code = 0;
};
void wire_fields(auto& wire, ErrorCheck& it) { wire(it.code); }

/// Something that the recorder did not follow.
struct Gap {
  enum class Kind : std::uint8_t {
    no_callbacks,  ///< `detail` says why.
    over_budget,
    over_count,
    still_running,
    no_arguments,
    reached_otherwise,  ///< Memory is exported, or reached through many pointers.
    too_many_events,    ///< `detail` is how many are not listed.
    disk_full,
    recorder_failed,  ///< `detail` says how.
    later_records,    ///< Of kinds that this release does not know.
    unchecked         ///< `detail` is a sentence that says what, and why.
  };

  Kind kind = Kind::no_callbacks;
  std::string detail;
};
constexpr auto enum_names(Gap::Kind /*tag*/) {
  return name_list("no-callbacks", "over-budget", "over-count", "still-running", "no-arguments",
                   "reached-otherwise", "too-many-events", "disk-full", "recorder-failed",
                   "later-records", "unchecked");
}
void wire_fields(auto& wire, Gap& it) { wire(it.kind, it.detail); }

/// What is to be saved, in each process.
struct Settings {
  std::int64_t budget = std::int64_t{512} << 20;  ///< In bytes, before they are compressed.
  std::int64_t skip = 0;                          ///< Launches of each kernel to pass over,
  std::int64_t count = 1000;                      ///< and how many to save then.
  std::vector<std::string> kernels;               ///< Only those whose name holds one of these.
  bool marks = false;                             ///< Fresh memory is filled with the marker.
  bool checks = false;   ///< Launches are replayed once the program has ended.
  bool watches = false;  ///< Every launch is checked on the GPU for NaN and infinity.
};
void wire_fields(auto& wire, Settings& it) {
  wire(it.budget, it.skip, it.count, it.kernels, it.marks, it.checks, it.watches);
}

/// The first record of a capture.
struct ProgramRun {
  std::vector<std::string> command;
  Settings settings;
  int status = 0;
  int signal = 0;  ///< That ended the program, or 0.
};
void wire_fields(auto& wire, ProgramRun& it) {
  wire(it.command, it.settings, it.status, it.signal);
}

/// One thread's access to global memory.
struct Accessor {
  enum class Action : std::uint8_t { read, write, atomic };

  Int3 block{};
  Int3 thread{};
  Action action = Action::read;
  std::string place;  ///< "blur.cu:12", if its code has line information.
};
constexpr auto enum_names(Accessor::Action /*tag*/) { return name_list("read", "write", "atomic"); }
void wire_fields(auto& wire, Accessor& it) { wire(it.block, it.thread, it.action, it.place); }

/// The first of its kind that the traced replay of a launch made in some memory.
struct BadAccess {
  enum class Kind : std::uint8_t {
    race,
    out_of_bounds,
    uninitialized_read,
    uninitialized_copy  ///< The values are only passed on.
  };

  Kind kind = Kind::race;
  std::uint64_t event = 0;
  Id memory = 0;
  std::string variable;           ///< In its place, one of the kernel's module.
  std::int64_t offset = 0;        ///< Out of bounds, it is negative or too large.
  std::vector<Accessor> threads;  ///< Two for a race, and otherwise one.
  std::int64_t count = 0;  ///< Of the addresses that are affected, as far as they were traced.
};
constexpr auto enum_names(BadAccess::Kind /*tag*/) {
  return name_list("race", "out-of-bounds", "uninitialized-read", "uninitialized-copy");
}
void wire_fields(auto& wire, BadAccess& it) {
  wire(it.kind, it.event, it.memory, it.variable, it.offset, it.threads, it.count);
}

/// Whether a launch that was given NaN also makes one in a replay without those.
struct NanReplay {
  std::uint64_t event = 0;
  Id memory = 0;  ///< 0 if it makes none.
  std::int64_t offset = 0;
  std::int64_t count = 0;
};
void wire_fields(auto& wire, NanReplay& it) { wire(it.event, it.memory, it.offset, it.count); }

/// Whether the traced replay of a launch touches what another event writes.
struct TouchReplay {
  std::uint64_t event = 0;
  std::uint64_t writer = 0;
  Id memory = 0;
  bool touches = false;
};
void wire_fields(auto& wire, TouchReplay& it) { wire(it.event, it.writer, it.memory, it.touches); }

using Record = std::variant<ProgramRun, Memory, TextureObject, Kernel, Site, MemoryPiece, Content,
                            Event, ErrorCheck, Gap, BadAccess, Ordering, NanReplay, TouchReplay>;
inline void take_unknown_alternative(Record& record) { record = Gap{Gap::Kind::later_records}; }

}  // namespace voxscope::capture
