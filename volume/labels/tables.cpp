#include "volume/labels/tables.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.hpp"

namespace voxscope {
namespace {

using Cells = std::vector<std::string>;

struct Line {
  int number;
  std::string_view text;
};

/// Without blank ones and comments. A line may end in CR alone.
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::size_t start = line.find_first_not_of(" \t,;");
    const bool starts_with_colour =
        colour_named(line.substr(0, line.find_first_of("\t,;"))).has_value();
    if (start != std::string_view::npos && (!trimmed(line).starts_with('#') || starts_with_colour))
      lines.push_back({number, line});
  }
  return lines;
}

/// Spreadsheets may write "3.0".
std::optional<Label> label_in(std::string_view text) {
  text = trimmed(text);
  if (const std::size_t point = text.find('.');
      point != std::string_view::npos &&
      text.find_first_not_of('0', point + 1) == std::string_view::npos)
    text = text.substr(0, point);
  const std::optional<Label> label = parse_number<Label>(text);
  return label >= INT64_MIN && label <= UINT64_MAX ? label : std::nullopt;
}

template <class Text>
std::optional<Colour> colour_in(std::span<const Text> fields) {
  if (fields.size() < 3) return std::nullopt;
  std::uint32_t rgb = 0;
  for (const std::string_view field : fields.first(3)) {
    const std::optional<Label> channel = label_in(field);
    if (!channel || *channel < 0 || *channel > 255) return std::nullopt;
    rgb = rgb << 8 | static_cast<std::uint32_t>(*channel);
  }
  return colour_of(rgb);
}

void add(LabelTable& table, const Line& line, std::string_view number, const LabelEntry& entry) {
  const std::optional<Label> label = label_in(number);
  if (!label)
    refuse("line {} has {}, and not a label's number", line.number, excerpt(trimmed(number)));
  const auto [earlier, is_new] = table.emplace(*label, entry);
  if (!is_new && earlier->second.name != entry.name) {
    refuse("line {} names label {} {}, and an earlier line names it {}", line.number, *label,
           excerpt(entry.name), excerpt(earlier->second.name));
  }
}

/// What follows the label's number in a table that has spaces between its columns.
LabelEntry entry_in(std::string_view rest) {
  const auto is_number = [](std::string_view field) {
    return parse_number<double>(field).has_value();
  };
  // ITK-SNAP: red, green, blue, opacity, two switches, and the name in quotes.
  const std::size_t quote = rest.find('"');
  if (const std::vector<std::string_view> before = words(rest.substr(0, quote));
      quote != rest.rfind('"') && std::ranges::all_of(before, is_number) &&
      (before.size() >= 3 || (before.empty() && rest.ends_with('"')))) {
    return {.name = std::string(rest.substr(quote + 1, rest.rfind('"') - quote - 1)),
            .colour = colour_in<std::string_view>(before)};
  }
  // FreeSurfer: the name, then red, green, blue and perhaps transparency and a comment.
  const std::vector<std::string_view> fields = words(rest);
  for (std::size_t end = 4; end <= fields.size(); ++end) {
    if (end < fields.size() && !fields[end].starts_with('#')) continue;
    std::size_t first = end;
    while (first > 1 && end - first < 4 && is_number(fields[first - 1])) --first;
    if (const auto colour = colour_in(std::span(fields).subspan(first, end - first)))
      return {.name = std::string(trimmed({rest.data(), fields[first].data()})), .colour = colour};
  }
  // "Lesion #1" is a name.
  return {.name = std::string(trimmed(rest.substr(0, rest.find(" # "))))};
}

LabelTable read_lines(const std::vector<Line>& lines) {
  LabelTable table;
  for (const Line& line : lines) {
    std::string_view rest = line.text;
    const std::string_view number = take_word(rest);
    if (trimmed(rest).empty() && label_in(number))
      refuse("line {} has no name for label {}", line.number, number);
    add(table, line, number, entry_in(trimmed(rest)));
  }
  return table;
}

/// A cell may be in quotes, inside which two quotes stand for one.
Cells cells_of(std::string_view line, char separator) {
  Cells cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && is_quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[++i];
    } else if (line[i] == '"' && (is_quoted || trimmed(cells.back()).empty())) {
      is_quoted = !is_quoted;
    } else if (line[i] == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

struct Columns {
  char separator;
  std::size_t number = 0;
  std::size_t name = 1;
  std::optional<std::size_t> hex;
  std::vector<std::size_t> rgb;
  std::optional<std::size_t> count;  ///< That the heading has.
};

std::optional<Columns> heading_in(std::string_view line, char separator) {
  Cells titles = cells_of(lower_case(line), separator);
  for (std::string& title : titles)
    std::erase_if(title, [](char letter) { return letter == ' ' || letter == '_'; });
  // The earlier a name is listed, the surer it is. "Label" may be the number or the name.
  const auto take = [&](std::string_view names) -> std::optional<std::size_t> {
    for (const std::string_view name : words(names)) {
      const auto found = std::ranges::find(titles, name);
      if (found == titles.end()) continue;
      found->clear();
      return found - titles.begin();
    }
    return std::nullopt;
  };
  const auto number =
      take("labelvalue index labelid labelindex value id number idx labelnumber roi label");
  const auto name =
      take("name labelname label structure region roiname class organ description abbreviation");
  if (!number || !name) return std::nullopt;
  Columns columns{separator, *number, *name, take("color colour hex"), {}, titles.size()};
  for (const char* names : {"colorr r red", "colorg g green", "colorb b blue"}) {
    if (const auto column = take(names)) columns.rgb.push_back(*column);
  }
  return columns;
}

LabelTable read_columns(std::span<const Line> lines, const Columns& columns) {
  LabelTable table;
  for (const Line& line : lines) {
    Cells cells = cells_of(line.text, columns.separator);
    while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
    if (columns.count && cells.size() > columns.count)
      refuse("line {} has {} columns, and the heading {}", line.number, cells.size(),
             *columns.count);
    cells.resize(std::max<std::size_t>(cells.size(), columns.count.value_or(5)));
    Cells rgb;
    for (const std::size_t column : columns.rgb) rgb.push_back(cells[column]);
    add(table, line, cells[columns.number],
        {cells[columns.name],
         columns.hex ? colour_named(cells[*columns.hex]) : colour_in<std::string>(rgb)});
  }
  return table;
}

LabelTable read_text(const std::vector<Line>& lines) {
  constexpr std::size_t most_title_lines = 5;
  for (std::size_t i = 0; i < std::min(lines.size(), most_title_lines); ++i) {
    std::string_view start = lines[i].text;
    if (label_in(take_word(start, " \t,;\""))) break;
    for (const char separator : {'\t', ',', ';'}) {
      if (const auto columns = heading_in(lines[i].text, separator))
        return read_columns(std::span(lines).subspan(i + 1), *columns);
    }
  }
  for (const char separator : {',', ';'}) {
    if (const Cells cells = cells_of(lines[0].text, separator);
        cells.size() > 1 && label_in(cells[0]))
      return read_columns(lines, {.separator = separator, .rgb = {2, 3, 4}});
  }
  return read_lines(lines);
}

/// Names to numbers, or numbers to names. nnU-Net's regions, which are lists, name no one label.
LabelTable read_json(std::string_view text) {
  const auto json = nlohmann::json::parse(
      text,
      [](int depth, auto /*event*/, auto& /*value*/) {
        if (depth > 16) refuse("it nests too deeply");
        return true;
      },
      false);
  if (!json.is_object()) refuse("it is not valid JSON");
  LabelTable table;
  for (const auto& [key, value] : (json.contains("labels") ? json["labels"] : json).items()) {
    const std::string other = value.is_string() ? value.get<std::string>() : value.dump();
    const std::optional<Label> label = label_in(key) ? label_in(key) : label_in(other);
    if (label && !table.emplace(*label, LabelEntry{label_in(key) ? other : key}).second)
      refuse("it names label {} twice", *label);
  }
  return table;
}

bool is_utf8(std::string_view text) try {
  static_cast<void>(nlohmann::json(text).dump());
  return text.find('\0') == std::string_view::npos;
} catch (const nlohmann::json::type_error&) {
  return false;
}

}  // namespace

bool is_label_table_path(const Path& path) {
  return path.filename() == "dataset.json" ||
         std::ranges::count(words(".txt .lut .label .ctbl .ctab .csv .tsv"),
                            lower_case(path.extension().native())) > 0;
}

LabelTable parse_label_table(std::string_view text) {
  constexpr std::size_t longest = 16 << 20;
  if (text.size() > longest) refuse("it is over the limit of {} bytes", longest);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::vector<Line> lines = lines_of(text);
  for (const Line& line : lines) {
    if (!is_utf8(line.text))
      refuse("line {} is not text in UTF-8; save the table again as that", line.number);
  }
  if (lines.empty()) refuse("it names no labels");
  LabelTable table = trimmed(text).starts_with('{') ? read_json(text) : read_text(lines);
  if (table.empty()) refuse("it names no labels");
  return table;
}

std::optional<Colour> colour_named(std::string_view hex) {
  if (hex.starts_with('#')) hex.remove_prefix(1);
  std::uint32_t rgb = 0;
  const char* end = hex.data() + hex.size();
  const bool is_hex = hex.size() == 6 && std::from_chars(hex.data(), end, rgb, 16).ptr == end;
  return is_hex ? std::optional(colour_of(rgb)) : std::nullopt;
}

}  // namespace voxscope
