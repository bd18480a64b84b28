#include "scene/files/documents.hpp"

#include <algorithm>

#include "base/embedded_file.hpp"
#include "base/net/url.hpp"
#include "scene/files/json_fields.hpp"
#include "scene/files/scene_version_1.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_lessons();

void fields(auto& visit, Preferences& preferences) {
  visit("version", preferences.version, 1, 1);
  visit("recent", preferences.recent);
  visit("orientation", preferences.orientation);
  visit("scale", preferences.scale, 0, 4);
  visit("lessons_offered", preferences.lessons_offered);
  visit("workspace_for_scans", preferences.workspace_for_scans);
  visit("workspace_for_arrays", preferences.workspace_for_arrays);
}

namespace {

constexpr const char* version_key = "voxscope_scene";

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Scene checked(Scene scene) {
  const std::size_t count = scene.layers.size();
  if (count == 0 || count > max_layers) refuse("it must have 1 to {} layers", max_layers);
  if (std::max(scene.chosen, scene.reference) >= count)
    refuse("chosen and reference must be from 0 to {}", count - 1);
  if (scene.layers[0].twin != Twin::none) refuse("the lowest layer cannot be a twin");
  for (std::size_t i = 0; i < count; ++i) {
    const Layer& layer = scene.layers[i];
    if (layer.contrast.window && !(layer.contrast.window->width() > 0))
      refuse("contrast.window must rise from low to high");
    if (layer.sampler.channels == 3) refuse("a texture has 1, 2 or 4 channels, never 3");
    const auto& points = layer.material.transfer;
    if (points && (points->size() < 2 || points->size() > max_transfer_points ||
                   !std::ranges::is_sorted(*points, {}, &TransferPoint::value)))
      refuse("a transfer function must have 2 to {} points in order of value", max_transfer_points);
    if (layer.twin == Twin::other_sampler &&
        !layer.source.reads_same_as(scene.layers[i - 1].source))
      refuse("a twin with another sampler must have the source of the layer below it");
  }
  if (scene.markups.size() > max_markups) refuse("it has over {} markups", max_markups);
  for (const Markup& markup : scene.markups) {
    if ((markup.ruler ? 1 : 0) + (markup.box ? 1 : 0) + (markup.sphere ? 1 : 0) != 1)
      refuse("each of markups must have one of ruler, box and sphere");
  }
  if (scene.rendering.crop && std::ranges::min(scene.rendering.crop->dims()) < 1)
    refuse("rendering.crop must not end before it starts");
  if (product(scene.volume_launch.extent.value_or(Int3{})) > max_launch_voxels)
    refuse("volume_launch.extent is over the limit of {} voxels", max_launch_voxels);
  analyse(scene.record);
  return scene;
}

/// Before version 3, the view had one ruler, one box and one sphere at most.
void list_markups(Json& scene) {
  for (const auto& [key, name] :
       {std::pair("ruler", "Ruler 1"), {"box", "Box 1"}, {"sphere", "Sphere 1"}}) {
    if (!scene.contains("view") || !scene["view"].contains(key)) continue;
    const Json shape = scene["view"][key];
    scene["view"].erase(key);
    if (shape.is_null()) continue;
    if (scene.contains("markups") && !scene["markups"].is_array()) refuse("markups must be a list");
    scene["markups"].push_back({{"name", name}, {key, shape}});
  }
}

void change_paths(Scene& scene, const auto& change) {
  const auto changed = [&](const std::string& path) {
    return is_url(path) ? without_credentials(path) : change(Path(path)).string();
  };
  for (Layer& layer : scene.layers) {
    if (layer.source.is_file()) layer.source.path = changed(layer.source.path);
    if (!layer.labels.table.empty()) layer.labels.table = change(Path(layer.labels.table));
    for (std::string& file : layer.mip_files) file = changed(file);
  }
}

auto reading(const Path& path, const auto& read) {
  try {
    return read(MappedFile(path).text());
  } catch (const InputError& error) {
    refuse_file(path, "{}", error.what());
  }
}

std::string lines_of(const Json& lines) {
  return fmt::format("{}", fmt::join(lines.get<std::vector<std::string>>(), "\n"));
}

/// A lesson's state names only what it changes, in each of its layers too.
void apply_changes(Json& scene, Json changes) {
  for (std::size_t i = 0; i < changes.value("layers", Json::array()).size(); ++i)
    scene["layers"][i].merge_patch(changes["layers"][i]);
  changes.erase("layers");
  scene.merge_patch(changes);
}

Lesson read_lesson(const EmbeddedFile& file) {
  const Json json = parse_json(file.content);
  // The number in "01-name.json" only gives the order.
  Lesson lesson{.name = Path(file.name.substr(file.name.find('-') + 1)).stem(),
                .topic = json.at("topic"),
                .title = json.at("title"),
                .symptom = json.at("symptom"),
                .control = json.at("control")};
  for (const auto& [name, state] : json.at("states").items()) {
    Json scene = json.at("scene");
    apply_changes(scene, state.value("scene", Json::object()));
    lesson.states[name] = {.scene = scene_from_json(scene.dump()),
                           .title = state.value("title", ""),
                           .outcome = state.value("outcome", ""),
                           .code = lines_of(state.value("code", Json::array()))};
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
  const Json version = json[version_key];
  json.erase(version_key);
  if (version == 1 || version == 2) list_markups(json);
  if (version == 1) {
    version_1::Scene old;
    JsonReader::read(json, old, "", {});
    return checked(migrated(old));
  }
  if (version != 2 && version != scene_version)
    refuse("it is a scene of version {}, and this voxscope reads versions 1 to {}",
           excerpt(version.dump()), scene_version);
  Scene scene;
  JsonReader::read(json, scene, "", {});
  return checked(scene);
}

Layer with_settings(Layer layer, std::string_view text) {
  const Layer before = layer;
  const Json changes = parse_json(text);
  if (!changes.is_array()) refuse("a look must be a list of changes");
  for (const Json& change : changes) JsonReader::read(change, layer, "", {});
  if (!layer.source.reads_same_as(before.source) || layer.twin != before.twin)
    refuse("a look cannot change what a layer shows");
  layer.twin = Twin::none;
  layer = checked({.layers = {layer}}).layers[0];
  layer.twin = before.twin;
  return layer;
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
  if (is_url(source.path)) refuse_file(source.path, "a scene must be downloaded first");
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
