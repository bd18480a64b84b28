#include "sampling/launch/paste/launch_sites.hpp"

#include <map>
#include <optional>

namespace voxscope::paste {
namespace {

struct CallParts {
  explicit CallParts(Tokens list) {
    for (const Tokens part : split_at_commas(list)) {
      if (part.size() > 2 && part[1] == "=") {
        named[part[0].text] = part.subspan(2);
      } else {
        in_order.push_back(part);
      }
    }
  }

  [[nodiscard]] Tokens at(std::size_t index) const {
    return index < in_order.size() ? in_order[index] : Tokens();
  }

  std::vector<Tokens> in_order;
  std::map<std::string, Tokens> named;
};

std::optional<LaunchSite> in_cpp(Tokens from) {
  const Tokens rest = from.subspan(1);
  if (is_one_of(from[0].text, "cudaLaunchKernel cudaLaunchCooperativeKernel") &&
      starts_with(rest, "(")) {
    const CallParts arguments(inside(rest));
    if (arguments.in_order.size() < 3) return std::nullopt;
    return LaunchSite{from.data(), arguments.at(1), arguments.at(2), arguments.at(4)};
  }
  if (from[0] != "<<<") return std::nullopt;
  const std::size_t length = find_outside(rest, ">>> <<< ;");
  const CallParts arguments(rest.first(length));
  LaunchSite site{from.data(), arguments.at(0), arguments.at(1), arguments.at(2)};
  if (!starts_with(rest.subspan(length), ">>>")) {
    site.problem = "the launch has no >>>, or a bracket in it is not closed";
  } else if (arguments.in_order.size() > 4) {
    site.problem = "a launch takes four arguments at most: grid, block, shared memory and stream";
  } else if (site.grid.empty() || site.block.empty()) {
    site.problem = "a launch needs a grid and a block";
  }
  return site;
}

bool is_tuple(Tokens tokens) {
  return starts_with(tokens, "(") && group_length(tokens) == tokens.size();
}

/// `from` starts at a bracket that follows the kernel.
std::optional<LaunchSite> in_python(const Token& callee, Tokens from) {
  CallParts arguments(inside(from));
  const std::size_t count = arguments.in_order.size();
  if (from[0] == "[") {
    if (count < 2 || count > 4 || !starts_with(from.subspan(group_length(from)), "("))
      return std::nullopt;
    return LaunchSite{from.data(), arguments.at(0), arguments.at(1), arguments.at(3)};
  }
  Tokens shared;
  for (const char* name : {"shared", "shared_mem", "shared_size"}) {
    if (arguments.named.contains(name)) shared = arguments.named[name];
  }
  if (arguments.named.contains("block") && callee != "show")
    return LaunchSite{from.data(), arguments.named["grid"], arguments.named["block"], shared};
  const auto may_be_sizes = [](Tokens tokens) {
    return is_tuple(tokens) || tokens.size() == 1 || starts_with(tokens, "self");
  };
  const bool has_kernel_arguments = is_tuple(arguments.at(2)) ||
                                    joined(arguments.at(2)).ends_with("args") ||
                                    arguments.named.contains("args");
  const bool is_cupy = (count == 2 || count == 3) && may_be_sizes(arguments.at(0)) &&
                       may_be_sizes(arguments.at(1)) && has_kernel_arguments;
  if (!is_cupy && (count < 2 || !callee.text.starts_with("prepared_"))) return std::nullopt;
  return LaunchSite{from.data(), arguments.at(0), arguments.at(1), shared};
}

}  // namespace

std::vector<LaunchSite> find_launches(Tokens program, Language language) {
  std::vector<LaunchSite> sites;
  for (std::size_t i = 0; i < program.size(); ++i) {
    const Tokens from = program.subspan(i);
    std::optional<LaunchSite> site;
    if (language == Language::cpp) {
      site = in_cpp(from);
    } else if (i > 0 && is_one_of(from[0].text, "( [") &&
               (program[i - 1].is_name() || program[i - 1] == ")")) {
      const bool is_definition = starts_with(from.subspan(group_length(from)), "{");
      if (!is_definition) site = in_python(program[i - 1], from);
    }
    if (site) sites.push_back(*site);
  }
  return sites;
}

}  // namespace voxscope::paste
