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
  std::string csv = text_cell(measurement.caption);
  for (const Measurement::Curve& curve : measurement.curves) csv += "," + text_cell(curve.name);
  for (std::size_t i = 0; i < measurement.steps.size(); ++i) {
    csv += "\r\n" + number_cell(measurement.steps[i]);
    for (const Measurement::Curve& curve : measurement.curves)
      csv += "," + number_cell(curve.values[i]);
  }
  return csv + "\r\n";
}

}  // namespace

std::string to_csv(const Measurement& measurement) {
  if (!measurement.curves.empty()) return curves_csv(measurement);
  const bool has_labels = measurement.kind == Measure::labels;
  std::string csv =
      fmt::format("{},name,voxels,volume,mean,std,min,max,nan_count,inf_count,volume_unit\r\n",
                  has_labels ? "label" : "region");
  for (const Measurement::Row& row : measurement.rows) {
    const Summary summary = row.values.summary();
    csv += fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{}\r\n", has_labels ? fmt::to_string(row.label) : row.region,
        text_cell(row.name), row.voxels(), row.volume, number_cell(summary.mean),
        number_cell(row.values.deviation()), number_cell(summary.min), number_cell(summary.max),
        summary.nan_count, summary.inf_count, text_cell(row.unit.empty() ? "" : row.unit + "^3"));
  }
  return csv;
}

}  // namespace voxscope
