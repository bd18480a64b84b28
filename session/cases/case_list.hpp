#pragma once

#include <map>

#include "base/os/files.hpp"

namespace voxscope {

/// The files of a folder that are like one of them, each with the files that go with it.
struct CaseList {
  struct File {
    std::string path;
    bool exists = true;
  };
  struct Case {
    std::string path;
    /// By the path that each has in the present case. Those that stay as they are are left out.
    std::map<std::string, File> files;
  };

  std::vector<Case> cases;  ///< In the order of their names.
  std::size_t present = 0;
};

/// `others` are the files that are open with `present`. For any thread. Throws InputError.
CaseList list_cases(const std::string& present, const std::vector<std::string>& others);

}  // namespace voxscope
