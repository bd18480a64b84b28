#pragma once

#include "base/os/child_process.hpp"
#include "base/os/storage.hpp"
#include "base/progress.hpp"
#include "replay/saved_launch.hpp"
#include "sampling/backend.hpp"

namespace voxscope::replay {

/// A kernel that runs for longer is stopped. The recorder saves none that takes over 2 s.
inline constexpr int most_seconds_a_run = 5;

/// Every main() that replays calls this first. In the replaying process it does not return.
void serve_if_replaying(int argc, const char* const* argv);

struct Wanted {
  std::vector<std::size_t> results;  ///< Memories, by their places in the launch.
  std::optional<Tracing> tracing;
  std::optional<std::uint64_t> fetching_thread;  ///< Its kernel must have a fetch log.
  Backend* gpu = nullptr;  ///< A single large result then reaches it without leaving the GPU.
};

struct Outcome {
  std::string failure;  ///< Why the kernel has no results, as the end of a sentence.
  bool has_faulted = false;
  bool has_moved = false;
  std::vector<std::shared_ptr<const Storage>> results;  ///< For each memory. Null if not wanted.
  Trace trace;
  std::shared_ptr<const Storage> write_counts;  ///< 32 bits for each value.
  std::vector<capture::TracedFetch> fetches;    ///< Of that thread, and of some others.
};

/// Runs launches in another process, which it starts again whenever that has ended. For one thread
/// at a time. Everything throws InputError if this machine or this launch is not fit for it.
class Replayer {
 public:
  explicit Replayer(bool wants_tracing = true) : wants_tracing_(wants_tracing) {}

  const Machine& machine(const Progress& progress);
  /// Whether it is for this GPU.
  bool can_run(const KernelCode& code, const Progress& progress);
  Outcome run(const SavedLaunchPtr& launch, const KernelCall& call, const Wanted& wanted,
              const Progress& progress);
  CompileAnswer compile(CompileRequest request, const Progress& progress);

 private:
  struct Process {
    FileDescriptor socket;
    ChildProcess child;
    Machine machine;
    SavedLaunchPtr staged;
    bool has_moved = false;
    std::shared_ptr<const void> code;  ///< It is loaded only when a run needs it.
    std::unique_ptr<ImportedMemory> handover;
  };
  struct Shared;

  void start(const Progress& progress);
  void stage(const SavedLaunchPtr& launch, const Progress& progress);
  /// Empty if the time runs out, which ends the process.
  template <class Expected>
  std::optional<Expected> ask(decltype(Request::what) what, int seconds, const Progress& progress);
  std::shared_ptr<Shared> share(std::int64_t size);
  /// Null if the GPU cannot take it.
  std::shared_ptr<const Storage> take_over(const RunAnswer& answer, std::int64_t size,
                                           Backend& gpu);

  bool wants_tracing_;
  bool can_hand_over_ = true;
  std::string why_no_tracing_ = "it was not asked for";
  std::optional<Process> process_;
  std::vector<std::shared_ptr<Shared>> shared_;  ///< One that nobody else holds is used again.
  std::uint64_t last_id_ = 0;
};

}  // namespace voxscope::replay
