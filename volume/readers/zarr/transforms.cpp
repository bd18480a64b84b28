#include "volume/readers/zarr/transforms.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::zarr {
namespace {

bool is_list_of(const Json& json, std::size_t count) {
  return json.is_array() && json.size() == count &&
         std::all_of(json.begin(), json.end(), std::mem_fn(&Json::is_number));
}

/// Empty unless it is affine, with numbers for this many axes.
std::optional<Transform> matrix_of(const std::string& type, const Json& numbers, std::size_t rank) {
  Transform step(rank);
  const bool is_matrix = type == "affine" || type == "rotation";
  if (!numbers.is_array() || numbers.size() != rank || (!is_matrix && !is_list_of(numbers, rank)))
    return std::nullopt;
  for (std::size_t i = 0; i < rank; ++i) {
    std::vector<double>& row = step.rows[i];
    if (is_matrix && is_list_of(numbers[i], rank + (type == "affine" ? 1 : 0))) {
      std::copy(numbers[i].begin(), numbers[i].end(), row.begin());
    } else if (type == "scale" || type == "translation") {
      row[type == "scale" ? i : rank] = numbers[i];
    } else if (type == "mapAxis" && numbers[i].is_number_unsigned() && numbers[i] < rank) {
      std::swap(row[i], row[numbers[i].get<std::size_t>()]);
    } else {
      return std::nullopt;
    }
  }
  return step;
}

}  // namespace

Transform::Transform(std::size_t rank) : rows(rank, std::vector<double>(rank + 1)) {
  for (std::size_t i = 0; i < rank; ++i) rows[i][i] = 1;
}

void Transform::apply(const Json& transformation) {
  if (!transformation.is_object()) {
    for (std::size_t i = 0; transformation.is_array() && i < transformation.size(); ++i)
      apply(transformation[i]);
    return;
  }
  const std::string type = text_in(transformation, "type");
  if (type == "identity") return;
  if (type == "sequence") return apply(member(transformation, "transformations"));
  if (type == "bijection") return apply(member(transformation, "forward"));
  const std::size_t rank = rows.size();
  const std::optional<Transform> step = matrix_of(type, member(transformation, type.c_str()), rank);
  if (!step)
    refuse("its transformation {} is not affine with numbers for each axis", excerpt(type));
  const std::vector<std::vector<double>> before = rows;
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t j = 0; j <= rank; ++j) {
      rows[i][j] = j == rank ? step->translation(i) : 0;
      for (std::size_t k = 0; k < rank; ++k) rows[i][j] += step->rows[i][k] * before[k][j];
    }
  }
  has_scale = true;
}

}  // namespace voxscope::zarr
