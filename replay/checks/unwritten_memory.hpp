#pragma once

#include <set>

#include "capture/reading/spans.hpp"

namespace voxscope::replay {

/// Follows, event by event, which bytes nothing has written yet, and puts the marker there in a
/// copy of the capture. Memory that changes in a way that it cannot account for counts as written.
class UnwrittenMemory {
 public:
  UnwrittenMemory(const capture::Capture& capture, capture::FileWriter& file)
      : capture_(&capture), file_(&file) {}

  /// These two come around each event, which they change. In between, what a launch wrote is told
  /// by set() or forget(); without that, it wrote all that it may have.
  void begin(capture::Event& event);
  void end(capture::Event& event);

  /// Null if all of it is written.
  [[nodiscard]] const capture::Spans* in(capture::Id memory) const;
  void set(capture::Id memory, capture::Spans unwritten);
  void forget(capture::Id memory) { followed_.erase(memory); }
  void forget_all() { followed_.clear(); }

 private:
  struct Followed {
    capture::Spans unwritten;
    capture::Hash content = 0;
    bool is_settled = false;  ///< For the present launch.
  };

  void follow_from_start(const capture::Memory& memory);
  void follow_copy(capture::Copy& copy);
  void mark(capture::Id memory, capture::Hash& content, capture::Hash& unmarked);

  const capture::Capture* capture_;
  capture::FileWriter* file_;
  std::map<capture::Id, Followed> followed_;
  std::set<capture::Id> seen_parts_;
  std::map<std::string, capture::Hash> marked_pieces_;  ///< By the piece and its spans.
};

}  // namespace voxscope::replay
