#include "session/cases/case_list.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "session/cases/name_rule.hpp"

namespace voxscope {
namespace {

struct Place {
  explicit Place(const Path& given) {
    const Path whole = absolute(given).lexically_normal();
    const Path path = whole.has_filename() ? whole : whole.parent_path();
    folder = path.parent_path();
    stem = path.filename();
    const auto take_ending = [this] {
      const std::string last = Path(stem).extension();
      // The dot in "dose_2.5" starts no ending.
      if (last.size() < 2 || is_digit(last[1])) return std::string();
      stem.resize(stem.size() - last.size());
      ending.insert(0, last);
      return lower_case(last);
    };
    if (holds_any(take_ending(), {".gz", ".bz2", ".zst", ".zip"})) take_ending();
  }

  [[nodiscard]] Path with_stem(const std::string& other) const { return folder / (other + ending); }

  Path folder;
  std::string stem;
  std::string ending;
};

/// With the place's own, even if its file has gone.
std::vector<Place> siblings_of(const Place& place) {
  std::error_code error;
  const bool is_folder = is_directory(place.with_stem(place.stem), error);
  std::vector<Place> found{place};
  for (std::filesystem::directory_iterator entry(place.folder, error), end; entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    const Place other(entry->path());
    if (other.stem != place.stem && !other.stem.starts_with('.') &&
        lower_case(other.ending) == lower_case(place.ending) &&
        entry->is_directory(dangling) == is_folder && !dangling)
      found.push_back(other);
  }
  if (error) refuse_file(place.folder, "cannot list it: {}", error.message());
  std::ranges::sort(found, is_naturally_before, &Place::stem);
  return found;
}

}  // namespace

CaseList list_cases(const std::string& present, const std::vector<std::string>& others) {
  const Place leader(present);
  std::vector<Place> places = siblings_of(leader);
  std::vector<std::pair<std::string, NameRule>> rules;
  std::set<Path> taken;
  for (const std::string& path : others) {
    const Place other(path);
    const NameRule rule(leader.stem, other.stem);
    taken.insert(other.with_stem(other.stem));
    const bool leads_anywhere = std::ranges::any_of(places, [&](const Place& place) {
      return place.stem != leader.stem && rule.follower_of(place.stem);
    });
    if (!leads_anywhere) continue;
    rules.emplace_back(path, rule);
    std::erase_if(places, [&](const Place& place) { return !rule.follower_of(place.stem); });
    for (const Place& place : places) taken.insert(other.with_stem(*rule.follower_of(place.stem)));
  }
  CaseList list;
  for (const Place& place : places) {
    const Path path = place.with_stem(place.stem);
    if (place.stem == leader.stem) {
      list.present = list.cases.size();
    } else if (taken.contains(path)) {
      continue;
    }
    CaseList::Case& added = list.cases.emplace_back(path);
    added.files[present] = {path};
    for (const auto& [other, rule] : rules) {
      const Path follower = Place(other).with_stem(rule.follower_of(place.stem).value());
      std::error_code absent;
      added.files[other] = {follower, exists(follower, absent)};
    }
  }
  return list;
}

}  // namespace voxscope
