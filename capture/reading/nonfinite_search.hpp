#pragma once

#include <deque>
#include <set>

#include "capture/reading/nonfinite.hpp"
#include "capture/reading/shape.hpp"

namespace voxscope::capture {

/// A saved launch, with its memory read.
struct LaunchFloats {
  std::vector<const Use*> uses;  ///< One for each of the arrays.
  std::vector<JudgedArray> arrays;
  std::deque<std::string> bytes;
  std::optional<Verdict> nans;
  std::optional<Verdict> infinities;
};

/// Judges the launches of a capture, in their order. Throws InputError.
class NonfiniteSearch {
 public:
  explicit NonfiniteSearch(const Capture& capture);

  /// Empty for nearly all events, which it tells from the pieces alone.
  std::optional<LaunchFloats> judge(std::size_t event, bool wants_infinities);

 private:
  struct Code {
    std::string bytes;
    Cubin cubin{bytes};
  };

  /// Of the pieces that it has changed.
  Tallies tallies_of(std::size_t event, std::span<const Use* const> uses);
  [[nodiscard]] Numbers numbers_at(std::size_t event, const Use& use) const;
  const Cubin::Function* code_of(const KernelLaunch& launch);

  const Capture* capture_;
  /// By the process: the thread that runs a GradScaler's check.
  std::map<std::int64_t, std::int64_t> scaling_threads_;
  std::map<std::pair<Hash, Numbers>, Tallies> in_pieces_;
  std::set<std::tuple<Id, Id, std::uint64_t, std::uint64_t>> judged_;  ///< Kernel, site and counts.
  std::map<Hash, Code> codes_;
};

}  // namespace voxscope::capture
