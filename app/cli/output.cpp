#include "app/cli/output.hpp"

#include <mutex>

#include "base/os/process.hpp"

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

void print_json(Json json, Diagnostics more) {
  const std::scoped_lock lock(telling);
  more.add(told);
  Json& list = json["diagnostics"] = Json::array();
  for (const Diagnostic& it : more) {
    list.push_back({{"code", name_of(it.code)},
                    {"level", name_of(it.level)},
                    {"source", it.source.empty() ? Json() : Json(it.source)},
                    {"text", it.text}});
  }
  fmt::print("{}\n", json_text(json));
}

Json texts_json(const Diagnostics& diagnostics) {
  Json texts = Json::array();
  for (const Diagnostic& it : diagnostics) texts.push_back(it.text);
  return texts;
}

}  // namespace voxscope
