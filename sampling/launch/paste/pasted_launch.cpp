#include "sampling/launch/paste/pasted_launch.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "sampling/launch/paste/extent_names.hpp"
#include "sampling/launch/paste/launch_sites.hpp"
#include "sampling/launch/paste/preprocessor.hpp"
#include "sampling/launch/paste/statements.hpp"

namespace voxscope {
namespace {

using namespace paste;

/// The most that cudaFuncSetAttribute can allow, on any GPU so far.
constexpr std::int64_t most_raised_shared_bytes = 232448;

Int3 sizes_of(Tokens tokens, const Scope& scope, Remarks& remarks) {
  Int3 sizes{1, 1, 1};
  if (tokens.empty()) return sizes;
  const Value value = evaluate(tokens, scope, remarks);
  for (const Value& item : value.items.empty() ? std::vector{value} : value.items) {
    if (scope.language == Language::python &&
        (item.single().type.is_float || item.number.whole != (item.number.whole & max_dim3))) {
      remarks.fail(fmt::format("{}{} cannot be a size in Python{}",
                               item.number.type.is_float ? "the float " : "", item.number.text(),
                               item.number.type.is_float ? ": round it up with math.ceil" : ""));
    }
  }
  const Value dim3 = converted(value, {.is_dim3 = true}, remarks);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    sizes[axis] = static_cast<std::int64_t>(dim3.items[axis].number.whole);
    remarks.note(dim3.items[axis].number.truncation);
  }
  return sizes;
}

/// A size that is not known holds up nothing else.
std::int64_t shared_bytes_of(const LaunchSite& site, Tokens program, const Scope& scope,
                             Remarks& remarks) {
  if (site.shared_bytes.empty()) return 0;
  Remarks own;
  const Whole bytes =
      converted(evaluate(site.shared_bytes, scope, own).single(), size_type, own).whole;
  if (own.lacks_names()) {
    remarks.names.merge(own.names);
    remarks.note("The size of its shared memory is not known, so that is not checked.");
    return 0;
  }
  remarks.add(own);
  if (site.at->text == "<<<" && site.shared_bytes.size() == 1 && site.block.size() == 1 &&
      site.block[0].is_number() && bytes > 0 && bytes <= 64)
    remarks.note("After grid and block come shared memory and a stream, not more dimensions.");
  const bool is_raised = std::ranges::any_of(program, [](const Token& token) {
    return is_one_of(token.text,
                     "cudaFuncAttributeMaxDynamicSharedMemorySize max_dynamic_shared_size_bytes");
  });
  if (!is_raised || bytes <= max_shared_bytes || bytes > most_raised_shared_bytes)
    return static_cast<std::int64_t>(std::min<Whole>(bytes, INT64_MAX));
  remarks.note(fmt::format(
      "It raises the limit on shared memory. Whether {} bytes fit depends on the GPU.", bytes));
  return 0;
}

/// From variables and macros such as nx or N.
std::optional<Int3> extent_defined(Scope scope, const Preprocessed& source) {
  for (const auto& [name, body] : source.constants) {
    Variable& macro = scope.variables[name];
    try {
      macro.value = evaluate(body, {}, macro.remarks);
    } catch (const InputError&) {
      macro.value.reset();
    }
  }
  std::map<ExtentPart, std::int64_t> sizes;
  for (const auto& [name, variable] : scope.variables) {
    const std::optional<ExtentPart> part = extent_part_named(name);
    // A plain `size` is as often one in bytes.
    if (!part || !variable.value || !variable.remarks.names.empty() || name == "size") continue;
    const Number& size = variable.value->number;
    if (!size.type.is_float && size.whole > 0 && size.whole <= max_dim3)
      sizes[*part] = static_cast<std::int64_t>(size.whole);
  }
  if (sizes.empty()) return std::nullopt;
  Int3 extent{1, 1, 1};
  if (const auto [part, size] = *sizes.begin(); part >= ExtentPart::count) {
    if (scope.n_is_a_side || size == voxel_count(scope.extent)) return std::nullopt;
    return Int3{size, 1, 1};
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto found = sizes.find(static_cast<ExtentPart>(axis));
    extent[axis] = found == sizes.end() ? scope.extent[axis] : found->second;
  }
  return extent == scope.extent || product(extent) > Count{1} << 60 ? std::nullopt
                                                                    : std::optional(extent);
}

std::string lacking(const Remarks& remarks) {
  std::vector<std::string> names;
  for (const auto& [name, open] : remarks.names) {
    if (open.from == OpenName::From::nowhere) names.push_back(name);
  }
  return fmt::format("it needs a value for {}", fmt::join(names, ", "));
}

PastedLaunch evaluate_launch(const Preprocessed& source, const std::vector<LaunchSite>& sites,
                             Scope scope) {
  const LaunchSite& site = sites[0];
  Remarks remarks{.notes = source.notes};
  if (sites.size() > 1)
    remarks.note(fmt::format("This is the first of {} launches in the text.", sites.size()));
  run_until(source.tokens, site.at, scope);
  PastedLaunch result;
  Launch launch;
  try {
    launch = {.grid = sizes_of(site.grid, scope, remarks),
              .block = sizes_of(site.block, scope, remarks)};
  } catch (const InputError& error) {
    remarks.fail(error.what());
  }
  if (remarks.lacks_names()) return {.problem = lacking(remarks), .names = remarks.names};
  if (remarks.problem.empty())
    result.shared_bytes = shared_bytes_of(site, source.tokens, scope, remarks);
  if (remarks.problem.empty()) result.launch = launch;
  result.problem = remarks.problem;
  result.is_flat = launch.grid[1] == 1 && launch.grid[2] == 1 && launch.block[1] == 1 &&
                   launch.block[2] == 1 && !remarks.has_comma_operator;
  result.names = remarks.names;
  result.notes = remarks.notes;
  result.extent_in_text = extent_defined(scope, source);
  return result;
}

}  // namespace

PastedLaunch read_launch(std::string_view text, const Int3& extent, const GivenNames& given) try {
  if (text.size() > max_launch_text) refuse("it is longer than {} characters", max_launch_text);
  Scope scope{.given = given, .extent = extent};
  const std::vector<Token> as_cpp = tokenize(text, Language::cpp);
  const Preprocessed as_python{with_braces(tokenize(text, Language::python))};
  const std::size_t python_sites = find_launches(as_python.tokens, Language::python).size();
  // A comment in Python may well quote C++.
  if (find_launches(as_cpp, Language::cpp).empty() ||
      (python_sites > 0 && find_launches(as_python.tokens, Language::cpp).empty()))
    scope.language = Language::python;
  const Preprocessed source = scope.language == Language::cpp ? preprocess(as_cpp) : as_python;
  const std::vector<LaunchSite> sites = find_launches(source.tokens, scope.language);
  if (sites.empty())
    refuse(
        "there is no launch in it, such as kernel<<<grid, block>>> or Numba's kernel[grid, "
        "block](…)");
  if (!sites[0].problem.empty()) refuse("{}", sites[0].problem);
  PastedLaunch result = evaluate_launch(source, sites, scope);
  scope.n_is_a_side = true;
  return result.launch && !result.is_flat ? evaluate_launch(source, sites, scope) : result;
} catch (const InputError& error) {
  return {.problem = error.what()};
}

}  // namespace voxscope
