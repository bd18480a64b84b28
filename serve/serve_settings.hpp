#pragma once

#include <optional>
#include <string>
#include <vector>

namespace voxscope::serve {

struct ServeSettings {
  std::string address = "127.0.0.1";
  std::optional<int> port;  ///< 0 is any free one. By default the usual one, if that is free.
  std::vector<std::string> allowed_hosts;
  bool is_in_notebook = false;
};

}  // namespace voxscope::serve
