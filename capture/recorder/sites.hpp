#pragma once

#include <map>

#include "capture/recorder/journal.hpp"

namespace voxscope::capture {

/// "cuBLAS", if the calling thread is inside one of NVIDIA's libraries.
std::string calling_library();

/// The places in the program from which it calls CUDA.
class Sites {
 public:
  explicit Sites(Journal& journal) : journal_(&journal) {}

  /// Of the calling thread. In Python, it takes hundreds of microseconds.
  Id here();
  /// 0 where it would take that long each time.
  Id here_if_quick();

 private:
  Journal* journal_;
  std::map<std::vector<void*>, Id> by_stack_;
  std::map<std::pair<std::string, std::int64_t>, Id> by_line_;
  std::map<std::vector<void*>, Id> by_python_frames_;
  std::vector<void*> python_frames_;
};

}  // namespace voxscope::capture
