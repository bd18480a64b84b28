#pragma once

#include <functional>
#include <map>
#include <memory>

#include "base/os/files.hpp"

namespace voxscope {

/// The files that are like one of them, each with the files that go with it. They are in one
/// folder, or each case has a folder of its own.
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
  /// From a case's path to that of a file which goes with it.
  using Follow = std::function<Path(const Path&)>;

  [[nodiscard]] Case at(std::size_t index) const;

  std::shared_ptr<const std::vector<std::string>> paths;  ///< In the order of their names.
  std::size_t present = 0;
  std::map<std::string, Follow> followers;  ///< As Case::files.
  std::optional<FileStamp> folder_stamp;    ///< `paths` hold for as long as this
  std::size_t open_files = 0;               ///< and the number of the other files do.
};

/// `others` are the files that are open with `present`. For any thread. Throws InputError.
CaseList list_cases(const std::string& present, const std::vector<std::string>& others,
                    const CaseList& earlier = {});

}  // namespace voxscope
