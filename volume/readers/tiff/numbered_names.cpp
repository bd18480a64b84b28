#include "volume/readers/tiff/numbered_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "volume/axes.hpp"

namespace voxscope {
namespace {

/// One number of the names.
struct Field {
  char role;
  std::vector<double> values;  ///< One for each file.
  std::set<double> distinct;
};

char role_after(std::string_view text) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  // "ch_01" is a channel, but "t_01" or "plant_01" may be any file.
  const bool is_apart = !text.empty() && !is_letter(text.back());
  if (is_apart) text.remove_suffix(1);
  std::size_t start = text.size();
  while (start > 0 && is_letter(text[start - 1])) --start;
  const std::string_view word = text.substr(start);
  const auto is_among = [&](std::string_view list) {
    return std::ranges::count(words(list), word) > 0;
  };
  if (is_among("z zs slice plane section")) return 'z';
  if (is_among("ch chan channel wave") || (!is_apart && is_among("c w"))) return 'c';
  if (is_among("tp time timepoint") || (!is_apart && is_among("t tm"))) return 't';
  return unnamed_role;
}

/// Those that vary.
std::vector<Field> fields_of(const std::vector<Path>& files) {
  std::vector<Field> fields;
  for (const Path& file : files) {
    const std::string name = lower_case(file.stem().native());
    constexpr std::string_view digits = "0123456789";
    std::size_t count = 0;
    for (std::size_t end = 0, start = 0;
         (start = name.find_first_of(digits, end)) != std::string::npos; ++count) {
      if (count == fields.size())
        fields.push_back({.role = role_after(name.substr(end, start - end))});
      end = name.find_first_not_of(digits, start);
      // A height may have a fraction.
      if (fields[count].role == 'z' && end < name.size() && name[end] == '.' &&
          is_digit(name[end + 1]))
        end = name.find_first_not_of(digits, end + 1);
      const double value = parse_number<double>(name.substr(start, end - start)).value_or(0);
      fields[count].values.push_back(value);
      fields[count].distinct.insert(value);
    }
  }
  std::erase_if(fields, [&](const Field& field) {
    return field.distinct.size() == 1 || field.values.size() != files.size();
  });
  return fields;
}

/// Whether `other` only repeats what `field` says, as a wavelength does a channel's number.
bool follows_from(const Field& other, const Field& field) {
  std::map<double, double> seen;
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    if (seen.emplace(field.values[i], other.values[i]).first->second != other.values[i])
      return false;
  }
  return true;
}

/// A running number or a time stamp beside named numbers is no axis, and nor is a repetition.
void drop_redundant(std::vector<Field>& fields, std::size_t files) {
  std::size_t named_combinations = 1;
  for (const Field& field : fields) {
    if (field.role != unnamed_role)
      named_combinations = std::min(named_combinations * field.distinct.size(), files + 1);
  }
  if (named_combinations == files)
    std::erase_if(fields, [](const Field& field) { return field.role == unnamed_role; });
  for (std::size_t i = fields.size(); i-- > 0;) {
    const auto explains = [&](const Field& field) {
      const bool says_as_much = field.role != unnamed_role || fields[i].role == unnamed_role;
      return &field != &fields[i] && says_as_much && follows_from(fields[i], field);
    };
    if (std::ranges::any_of(fields, explains))
      fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void note_gaps(const Field& field, const std::vector<Path>& files, NumberedFiles& result) {
  const std::vector<double> values(field.distinct.begin(), field.distinct.end());
  for (std::size_t i = 2; field.role != 'c' && i < values.size(); ++i) {
    if (values[i] - values[i - 1] == values[1] - values[0]) continue;
    const auto near = std::ranges::find(field.values, values[i - 1]) - field.values.begin();
    result.notices.warn(Code::missing_data,
                        "The numbering is uneven near {}: a slice may be missing.",
                        files[static_cast<std::size_t>(near)].filename().string());
    return;
  }
}

}  // namespace

NumberedFiles arrange_by_numbers(const std::vector<Path>& files) {
  std::vector<Field> fields = fields_of(files);
  drop_redundant(fields, files.size());
  NumberedFiles result;
  std::map<std::vector<double>, Path> ordered;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::vector<double> numbers;
    numbers.reserve(fields.size());
    for (const Field& field : fields) numbers.push_back(field.values[i]);
    if (const auto [other, is_new] = ordered.emplace(numbers, files[i]); !is_new) {
      refuse("{} and {} have the same number", other->second.filename().string(),
             files[i].filename().string());
    }
  }
  for (const auto& [numbers, file] : ordered) result.files.push_back(file);

  std::size_t combinations = 1;
  for (const Field& field : fields) {
    combinations = std::min(combinations * field.distinct.size(), files.size() + 1);
    result.lengths.push_back(std::ssize(field.distinct));
    result.roles += field.role;
  }
  if (combinations == files.size()) {
    for (const Field& field : fields) note_gaps(field, files, result);
    return result;
  }
  if (result.roles.find_first_of("ct") != std::string::npos) {
    refuse("a file is missing: the numbers in the names call for {}, but there are only {} files",
           fmt::format("{}", fmt::join(result.lengths, " × ")), files.size());
  }
  result.lengths = {std::ssize(files)};
  result.roles = "z";
  result.notices.warn(
      Code::axes,
      "Several numbers vary in the files' names, and make no grid. All are shown as slices, in the "
      "order of their names.");
  return result;
}

}  // namespace voxscope
