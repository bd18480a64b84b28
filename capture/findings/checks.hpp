// The checks behind examine(), one for each file here.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>

#include "capture/findings/findings.hpp"
#include "capture/reading/describe.hpp"
#include "capture/reading/items.hpp"

namespace voxscope::capture {

class Examination {
 public:
  Examination(const Capture& examined, Progress& progress)
      : capture(examined), progress_(&progress) {}

  /// Findings of one kind and level that have the same `cause` are counted, and the first is kept.
  void add(const std::string& cause, Finding finding);
  /// Calls `check(index, event)` for each event.
  void for_each_event(const std::function<void(std::size_t, const Event&)>& check) const;
  /// The kernel or the call, and where it was made.
  [[nodiscard]] std::string origin_of(const Event& event) const;

  const Capture& capture;
  Report report;

 private:
  Progress* progress_;
  std::map<std::tuple<FindingKind, Level, std::string>, std::size_t> by_cause_;
};

/// Whether it comes from work on the GPU, and then fails every later call.
bool is_kernel_fault(int code);

void find_refusals(Examination& examination);
void find_faults(Examination& examination);
void find_unwritten(Examination& examination);
void find_unread(Examination& examination);
void find_new_nans(Examination& examination);
void find_missing_waits(Examination& examination);
/// It comes last, since it takes over the findings that such a width has caused.
void blame_widths_in_elements(Examination& examination);
void find_texture_mistakes(Examination& examination);
void find_bad_accesses(Examination& examination);
void find_fetch_mistakes(Examination& examination);

/// A cause with its fix, and the lesson that shows it.
struct Reason {
  std::string text;
  std::string lesson;
};

/// With a capital.
std::string as_sentence(std::string text);

}  // namespace voxscope::capture
