#pragma once

#include "capture/recorder/known_kernels.hpp"
#include "capture/recorder/modules.hpp"
#include "capture/recorder/sites.hpp"
#include "capture/recorder/snapshots.hpp"

namespace voxscope::capture {

/// A call of the program's, between its start and its end.
struct ApiCall {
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

  /// These come before the call, with the event's details filled in.
  void begin_transfer(ApiCall& call);
  void begin_launch(ApiCall& call, CUfunction function, void** arguments, void** extra);
  void describe_launch(ApiCall& call, const Kernel& kernel, void** arguments, void** extra);
  /// After a transfer or a launch.
  void end_work(ApiCall& call, bool succeeded);
  /// After an allocation. With a stream, it is one in that stream's order.
  void add_memory(ApiCall& call, Memory memory, std::vector<CUarray> arrays = {},
                  bool is_in_stream = false);

  void list(Event event);
  [[nodiscard]] bool would_list_failure(const std::string& call, int code) const;
  void note_error_check(int code);
  void forget_context(CUcontext context);

  Journal journal;
  Resources resources{journal};
  Kernels kernels;
  Modules modules;
  /// While a stream is being captured into a graph, most calls of the recorder's would spoil it.
  std::multiset<CUstream> capturing_streams;

 private:
  /// Null while the GPU must be left alone.
  Gpu* usable_gpu();
  [[nodiscard]] bool is_capturing(CUstream stream) const;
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
  Sites sites_{journal};
  std::map<CUcontext, Gpu> gpus_;
  int times_given_up_ = 0;
  std::uint64_t work_ = 0;  ///< How many transfers and launches have begun.
  std::uint64_t work_under_way_ = 0;
  bool is_tracing_ = false;

  std::int64_t listed_ = 0;
  std::optional<Event> last_unlisted_launch_;
  std::map<std::string, std::int64_t> sites_taken_;  ///< By the name of the call.
  std::map<std::pair<std::string, int>, int> failures_;
  std::set<int> unchecked_codes_;
};

Failure driver_failure(CUresult result);
Failure runtime_failure(int code);

}  // namespace voxscope::capture
