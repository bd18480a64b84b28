#include "volume/readers/zarr/n5.hpp"

#include "base/text.hpp"

namespace voxscope::zarr {
namespace {

/// Of a level, or else of its group.
class N5Attributes {
 public:
  N5Attributes(const Node& level, const Node& group)
      : level_(level), group_(group), rank_(shape_of(level).size()) {}

  [[nodiscard]] const Json& find(const char* key) const {
    return member((level_.attributes.contains(key) ? level_ : group_).attributes, key);
  }
  /// Slowest first, and null unless there is one for each axis.
  [[nodiscard]] Json reversed(const Json& list) const {
    if (!list.is_array() || list.size() != rank_) return {};
    return Json::array_t(list.rbegin(), list.rend());
  }

  [[nodiscard]] Json axes() const {
    const Json& cosem = find("transform");
    const Json names = cosem.contains("axes") ? cosem["axes"] : reversed(find("axes"));
    const Json units = cosem.contains("units") ? cosem["units"] : reversed(find("units"));
    Json all = Json::array();
    for (std::size_t i = 0; i < rank_; ++i) {
      const std::string usual(
          1, i + 3 < rank_ ? "tc"[i + 4 == rank_ && rank_ > 4 ? 1 : 0] : "zyx"[i + 3 - rank_]);
      all.push_back({{"name", names.size() == rank_ ? names.at(i) : Json(usual)},
                     {"unit", units.size() == rank_ ? units.at(i)
                                                    : member(find("pixelResolution"), "unit")}});
    }
    return all;
  }

  [[nodiscard]] Json transformations() const {
    const auto step = [](const char* type, const Json& numbers) {
      return numbers.is_null() ? Json{{"type", "identity"}} : Json{{"type", type}, {type, numbers}};
    };
    // COSEM's lists are slowest first, and of this level.
    if (const Json& cosem = member(level_.attributes, "transform"); cosem.contains("scale"))
      return {step("scale", cosem["scale"]), step("translation", member(cosem, "translate"))};
    const Json factors = reversed(member(level_.attributes, "downsamplingFactors"));
    Json shift = factors;
    for (Json& it : shift) it = (it.get<double>() - 1) / 2;
    // n5-viewer's resolution is of the finest level, while that of gunpowder is the level's own.
    const Json& viewers = find("pixelResolution");
    Json size = reversed(viewers.is_object() ? member(viewers, "dimensions") : viewers);
    const bool is_own = size.is_null() && level_.attributes.contains("resolution");
    if (size.is_null()) size = reversed(find("resolution"));
    return {step("scale", is_own ? Json() : factors), step("translation", is_own ? Json() : shift),
            step("scale", size), step("translation", reversed(find("offset")))};
  }

 private:
  const Node& level_;
  const Node& group_;
  std::size_t rank_;
};

}  // namespace

Node as_ome_image(Store& store, Node node, const Progress& progress) {
  constexpr std::size_t most_levels = 32;
  if (node.format != StoreFormat::n5) return node;
  std::vector<Node> levels;
  if (node.is_array) levels = {node};
  while (!node.is_array && levels.size() < most_levels) {
    const Expected next{joined(node.path, fmt::format("s{}", levels.size())), StoreFormat::n5, true,
                        true};
    Node level = std::move(read_nodes(store, {&next, 1}, progress)[0]);
    if (!level.is_array) break;
    levels.push_back(std::move(level));
  }
  if (levels.empty()) return node;
  // A level that is opened by itself still takes its group's attributes.
  const Path path(node.path);
  const bool is_level = node.is_array && path.filename().native().starts_with('s') &&
                        parse_number<int>(path.filename().native().substr(1));
  const Node group =
      is_level ? read_nodes(store,
                            std::array{Expected{path.parent_path(), StoreFormat::n5, false, true}},
                            progress)[0]
               : node;
  Json pyramid{{"axes", N5Attributes(levels[0], group).axes()}};
  for (const Node& level : levels) {
    pyramid["datasets"].push_back(
        {{"path", level.path.substr(node.path.size())},
         {"coordinateTransformations", N5Attributes(level, group).transformations()}});
  }
  return {node.path, StoreFormat::n5, false, {}, {{"multiscales", Json::array({pyramid})}}};
}

}  // namespace voxscope::zarr
