#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/measuring/measurement.hpp"

namespace voxscope {
namespace {

/// Spreadsheets run a cell that starts like a formula even in quotes, but not after an apostrophe.
std::string text_cell(std::string_view text) {
  std::string cell = "\"";
  if (trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0) cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string number_cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string curves_csv(const Measurement& measurement) {
  const std::vector<Measurement::Column>& columns = measurement.columns;
  const auto timed =
      std::ranges::find_if(columns, [](const auto& it) { return it.instant.time.has_value(); });
  const bool has_steps = !columns.empty() && columns[0].instant.step;
  std::string csv = text_cell(columns.empty() ? measurement.caption : "frame");
  for (const Measurement::Curve& curve : measurement.curves) csv += "," + text_cell(curve.title());
  if (has_steps) csv += "," + text_cell("step");
  if (timed != columns.end())
    csv += "," + text_cell(timed->instant.unit.empty() ? "time" : "time in " + timed->instant.unit);
  for (std::size_t i = 0; i < measurement.steps.size(); ++i) {
    csv += "\r\n" + (columns.empty() ? number_cell(measurement.steps[i]) : fmt::to_string(i));
    for (const Measurement::Curve& curve : measurement.curves)
      csv += "," + number_cell(curve.values[i]);
    if (has_steps) csv += "," + number_cell(columns[i].instant.step.value_or(NAN));
    if (timed != columns.end()) csv += "," + number_cell(columns[i].instant.time.value_or(NAN));
  }
  return csv + "\r\n";
}

}  // namespace

std::string to_csv(const Measurement& measurement) {
  if (!measurement.curves.empty()) return curves_csv(measurement);
  const bool has_labels = measurement.kind != Measure::region;
  const bool has_scores = measurement.kind == Measure::scores;
  std::vector<std::string> headings{has_labels ? "label" : "region",
                                    "name",
                                    "voxels",
                                    "volume",
                                    "mean",
                                    "std",
                                    "min",
                                    "max",
                                    "nan_count",
                                    "inf_count",
                                    "volume_unit",
                                    "median"};
  for (const double percent : measurement.percents)
    headings.push_back(fmt::format("percentile_{}", percent));
  if (has_scores)
    headings.insert(headings.end(),
                    {"dice", "iou", "hausdorff95", "against_voxels", "length_unit"});
  if (!has_labels) headings.insert(headings.end(), {"markup", "length", "length_unit"});
  std::string csv;
  const auto add_line = [&](std::vector<std::string> cells) {
    cells.resize(headings.size());
    csv += fmt::format("{}\r\n", fmt::join(cells, ","));
  };
  add_line(headings);
  for (const Measurement::Row& row : measurement.rows) {
    const Summary summary = row.values.summary();
    std::vector cells{has_labels ? fmt::to_string(row.label) : row.region,
                      text_cell(row.name),
                      fmt::to_string(row.voxels()),
                      number_cell(row.volume),
                      number_cell(summary.mean),
                      number_cell(row.values.deviation()),
                      number_cell(summary.min),
                      number_cell(summary.max),
                      fmt::to_string(summary.nan_count),
                      fmt::to_string(summary.inf_count),
                      text_cell(row.unit.empty() ? "" : row.unit + "^3"),
                      number_cell(row.median)};
    std::ranges::transform(row.percentiles, std::back_inserter(cells), number_cell);
    if (const std::optional<Score>& score = row.score) {
      cells.insert(
          cells.end(),
          {number_cell(score->dice), number_cell(score->iou), number_cell(score->hausdorff95),
           fmt::to_string(score->against_voxels), text_cell(measurement.length_unit)});
    }
    if (!has_labels) cells.push_back(text_cell(row.markup));
    add_line(cells);
  }
  for (const auto& [name, length, unit] : measurement.lengths) {
    std::vector<std::string> cells{"ruler"};
    cells.resize(headings.size() - 3);
    cells.insert(cells.end(), {text_cell(name), number_cell(length), text_cell(unit)});
    add_line(cells);
  }
  return csv;
}

}  // namespace voxscope
