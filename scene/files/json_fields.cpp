#include "scene/files/json_fields.hpp"

#include <algorithm>
#include <set>

namespace voxscope {

Json parse_json(std::string_view text) {
  constexpr std::size_t longest = 16 << 20;
  static constexpr int deepest = 16;
  static constexpr int most_keys = 8192;
  if (text.size() > longest) refuse("it is over the limit of {} bytes", longest);
  int keys = 0;
  std::array<std::set<std::string>, deepest + 2> seen;  // In the open object at each depth.
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& value) {
      if (depth > deepest) refuse("it nests deeper than {}", deepest);
      const bool counts =
          event == Json::parse_event_t::key || event == Json::parse_event_t::object_start;
      if (counts && ++keys > most_keys) refuse("it has more than {} keys", most_keys);
      const auto level = static_cast<std::size_t>(depth);
      if (event == Json::parse_event_t::object_start) seen[level + 1].clear();
      if (event == Json::parse_event_t::key && !seen[level].insert(value.get<std::string>()).second)
        refuse("it has the key {} twice in one object", excerpt(value.get<std::string>()));
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse("it is not valid JSON: {}", message.substr(message.find(']') + 2, 200));
  }
}

void JsonWriter::operator()(const char* key, std::string& text) {
  const Json& json = object_[key] = text;
  const auto dumped = [&](Json::error_handler_t way) { return json.dump(-1, ' ', false, way); };
  if (dumped(Json::error_handler_t::ignore) == dumped(Json::error_handler_t::replace)) return;
  object_[fmt::format("{}_bytes", key)] = std::vector<std::uint8_t>(text.begin(), text.end());
}

void JsonReader::operator()(const char* key, std::string& text) {
  take(key, text, {});
  std::optional<std::vector<std::uint8_t>> bytes;
  take(fmt::format("{}_bytes", key).c_str(), bytes, {.least = 0, .most = UINT8_MAX});
  if (bytes) text.assign(bytes->begin(), bytes->end());
}

JsonReader::JsonReader(const Json& object, std::string where)
    : object_(&object), where_(std::move(where)) {
  require(object.is_object(), where_, "an object");
}

const Json* JsonReader::find(const char* key) {
  known_.emplace_back(key);
  const auto found = object_->find(key);
  return found == object_->end() ? nullptr : &*found;
}

std::string JsonReader::path_to(std::string_view key) const {
  return fmt::format("{}{}{}", where_, where_.empty() ? "" : ".", key);
}

void JsonReader::refuse_unknown_keys() const {
  for (const auto& [key, value] : object_->items()) {
    if (std::ranges::count(known_, key) == 0)
      refuse("{} is not a known key", excerpt(path_to(key)));
  }
}

void JsonReader::require(bool holds, const std::string& where, std::string_view expected) {
  if (!holds) refuse("{} must be {}", where.empty() ? "it" : where, expected);
}

double JsonReader::read_number(const Json& json, const std::string& where, const Bounds& bounds) {
  std::optional<double> number;
  if (json.is_number()) number = json.get<double>();
  if (json.is_string() && !bounds.apply) number = parse_number<double>(json.get<std::string>());
  if (!number) refuse("{} must be a number", where);
  if (bounds.apply && (*number < bounds.least || *number > bounds.most)) {
    refuse("{} must be from {:g} to {:g}", where, bounds.least, bounds.most);
  }
  return *number;
}

std::size_t JsonReader::read_name(const Json& json, std::span<const std::string_view> names,
                                  const std::string& where) {
  const auto found = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
  require(found != names.end(), where, fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace voxscope
