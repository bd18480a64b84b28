#pragma once

#include <map>

#include "capture/recorder/journal.hpp"

namespace voxscope::capture {

/// The places in the program from which it calls CUDA.
class Sites {
 public:
  explicit Sites(Journal& journal) : journal_(&journal) {}

  /// Of the calling thread. It takes tens of microseconds.
  Id here();

 private:
  Journal* journal_;
  std::map<std::vector<void*>, Id> by_stack_;
  std::map<std::pair<std::string, std::int64_t>, Id> by_line_;
};

}  // namespace voxscope::capture
