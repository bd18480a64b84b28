#include "app/cli/commands/stats_over_time.hpp"

#include <fmt/ranges.h>

#include "app/cli/output.hpp"
#include "base/text.hpp"
#include "scene/files/json_fields.hpp"

namespace voxscope {

void print_curves(const Measurement& means) {
  std::vector<std::string> cells{means.caption};
  for (const Measurement::Curve& curve : means.curves) cells.push_back(curve.part);
  fmt::print("{:>13}\n", fmt::join(cells, " "));
  for (std::size_t i = 0; i < means.steps.size(); ++i) {
    cells = {readable(means.steps[i], 7)};
    for (const Measurement::Curve& curve : means.curves)
      cells.push_back(readable(curve.values[i], 7));
    fmt::print("{:>13}\n", fmt::join(cells, " "));
  }
}

void print_curves_as_json(const Measurement& means) {
  std::vector<Instant> instants;
  std::ranges::transform(means.columns, std::back_inserter(instants),
                         &Measurement::Column::instant);
  Json json = instants_json(instants);
  for (const Measurement::Curve& curve : means.curves) {
    Json& entry = json["curves"].emplace_back(Json{{"name", curve.part}});
    if (means.followed == Followed::labels) entry["label"] = JsonWriter::write(curve.index);
    entry["mean"] = curve.values;
  }
  print_json(json);
}

}  // namespace voxscope
