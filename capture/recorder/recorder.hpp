#pragma once

#include "capture/recorder/graphs/graph_nodes.hpp"
#include "capture/recorder/sites.hpp"
#include "capture/recorder/watch/watch.hpp"
#include "capture/recorder/work_order.hpp"

namespace voxscope::capture {

/// A call of the program's, between its start and its end.
struct ApiCall {
  /// What the host waits for in it.
  enum class Wait : std::uint8_t { nothing, stream, all_work };

  const void* parameters = nullptr;
  const char* symbol = nullptr;  ///< Of the kernel that it launches.
  bool has_own_default_stream = false;
  /// The runtime's call that this one of the driver's is part of. Empty and null if there is none.
  std::string_view outer_name;
  const void* outer_parameters = nullptr;

  Event event;
  bool is_listed = true;
  CUstream stream = nullptr;
  bool is_awaited = false;
  std::uint64_t work_before = 0;
  CUdeviceptr trace_variable = 0;
  std::shared_ptr<LiveModule> module;  ///< Of a launch whose code is saved.
  std::vector<Id> freed;
  std::span<const PoolArray> known_arrays;  ///< Of a graph's node.
  bool is_passed_over = false;  ///< It only goes into a graph, or is a compiler's trial.
  Watch::Ticket ticket;
  Wait wait = Wait::nothing;

  void set_stream(CUstream given) {
    stream = given == nullptr && has_own_default_stream ? CU_STREAM_PER_THREAD : given;
    event.stream = reinterpret_cast<std::uint64_t>(stream);
  }
};

/// Decides what is saved around a call, and writes its event. One thread at a time, and never
/// across the program's own call, which may be waiting for another thread.
class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, const Settings& settings);

  [[nodiscard]] bool can_watch() const { return settings_.watches && capturing_streams.empty(); }

  /// These come before the call, with the event's details filled in.
  void begin_transfer(ApiCall& call);
  void begin_launch(ApiCall& call, CUfunction function, void** arguments, void** extra);
  void describe_launch(ApiCall& call, const Kernel& kernel, void** arguments, void** extra);
  /// After a transfer or a launch.
  void end_work(ApiCall& call, bool succeeded);
  /// After any call, with its outcome in its event, which this may take.
  void end_call(ApiCall& call, bool is_listed);
  /// After an allocation. With a stream, it is one in that stream's order.
  void add_memory(ApiCall& call, Memory memory, std::vector<CUarray> arrays = {},
                  bool is_in_stream = false);

  void add_pool_array(PoolArray array, bool may_be_fresh);
  /// The symbol may be null.
  std::shared_ptr<LiveKernel> kernel_for(CUfunction handle, const char* symbol);
  [[nodiscard]] bool is_capturing(CUstream stream) const;
  /// Whether the GPU is still checking launches that the call will wait for.
  bool is_watch_busy(const ApiCall& call);
  /// Before a context or the process ends.
  void finish_watching();

  [[nodiscard]] bool would_list_failure(const std::string& call, int code) const;
  void note_error_check(int code);
  void forget_context(CUcontext context);

  Journal journal;
  Resources resources{journal};
  Kernels kernels;
  Modules modules;
  Pools pools{resources};
  Sites sites{journal};
  WorkOrder order{journal};
  Graphs graphs;
  Watch watch{journal, resources, snapshots_, gpus_};
  /// Where reserved addresses begin. Pieces that are mapped side by side join, but not across
  /// these.
  std::set<std::uint64_t> reservation_starts;
  int compilations = 0;  ///< Of JAX's that are under way. Their calls are not recorded.
  /// While a stream is being captured into a graph, most calls of the recorder's would spoil it.
  std::multiset<CUstream> capturing_streams;

 private:
  /// Null while the GPU must be left alone.
  Gpu* usable_gpu();
  void list(Event& event);
  /// Returns false for work that is passed over.
  bool begin_work(ApiCall& call);
  void begin_saving(ApiCall& call, const LiveKernel& live, CUfunction function);
  void add_stored_uses(ApiCall& call);
  void note_origin(const ApiCall& call);
  void prepare_fresh(ApiCall& call, LiveMemory& live, bool is_in_stream);
  void begin_awaiting(ApiCall& call);
  void end_awaiting(ApiCall& call, Gpu& gpu);
  bool await(Gpu& gpu, CUstream stream);
  void save_uses(Gpu& gpu, Event& event, Hash Use::* content);
  void save_module(ApiCall& call, const LiveKernel& kernel);
  void save_variables(Gpu& gpu, const ApiCall& call, KernelLaunch& launch);
  void look_at_host_side(ApiCall& call);

  Settings settings_;
  Snapshots snapshots_;
  Gpus gpus_;
  int times_given_up_ = 0;
  std::uint64_t work_ = 0;  ///< How many transfers and launches have begun.
  std::uint64_t work_under_way_ = 0;
  bool is_tracing_ = false;

  std::int64_t events_ = 0;
  std::int64_t listed_ = 0;
  std::optional<Event> last_unlisted_launch_;
  std::map<std::string, std::int64_t> sites_taken_;  ///< By the name of the call.
  std::map<std::pair<std::string, int>, int> failures_;
  std::set<int> unchecked_codes_;
};

/// For what a framework tells it, from any thread and outside any call of CUDA's.
void with_recorder(const std::function<void(Recorder&)>& act);

Failure runtime_failure(int code);

}  // namespace voxscope::capture
