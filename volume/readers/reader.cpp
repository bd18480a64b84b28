#include "volume/readers/reader.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "volume/text.hpp"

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
  const auto key = [](const Path& path) {
    std::string text;
    const std::string& name = path.native();
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    for (std::size_t i = 0; i < name.size(); ++i) {
      const bool starts_number = text.empty() || !is_digit(text.back());
      if (name[i] != '0' || !starts_number || !is_digit(name[i + 1])) text += name[i];
    }
    return lower_case(text);
  };
  std::ranges::sort(files, [&](const Path& a, const Path& b) {
    const int order = strverscmp(key(a).c_str(), key(b).c_str());
    return order != 0 ? order < 0 : a < b;
  });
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

std::string standard_unit(std::string_view unit) {
  const std::string lower = lower_case(trimmed(unit));
  // Micro as its own sign, as Greek mu, in Latin-1, and as ImageJ escapes it.
  for (const std::string_view spelling : {"µm", "μm", "\xB5m", "\\u00b5m"}) {
    if (lower == spelling) return "um";
  }
  if (lower.starts_with("micro")) return "um";
  if (lower.starts_with("milli")) return "mm";
  if (lower.starts_with("nano")) return "nm";
  return std::string(trimmed(unit));
}

Affine affine_from_lps(const std::array<Double3, 3>& steps, const Double3& origin) {
  Affine affine{};
  for (std::size_t row = 0; row < 3; ++row) {
    affine[row] = {steps[0][row], steps[1][row], steps[2][row], origin[row]};
    if (row == 2) continue;
    for (double& entry : affine[row]) entry = 0 - entry;
  }
  return affine;
}

}  // namespace voxscope
