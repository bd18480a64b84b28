#include "session/log.hpp"

#include "base/error.hpp"

namespace voxscope {

void MessageLog::record(const Diagnostic& diagnostic) {
  constexpr std::size_t most_entries = 1000;
  entries_.push_back({diagnostic, std::time(nullptr)});
  if (entries_.size() > most_entries) entries_.pop_front();
}

void MessageLog::tell(const Diagnostic& message) {
  constexpr std::size_t most_messages = 3;
  record(message);
  std::erase_if(messages_, [&](const Diagnostic& it) {
    return it == message || (it.level == Level::note && it.code == message.code);
  });
  messages_.add(message);
  if (messages_.size() > most_messages) messages_.erase(messages_.begin());
}

void MessageLog::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    tell(diagnostic_of(error));
  }
}

void MessageLog::withdraw(Code code) {
  std::erase_if(messages_, [code](const Diagnostic& it) { return it.code == code; });
}

void MessageLog::withdraw_errors() {
  std::erase_if(messages_, [](const Diagnostic& it) { return it.level == Level::error; });
}

void MessageLog::follow(const Diagnostics& standing, bool is_loading) {
  for (const Diagnostic& notice : standing) {
    if (!standing_.holds(notice)) record(standing_.emplace_back(notice));
  }
  if (is_loading) return;
  standing_ = standing;
  std::erase_if(dismissed_, [&](const Diagnostic& it) { return !standing.holds(it); });
}

void MessageLog::dismiss(const Diagnostic& diagnostic) {
  if (std::erase(messages_, diagnostic) == 0) dismissed_.add(diagnostic);
}

}  // namespace voxscope
