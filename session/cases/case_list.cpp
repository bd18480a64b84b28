#include "session/cases/case_list.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "session/cases/case_folders.hpp"
#include "session/cases/name_rule.hpp"

namespace voxscope {
namespace {

/// A file's name, and its ending, such as ".nii.gz".
std::pair<std::string, std::string> split_name(std::string stem) {
  std::string ending;
  const auto take_ending = [&] {
    const std::size_t dot = stem.rfind('.');
    // The dot in "dose_2.5" starts no ending.
    if (dot == std::string::npos || dot == 0 || dot + 1 == stem.size() || is_digit(stem[dot + 1]))
      return std::string();
    const std::string last = stem.substr(dot);
    stem.resize(dot);
    ending.insert(0, last);
    return lower_case(last);
  };
  if (holds_any(take_ending(), {".gz", ".bz2", ".zst", ".zip"})) take_ending();
  return {stem, ending};
}

struct Place {
  explicit Place(const Path& given) {
    const Path whole = absolute(given).lexically_normal();
    const Path path = whole.has_filename() ? whole : whole.parent_path();
    folder = path.parent_path();
    std::tie(stem, ending) = split_name(path.filename());
  }

  [[nodiscard]] Path with_stem(const std::string& other) const { return folder / (other + ending); }

  Path folder;
  std::string stem;
  std::string ending;
};

/// The names in its folder with its ending, and its own even if its file has gone.
std::vector<std::string> siblings_of(const Place& place) {
  std::error_code error;
  const bool is_folder = is_directory(place.with_stem(place.stem), error);
  std::vector<std::string> stems{place.stem};
  std::map<std::string, std::string> other_endings;
  for (std::filesystem::directory_iterator entry(place.folder, error), end; entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    const auto [stem, ending] = split_name(entry->path().filename());
    if (stem == place.stem || stem.starts_with('.') ||
        lower_case(ending) != lower_case(place.ending) ||
        entry->is_directory(dangling) != is_folder || dangling)
      continue;
    stems.push_back(stem);
    if (ending != place.ending) other_endings[stem] = ending;
  }
  if (error) refuse_file(place.folder, "cannot list it: {}", error.message());
  sort_naturally(stems);
  for (std::string& stem : stems)
    stem += other_endings.contains(stem) ? other_endings[stem] : place.ending;
  return stems;
}

CaseList::Follow follow(const Place& other, const NameRule& rule) {
  return
      [=](const Path& path) { return other.with_stem(rule.follower_of(Place(path).stem).value()); };
}

CaseList list_folder(const std::string& present, const std::vector<std::string>& others) {
  const Place leader(present);
  CaseList list;
  // A file that came within the same tick of the clock would leave the stamp as it is.
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  if (const FileStamp stamp = stamp_of(leader.folder);
      now - std::chrono::nanoseconds(stamp.written) > std::chrono::seconds(2))
    list.folder_stamp = stamp;
  std::vector<std::string> names = siblings_of(leader);
  std::set<std::string> taken;
  for (const std::string& path : others) {
    const Place other(path);
    const NameRule rule(leader.stem, other.stem);
    const bool is_beside = other.folder == leader.folder;
    if (is_beside) taken.insert(other.stem + other.ending);
    std::vector<std::string> followed;
    std::vector<std::string> followers;
    for (const std::string& name : names) {
      const std::optional<std::string> follower = rule.follower_of(split_name(name).first);
      if (follower) followed.push_back(name);
      if (follower && is_beside) followers.push_back(*follower + other.ending);
    }
    if (followed.size() < 2) continue;
    names = std::move(followed);
    taken.insert(followers.begin(), followers.end());
    list.followers[path] = follow(other, rule);
  }
  const std::string own = leader.stem + leader.ending;
  std::erase_if(names,
                [&](const std::string& name) { return name != own && taken.contains(name); });
  list.present = static_cast<std::size_t>(std::ranges::find(names, own) - names.begin());
  for (std::string& name : names) name = leader.folder / name;
  list.paths = std::make_shared<std::vector<std::string>>(std::move(names));
  list.followers[present] = [](const Path& path) { return path; };
  return list;
}

/// Listing a large folder again would make each step slow.
std::optional<CaseList> moved_on(CaseList list, const std::string& present,
                                 const std::vector<std::string>& others) {
  if (!list.folder_stamp || *list.folder_stamp != stamp_of(Place(present).folder))
    return std::nullopt;
  const auto found = std::ranges::find(*list.paths, present);
  if (found == list.paths->end()) return std::nullopt;
  list.present = static_cast<std::size_t>(found - list.paths->begin());
  for (const auto& [old, follower] : std::exchange(list.followers, {})) {
    const std::string path = follower(present);
    if (path != present && std::ranges::count(others, path) == 0) return std::nullopt;
    list.followers[path] = follower;
  }
  return others.size() == list.open_files ? std::optional(list) : std::nullopt;
}

}  // namespace

CaseList::Case CaseList::at(std::size_t index) const {
  Case found{paths->at(index)};
  for (const auto& [now, follower] : followers) {
    const Path path = follower(found.path);
    std::error_code absent;
    found.files[now] = {path, path == found.path || exists(path, absent)};
  }
  return found;
}

CaseList list_cases(const std::string& present, const std::vector<std::string>& others,
                    const CaseList& earlier) {
  if (const std::optional<CaseList> list = moved_on(earlier, present, others)) return *list;
  CaseList list = list_folder(present, others);
  list.open_files = others.size();
  // A case's folder may have a t1 and a t2, but hardly three names that differ only in a number.
  const auto letters_in = [](const std::string& path) { return letters_of(Path(path).filename()); };
  const auto alike =
      std::ranges::count(*list.paths, letters_in((*list.paths)[list.present]), letters_in);
  const std::optional<CaseFolders> folders =
      alike < 10 ? list_case_folders(present, others) : std::nullopt;
  const bool has_own_folder =
      folders && (list.paths->size() == 1 ||
                  (folders->are_numbered && (alike < 3 || folders->name_the_files)));
  return has_own_folder ? folders->list : list;
}

}  // namespace voxscope
