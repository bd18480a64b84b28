// What a command tells besides its result, and its result as JSON. Any thread may call these.
#pragma once

#include "scene/files/json_fields.hpp"

namespace voxscope {

/// Prints it on standard error, and keeps it for the JSON.
void tell(const Diagnostic& diagnostic);

/// A capture may come from anywhere, and must not be able to steer a terminal.
std::string printable(std::string text);

/// Indented. Bytes of the user's text that are not UTF-8 are replaced.
std::string json_text(const Json& json);
/// With all that was told, after `more`, as "diagnostics".
void print_json(Json json, Diagnostics more = {});
Json texts_json(const Diagnostics& diagnostics);

}  // namespace voxscope
