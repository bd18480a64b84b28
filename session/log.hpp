#pragma once

#include <ctime>
#include <deque>
#include <functional>

#include "base/diagnostic.hpp"

namespace voxscope {

/// All that the user has been told, and which of that is still in a banner.
class MessageLog {
 public:
  struct Entry : Diagnostic {
    std::time_t time;
  };

  /// Of something that has happened. A note takes the place of the last one of its kind.
  void tell(const Diagnostic& message);
  /// Tells of what `action` throws.
  void attempt(const std::function<void()>& action);
  void withdraw(Code code);
  void withdraw_errors();
  /// Of all that holds at present, such as how a layer was read. One that goes and comes back is
  /// news again, but a load may only be interrupting it.
  void follow(const Diagnostics& standing, bool is_loading);
  void dismiss(const Diagnostic& diagnostic);

  [[nodiscard]] bool is_dismissed(const Diagnostic& notice) const {
    return dismissed_.holds(notice);
  }
  /// The latest few that were told, and are not dismissed.
  [[nodiscard]] const Diagnostics& messages() const { return messages_; }
  /// The oldest comes first.
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  /// Without a banner.
  void record(const Diagnostic& diagnostic);

 private:
  std::deque<Entry> entries_;
  Diagnostics messages_;
  Diagnostics standing_;
  Diagnostics dismissed_;
};

}  // namespace voxscope
