#include "session/cases/case_folders.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace voxscope {
namespace {

constexpr int most_levels = 3;

Path in_full(const Path& given) {
  const Path path = absolute(given).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

bool is_there(const Path& path) {
  std::error_code absent;
  return exists(path, absent);
}

/// With `to` in the place of `from`, wherever that is not part of a longer word or number.
std::string renamed(std::string name, const std::string& from, const std::string& to) {
  const auto joins = [&name](std::size_t at) {
    const auto is_letter = [](char it) {
      return std::isalpha(static_cast<unsigned char>(it)) != 0;
    };
    return at > 0 && at < name.size() &&
           ((is_digit(name[at - 1]) && is_digit(name[at])) ||
            (is_letter(name[at - 1]) && is_letter(name[at])));
  };
  for (std::size_t at = 0; !from.empty() && (at = name.find(from, at)) != std::string::npos;) {
    const bool stands_alone = !joins(at) && !joins(at + from.size());
    if (stands_alone) name.replace(at, from.size(), to);
    at += stands_alone ? to.size() : 1;
  }
  return name;
}

std::string last_number_in(const std::string& name) {
  const std::size_t last = name.find_last_of("0123456789");
  if (last == std::string::npos) return "";
  const std::size_t first = name.find_last_not_of("0123456789", last) + 1;
  return name.substr(first, last + 1 - first);
}

/// What is to the case `to` as the file is to the case whose folder is `own`: its path has the
/// other case's name, or at least its number. The folders above `own` stay as they are.
Path counterpart_of(const Path& file, const Path& own, const std::string& to) {
  const std::string from = own.filename();
  const auto first_own = std::ranges::mismatch(file, own.parent_path()).in1;
  const auto with = [&](bool takes_number) {
    Path path;
    for (auto part = file.begin(); part != first_own; ++part) path /= *part;
    for (auto part = first_own; part != file.end(); ++part) {
      const std::string name = renamed(*part, from, to);
      // The 1 of "t1" is no case's number.
      const std::string number = last_number_in(from);
      const bool has_number =
          takes_number && name == *part &&
          (number.size() > 1 || std::ranges::count(words(name, "_-. "), number) > 0);
      path /= has_number ? renamed(name, number, last_number_in(to)) : name;
    }
    return path;
  };
  const Path by_name = with(false);
  return by_name != file && is_there(by_name) ? by_name : with(true);
}

}  // namespace

std::string letters_of(std::string name) {
  std::erase_if(name, is_digit);
  return lower_case(name);
}

std::optional<CaseFolders> list_case_folders(const std::string& present,
                                             const std::vector<std::string>& others) {
  const Path leader = in_full(present);
  Path own = leader.parent_path();
  for (int level = 0; level < most_levels && own.has_filename(); ++level, own = own.parent_path()) {
    const std::string name = own.filename();
    const bool is_numbered = !last_number_in(name).empty();
    // Far up, anything might pass for a case.
    if (level > 0 && !is_numbered) continue;
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(own.parent_path(), error), end; entry != end;
         entry.increment(error)) {
      const std::string other = entry->path().filename();
      if (other.starts_with('.') || other == name) continue;
      const Path file = counterpart_of(leader, own, other);
      if (is_there(file) && std::ranges::count(others, file, in_full) == 0) names.push_back(other);
    }
    if (names.empty()) continue;
    CaseFolders found{
        .are_numbered = is_numbered && std::ranges::count(names, letters_of(name), letters_of) > 0,
        .name_the_files = renamed(leader.filename(), name, "") != leader.filename()};
    names.push_back(name);
    sort_naturally(names);
    found.list.present = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    for (const std::string& other : others) {
      const Path file = in_full(other);
      const std::string& neighbour = names[found.list.present == 0 ? 1 : 0];
      if (counterpart_of(file, own, neighbour) == file) continue;
      found.list.followers[other] = [file, own](const Path& path) {
        return counterpart_of(file, own, *path.lexically_relative(own.parent_path()).begin());
      };
    }
    for (std::string& it : names) it = counterpart_of(leader, own, it);
    found.list.paths = std::make_shared<std::vector<std::string>>(std::move(names));
    found.list.followers[present] = [](const Path& path) { return path; };
    return found;
  }
  return std::nullopt;
}

}  // namespace voxscope
