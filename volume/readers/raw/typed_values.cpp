#include "volume/readers/raw/typed_values.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace voxscope {
namespace {

constexpr std::string_view separators = " \t\r\n,;()[]{}";

double value_of(std::string_view word, DType dtype) {
  std::optional<double> value = parse_number<double>(word);
  if (!value && word.ends_with('f')) value = parse_number<double>(word.substr(0, word.size() - 1));
  if (!value) refuse("{} is not a number", excerpt(word));
  const bool is_float = kind_of(dtype) == 'f';
  const bool is_plausible =
      is_float || (*value == std::round(*value) && std::abs(*value) <= UINT32_MAX);
  const double stored =
      is_plausible ? make_volume({1, 1, 1}, dtype, {&*value, 1}).view().real({}) : NAN;
  if (is_float ? std::isfinite(stored) != std::isfinite(*value) : stored != *value)
    refuse("{} does not fit in {}", word, name_of(dtype));
  return *value;
}

/// How much the text between two numbers ends: 0 for nothing, 1 for a row, 2 for a slice.
std::int64_t ending_of(std::string_view gap, bool by_brackets) {
  if (by_brackets)
    return std::ranges::count_if(gap, [](char it) { return it == ']' || it == '}'; });
  return std::max<std::int64_t>(std::ranges::count(gap, '\n'),
                                gap.find(';') == std::string_view::npos ? 0 : 1);
}

}  // namespace

InlineVolume read_typed_values(std::string_view text, DType dtype, std::int64_t components) {
  if (text.size() > max_typed_text) refuse("it is longer than {} characters", max_typed_text);
  const std::vector<std::string_view> numbers = words(text, separators);
  if (numbers.empty()) refuse("there are no numbers yet");
  const bool by_brackets =
      components == 1 &&
      std::string_view(numbers[0].data(), numbers.back().data()).find_first_of("]}") !=
          std::string_view::npos;
  InlineVolume volume{.dtype = dtype, .components = components};
  std::vector<std::int64_t> row_lengths{0};
  std::vector<std::int64_t> slice_heights{1};
  const char* gap = numbers[0].data();
  for (const std::string_view number : numbers) {
    const std::int64_t ending =
        ending_of({std::exchange(gap, number.data() + number.size()), number.data()}, by_brackets);
    if (ending > 1) slice_heights.push_back(0);
    if (ending > 0) row_lengths.push_back(0);
    if (ending > 0) ++slice_heights.back();
    ++row_lengths.back();
    volume.values.push_back(value_of(number, dtype));
  }
  const auto require_alike = [](const std::vector<std::int64_t>& counts, const char* whole,
                                const char* parts) {
    const auto odd =
        std::ranges::find_if(counts, [&](std::int64_t count) { return count != counts[0]; });
    if (odd != counts.end())
      refuse("{} {} has {} {}, and the first has {}", whole, odd - counts.begin() + 1, *odd, parts,
             counts[0]);
    return counts[0];
  };
  const std::int64_t width = require_alike(row_lengths, "row", "numbers");
  if (width % components != 0)
    refuse("a row of {} numbers is not made of texels of {}", width, components);
  volume.dims = {width / components, require_alike(slice_heights, "slice", "rows"),
                 std::ssize(slice_heights)};
  return volume;
}

}  // namespace voxscope
