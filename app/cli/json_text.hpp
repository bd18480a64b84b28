#pragma once

#include "scene/files/json_fields.hpp"

namespace voxscope {

/// Indented. Bytes of the user's text that are not UTF-8 are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace voxscope
