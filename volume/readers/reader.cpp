#include "volume/readers/reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "base/text.hpp"

namespace voxscope {

std::size_t choose(const std::vector<Choice>& choices, const std::string& key,
                   std::string_view plural) {
  if (key.empty() && choices.size() == 1) return 0;
  const auto found = std::ranges::find(choices, key, &Choice::key);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());

  std::string message = key.empty() ? fmt::format("it holds {} {}", choices.size(), plural)
                                    : fmt::format("{} is not one of its {}", excerpt(key), plural);
  message += "; choose with --dataset:";
  for (const Choice& choice : choices) {
    message += fmt::format("\n  {}  {}", choice.key, choice.description);
  }
  throw ChoiceNeeded(message, choices);
}

std::size_t choose_or(std::size_t usual, Volume& volume, const std::string& key,
                      std::string_view plural) {
  const std::vector<Choice>& choices = volume.choices;
  if (!key.empty() || choices.size() == 1) return choose(choices, key, plural);
  constexpr std::size_t most_listed = 4;
  std::vector<std::string> others;
  for (const Choice& choice : choices) {
    if (&choice != &choices[usual] && others.size() < most_listed)
      others.push_back(fmt::format("{} ({})", choice.key, choice.description));
  }
  volume.notices.warn(
      Code::dataset,
      "It holds {} {}, and this is {} ({}). --dataset or the View tab chooses another: {}{}.",
      choices.size(), plural, choices[usual].key, choices[usual].description,
      fmt::join(others, "; "), others.size() + 1 < choices.size() ? "; and more" : "");
  return usual;
}

std::size_t choose_array(const std::vector<NamedArray>& arrays, Volume& volume,
                         const std::string& key, std::string_view plural) {
  const auto is_volume = [](const NamedArray& array) { return array.lengths.size() >= 3; };
  const std::size_t least_rank = std::ranges::any_of(arrays, is_volume) ? 3 : 2;
  std::vector<std::size_t> offered;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto& [name, lengths, dtype, is_complex] = arrays[i];
    if (lengths.size() < least_rank && name != key) continue;
    offered.push_back(i);
    volume.choices.push_back(
        {name, fmt::format("{} {}{}", fmt::join(lengths.rbegin(), lengths.rend(), "×"),
                           is_complex ? "complex " : "", name_of(dtype))});
  }
  if (offered.empty()) refuse("it holds no {} of numbers with two or more axes", plural);
  return offered[choose(volume.choices, key, plural)];
}

std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code dangling;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder)) {
    const Path name = entry.path().filename();
    if (entry.is_regular_file(dangling) && !name.native().starts_with('.')) {
      files.push_back(folder / name);
    }
  }
  // Leading zeros go, since strverscmp would take them for a fraction.
  const auto key = [](const std::string& name) {
    std::string text;
    for (std::size_t i = 0; i < name.size(); ++i) {
      const bool starts_number = text.empty() || !is_digit(text.back());
      if (name[i] != '0' || !starts_number || !is_digit(name[i + 1])) text += name[i];
    }
    return lower_case(text);
  };
  std::vector<std::pair<std::string, Path>> keyed;
  keyed.reserve(files.size());
  for (const Path& file : files) keyed.emplace_back(key(file.filename()), file);
  std::ranges::sort(keyed, [](const auto& a, const auto& b) {
    const int order = strverscmp(a.first.c_str(), b.first.c_str());
    return order != 0 ? order < 0 : a.second < b.second;
  });
  std::ranges::copy(std::views::values(keyed), files.begin());
  return files;
}

std::vector<Path> files_starting_like(const std::vector<Path>& files,
                                      bool (*accept)(std::string_view head)) {
  std::vector<Path> accepted;
  for (const Path& path : files) {
    std::array<char, 256> head{};
    std::ifstream file(path, std::ios::binary);
    file.read(head.data(), head.size());
    if (accept({head.data(), static_cast<std::size_t>(file.gcount())})) accepted.push_back(path);
  }
  return accepted;
}

std::string name_pattern(const Path& file) {
  std::string pattern;
  for (const char letter : lower_case(file.filename().native())) {
    if (!is_digit(letter) || !pattern.ends_with('#')) pattern += is_digit(letter) ? '#' : letter;
  }
  return pattern;
}

}  // namespace voxscope
