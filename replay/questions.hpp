// What a replay can tell about a launch. Those that run it throw InputError if it fails.
#pragma once

#include "capture/reading/contents.hpp"
#include "replay/replayer.hpp"

namespace voxscope::replay {

Wanted all_results(const SavedLaunch& launch);

/// A launch with only the true handles among the words that look like one. Where there is a choice,
/// it is the first that gives the recorded results. Throws InputError.
SavedLaunch prepared_launch(const std::shared_ptr<const capture::Capture>& capture,
                            std::size_t event, Replayer& replayer, const Progress& progress,
                            std::shared_ptr<const KernelCode> known = nullptr);

struct ChangedBytes {
  std::size_t memory;
  std::int64_t bytes;
  std::int64_t first;
};

/// From the recorded results, for the memories that both have.
std::vector<ChangedBytes> differences(const capture::Capture& capture, const SavedLaunch& launch,
                                      const Outcome& outcome);

/// For a run with no edit and with all results: empty if it gave the recorded bits, and otherwise a
/// sentence.
std::string why_unfaithful(const capture::Capture& capture, std::size_t event,
                           const SavedLaunch& launch, const Outcome& outcome);

capture::Accessor accessor_of(const SavedLaunch& launch, const KernelCall& call, const Trace& trace,
                              const Access& access);

struct WritingThread {
  std::uint64_t number;  ///< As in Access.
  capture::Accessor accessor;
};

/// Each thread once, in the order of their numbers.
std::vector<WritingThread> writers_of(Replayer& replayer, const SavedLaunchPtr& launch,
                                      const KernelCall& call, std::size_t memory,
                                      const capture::Span& bytes, const Progress& progress);

/// Those of one thread, by its number. Empty unless the kernel was built with voxscope/trace.cuh.
std::vector<capture::TracedFetch> fetches_by(Replayer& replayer, const SavedLaunchPtr& launch,
                                             const KernelCall& call, std::uint64_t thread,
                                             const Progress& progress);

}  // namespace voxscope::replay
