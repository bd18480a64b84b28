#include "session/cases/name_rule.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/text.hpp"

namespace voxscope {
namespace {

using Tokens = std::vector<std::string>;
using Run = std::span<const std::string>;

bool is_separator(char letter) {
  return std::string_view(" _-.,+()[]").find(letter) != std::string_view::npos;
}

/// Numbers, words, and each separator by itself.
Tokens tokens_of(std::string_view name) {
  Tokens tokens;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i == 0 || is_separator(name[i]) || is_separator(name[i - 1]) ||
        is_digit(name[i]) != is_digit(name[i - 1]))
      tokens.emplace_back();
    tokens.back() += name[i];
  }
  return tokens;
}

/// Takes out the longest run that they share, and then does the same to either side of it.
void split_at_shared(Run first, Run second, std::vector<Tokens>& first_parts,
                     std::vector<Tokens>& second_parts) {
  std::size_t in_first = 0;
  std::size_t in_second = 0;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size() && !is_separator(first[i][0]); ++j) {
      const Run rest = first.subspan(i);
      auto count = static_cast<std::size_t>(std::ranges::mismatch(rest, second.subspan(j)).in1 -
                                            rest.begin());
      while (count > 0 && is_separator(rest[count - 1][0])) --count;
      if (count > longest) std::tie(in_first, in_second, longest) = std::tuple(i, j, count);
    }
  }
  if (longest == 0) {
    first_parts.emplace_back(first.begin(), first.end());
    second_parts.emplace_back(second.begin(), second.end());
    return;
  }
  split_at_shared(first.first(in_first), second.first(in_second), first_parts, second_parts);
  split_at_shared(first.subspan(in_first + longest), second.subspan(in_second + longest),
                  first_parts, second_parts);
}

/// What lies between the parts, if the name is those with something between each two.
std::optional<Tokens> between(std::span<const Tokens> parts, Run name,
                              std::set<std::pair<std::size_t, std::size_t>>& tried) {
  const std::size_t fixed = parts[0].size();
  if (!tried.emplace(parts.size(), name.size()).second || name.size() < fixed ||
      !std::ranges::equal(parts[0], name.first(fixed)))
    return std::nullopt;
  name = name.subspan(fixed);
  if (parts.size() == 1) return name.empty() ? std::optional(Tokens()) : std::nullopt;
  for (std::size_t count = 1; count <= name.size(); ++count) {
    std::optional<Tokens> found = between(parts.subspan(1), name.subspan(count), tried);
    if (!found) continue;
    found->insert(found->begin(), fmt::format("{}", fmt::join(name.first(count), "")));
    return found;
  }
  return std::nullopt;
}

}  // namespace

NameRule::NameRule(std::string_view leader, std::string_view follower) {
  split_at_shared(tokens_of(leader), tokens_of(follower), leader_parts_, follower_parts_);
}

std::optional<std::string> NameRule::follower_of(std::string_view name) const {
  std::set<std::pair<std::size_t, std::size_t>> tried;
  std::optional<Tokens> shared = between(leader_parts_, tokens_of(name), tried);
  if (!shared || shared->empty()) return std::nullopt;
  shared->emplace_back();
  std::string follower;
  for (std::size_t i = 0; i < follower_parts_.size(); ++i)
    follower += fmt::format("{}{}", fmt::join(follower_parts_[i], ""), (*shared)[i]);
  return follower;
}

}  // namespace voxscope
