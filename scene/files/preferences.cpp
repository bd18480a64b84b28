#include "scene/files/preferences.hpp"

#include "base/os/system.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {
namespace {

constexpr std::size_t most_recent_files = 10;

/// Keeps a damaged file's bytes under a name of their own, and says so.
std::string set_aside(const Path& path, std::string_view text, std::string_view cause) {
  Path copy = path.native() + ".damaged";
  for (int i = 2; exists(copy); ++i) copy = fmt::format("{}.damaged-{}", path.string(), i);
  write_file(copy, text);
  return fmt::format(
      "The preferences were damaged ({}), and have been reset. The old ones are in {}.", cause,
      copy.string());
}

void carry_changes(const Preferences& before, const Preferences& after, Preferences& stored) {
  if (after.orientation != before.orientation) stored.orientation = after.orientation;
  if (after.scale != before.scale) stored.scale = after.scale;
  for (const auto workspace :
       {&Preferences::workspace_for_scans, &Preferences::workspace_for_arrays}) {
    if (after.*workspace != before.*workspace) stored.*workspace = after.*workspace;
  }
  stored.lessons_offered |= after.lessons_offered;
  if (after.recent != before.recent && !after.recent.empty()) stored.remember(after.recent[0]);
}

}  // namespace

void Preferences::remember(const Source& source) {
  std::erase_if(recent, [&](const Source& other) { return other.path == source.path; });
  recent.insert(recent.begin(), source);
  recent.resize(std::min(recent.size(), most_recent_files));
}

Path preferences_path() {
  // The XDG specification says to ignore a relative path.
  Path config = environment_variable("XDG_CONFIG_HOME");
  if (!config.is_absolute()) config = Path(environment_variable("HOME")) / ".config";
  return config.is_absolute() ? config / "voxscope" / "preferences.json" : Path();
}

StoredPreferences update_preferences(const Preferences& before, const Preferences& after) {
  const Path path = preferences_path();
  if (path.empty()) return {.values = after};
  std::error_code left_to_write_file;
  if (after != before) create_directories(path.parent_path(), left_to_write_file);
  // Where a folder cannot be locked, only two saves at the very same time could lose one.
  const FileDescriptor lock = lock_folder(path.parent_path());

  StoredPreferences stored;
  bool is_damaged = is_regular_file(path, left_to_write_file) && is_empty(path);
  if (!is_damaged && exists(path, left_to_write_file)) {
    std::string text;
    try {
      text = MappedFile(path).text();
      stored.values = preferences_from_json(text);
    } catch (const InputError& error) {
      if (text.empty() || dynamic_cast<const LaterVersion*>(&error) != nullptr)
        refuse_file(path, "{}", error.what());
      stored.notice = a_warning(Code::preferences, "{}", set_aside(path, text, error.what()));
      is_damaged = true;
    }
  }
  const Preferences on_disk = stored.values;
  carry_changes(before, after, stored.values);
  if (is_damaged || stored.values != on_disk) write_file(path, preferences_to_json(stored.values));
  return stored;
}

}  // namespace voxscope
