#pragma once

#include <optional>
#include <string>
#include <vector>

namespace voxscope {

/// How one file's name follows from another's. The words and numbers that two names share are taken
/// to name the case, so "ct_07" and "seg_07" lead from "ct_12" to "seg_12".
class NameRule {
 public:
  NameRule(std::string_view leader, std::string_view follower);

  /// Empty for a name that is not built like the leader's, or if the two shared nothing.
  [[nodiscard]] std::optional<std::string> follower_of(std::string_view name) const;

 private:
  using Tokens = std::vector<std::string>;

  /// The parts that they do not share: before, between and after those that they do.
  std::vector<Tokens> leader_parts_;
  std::vector<Tokens> follower_parts_;
};

}  // namespace voxscope
