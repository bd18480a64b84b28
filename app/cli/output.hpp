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
/// The entries of an empty list at the top of some JSON. They are made as they are printed, one to
/// a line, since all of them at once would take much time and memory.
struct LongList {
  std::string_view key;
  std::size_t size = 0;
  std::function<Json(std::size_t)> entry;
};

/// With all that was told, after `more`, as "diagnostics".
void print_json(Json json, Diagnostics more = {}, const LongList& long_list = {});
Json texts_json(const Diagnostics& diagnostics);

struct Instant;
/// "steps", "times" and "time_unit". Each is null unless all of the frames have one.
Json instants_json(std::span<const Instant> frames);

}  // namespace voxscope
