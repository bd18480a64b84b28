// Where two runs of a program part.
#pragma once

#include "base/diagnostic.hpp"
#include "base/progress.hpp"
#include "capture/diff/cause.hpp"
#include "capture/diff/launch_pairs.hpp"

namespace voxscope::capture {

/// The first launch whose results differ.
struct Parting {
  LaunchPair events;
  std::string kernel;
  Difference difference;  ///< Over all of its results.
  /// The result that differs most, in A and in B, unless that is a variable.
  std::optional<std::pair<Item, Item>> items;
  Cause cause = Cause::kernel;
  std::string text;  ///< What differs, and why.
};

struct RunDiff {
  std::optional<Parting> first;
  std::int64_t equal = 0;  ///< These count the launches before that one.
  std::int64_t unseen = 0;
  bool is_complete = true;  ///< Nothing before it, or else at all, is hidden from the comparison.
  Diagnostics notices;
  std::vector<LaunchPair> pairs;

  /// A sentence or two.
  [[nodiscard]] std::string verdict() const;
};

/// Values count as equal if they differ by no more than the tolerance. Throws InputError for a
/// damaged capture.
RunDiff compare_runs(const Capture& a, const Capture& b, double tolerance, Progress& progress);

/// What stands for an item of A in a launch of B.
std::optional<Item> counterpart_of(const Capture& a, const Item& item, const Capture& b,
                                   std::size_t event_b);

}  // namespace voxscope::capture
