#include "app/scene/documents.hpp"

#include <algorithm>

#include "app/scene/json_fields.hpp"
#include "app/scene/scene_fields.hpp"
#include "volume/embedded_file.hpp"
#include "volume/writers.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_lessons();

void fields(auto& visit, Preferences& preferences) {
  visit("version", preferences.version, 1, 1);
  visit("recent", preferences.recent);
  visit("orientation", preferences.orientation);
  visit("scale", preferences.scale, 0, 4);
  visit("lessons_offered", preferences.lessons_offered);
}

namespace {

constexpr const char* version_key = "voxscope_scene";

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void read_scene(const Json& json, Scene& scene) {
  JsonReader::read(json, scene, "", {});
  if (scene.contrast.window && !(scene.contrast.window->width() > 0))
    refuse("contrast.window must rise from low to high");
  if (const auto& points = scene.rendering.transfer) {
    if (points->size() < 2 || points->size() > max_transfer_points ||
        !std::ranges::is_sorted(*points, {}, &TransferPoint::value)) {
      refuse("rendering.transfer must have 2 to {} points in order of value", max_transfer_points);
    }
  }
  analyse(scene.record);
}

void change_paths(Scene& scene, const auto& change) {
  if (scene.source.is_file()) scene.source.path = change(Path(scene.source.path));
  if (auto& second = scene.comparison.second; second && second->is_file())
    second->path = change(Path(second->path));
}

auto reading(const Path& path, const auto& read) {
  try {
    return read(Storage::map_file(path)->text());
  } catch (const InputError& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

std::string lines_of(const Json& lines) {
  return fmt::format("{}", fmt::join(lines.get<std::vector<std::string>>(), "\n"));
}

Lesson read_lesson(const EmbeddedFile& file) {
  const Json json = parse_json(file.content);
  // The number in "01-name.json" only gives the order.
  Lesson lesson{.name = Path(file.name.substr(file.name.find('-') + 1)).stem(),
                .topic = json.at("topic"),
                .title = json.at("title"),
                .symptom = json.at("symptom"),
                .control = json.at("control")};
  Scene common;
  read_scene(json.at("scene"), common);
  for (const auto& [name, state] : json.at("states").items()) {
    Lesson::State& added =
        lesson.states[name] = {.scene = common,
                               .outcome = state.value("outcome", ""),
                               .code = lines_of(state.value("code", Json::array()))};
    read_scene(state.value("scene", Json::object()), added.scene);
  }
  return lesson;
}

}  // namespace

bool is_scene_path(const Path& path) { return lower_case(path.extension().native()) == ".json"; }

std::string scene_to_json(Scene scene) {
  Json json{{version_key, scene_version}};
  json.update(JsonWriter::write(scene));
  return dump(json);
}

Scene scene_from_json(std::string_view text) {
  Json json = parse_json(text);
  if (!json.is_object() || !json.contains(version_key))
    refuse("it is not a scene: it has no \"{}\" key", version_key);
  if (json[version_key] != scene_version) {
    refuse("it is a scene of version {}, and this voxscope reads version {}",
           excerpt(json[version_key].dump()), scene_version);
  }
  json.erase(version_key);
  Scene scene;
  read_scene(json, scene);
  return scene;
}

void save_scene(Scene scene, const Path& path, std::span<const Path> inputs) {
  const Path folder = weakly_canonical(absolute(path).parent_path());
  change_paths(scene, [&](const Path& volume) {
    const Path full = weakly_canonical(absolute(volume).parent_path()) / volume.filename();
    const Path relative = full.lexically_relative(folder);
    return relative.empty() || *relative.begin() == ".." ? full : "." / relative;
  });
  write_file(path, scene_to_json(scene), inputs);
}

Scene load_scene(const Path& path) {
  Scene scene = reading(path, scene_from_json);
  const Path folder = weakly_canonical(absolute(path).parent_path());
  change_paths(scene, [&](const Path& volume) { return (folder / volume).lexically_normal(); });
  return scene;
}

std::optional<Scene> scene_saved_in(const Source& source) {
  if (source.raw || !is_scene_path(source.path)) return std::nullopt;
  return load_scene(source.path);
}

std::string preferences_to_json(Preferences preferences) {
  return dump(JsonWriter::write(preferences));
}

Preferences preferences_from_json(std::string_view text) {
  const Json json = parse_json(text);
  Preferences preferences;
  if (json.contains("version") && json["version"].is_number_integer() &&
      json["version"] > preferences.version)
    throw LaterVersion("they are of a later voxscope, so this one leaves them alone");
  JsonReader::read(json, preferences, "", {});
  return preferences;
}

const std::vector<Lesson>& lessons() {
  static const std::vector<Lesson> all = [] {
    std::vector<Lesson> read;
    std::ranges::transform(embedded_lessons(), std::back_inserter(read), read_lesson);
    return read;
  }();
  return all;
}

const Lesson& lesson_named(std::string_view name) {
  const auto found = std::ranges::find(lessons(), name, &Lesson::name);
  if (found == lessons().end())
    refuse("there is no lesson {}; `voxscope lessons` lists them", excerpt(name));
  return *found;
}

}  // namespace voxscope
