#include "app/cli/output.hpp"

#include <mutex>

#include "base/os/process.hpp"
#include "engine/loading/timeline.hpp"

namespace voxscope {
namespace {

std::mutex telling;
Diagnostics told;

}  // namespace

void tell(const Diagnostic& diagnostic) {
  const std::scoped_lock lock(telling);
  print_diagnostic(diagnostic);
  told.add(diagnostic);
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == 127; },
      ' ');
  return text;
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

void print_json(Json json, Diagnostics more, const LongList& long_list) {
  const std::scoped_lock lock(telling);
  more.add(told);
  Json& list = json["diagnostics"] = Json::array();
  for (const Diagnostic& it : more) {
    list.push_back({{"code", name_of(it.code)},
                    {"level", name_of(it.level)},
                    {"source", it.source.empty() ? Json() : Json(it.source)},
                    {"text", it.text}});
  }
  const std::string text = json_text(json);
  const std::string opening = fmt::format("\n  \"{}\": [", long_list.key);
  const std::size_t gap = long_list.size == 0 ? 0 : text.find(opening) + opening.size();
  fmt::print("{}", text.substr(0, gap));
  for (std::size_t i = 0; i < long_list.size; ++i)
    fmt::print("\n    {}{}",
               long_list.entry(i).dump(-1, ' ', false, Json::error_handler_t::replace),
               i + 1 < long_list.size ? "," : "\n  ");
  fmt::print("{}\n", text.substr(gap));
}

Json texts_json(const Diagnostics& diagnostics) {
  Json texts = Json::array();
  for (const Diagnostic& it : diagnostics) texts.push_back(it.text);
  return texts;
}

Json instants_json(std::span<const Instant> frames) {
  const auto list_of = [&](std::optional<double> Instant::* field) {
    Json list = Json::array();
    for (const Instant& instant : frames) {
      const std::optional<double>& value = instant.*field;
      if (!value) return Json();
      const bool is_count =
          field == &Instant::step && std::abs(*value) < 1e15 && *value == std::round(*value);
      list.push_back(is_count ? Json(std::llround(*value)) : Json(*value));
    }
    return list;
  };
  const auto with_unit =
      std::ranges::find_if(frames, [](const Instant& it) { return !it.unit.empty(); });
  return {{"steps", list_of(&Instant::step)},
          {"times", list_of(&Instant::time)},
          {"time_unit", with_unit == frames.end() ? Json() : Json(with_unit->unit)}};
}

}  // namespace voxscope
