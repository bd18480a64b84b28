#include "sampling/rays/transfer.hpp"

#include <algorithm>

namespace voxscope {
namespace {

constexpr Colour blood{0.62F, 0.1F, 0.08F};
constexpr Colour flesh{0.9F, 0.52F, 0.4F};
constexpr Colour ivory{1, 0.94F, 0.82F};
constexpr Colour air{0.35F, 0.6F, 0.85F};

/// Otsu's threshold: the value that best parts the background from the object.
double object_threshold(const Statistics& statistics, const Range& range) {
  constexpr int bins = 128;
  const std::vector<double> counts = statistics.histogram(range, bins);
  double total = 0;
  double moment = 0;
  for (std::size_t i = 0; i < bins; ++i) {
    total += counts[i];
    moment += counts[i] * static_cast<double>(i);
  }
  double below = 0;
  double below_moment = 0;
  double best = 0;
  Range ties{.low = 0.5, .high = 0.5};
  for (std::size_t i = 0; i + 1 < bins; ++i) {
    below += counts[i];
    below_moment += counts[i] * static_cast<double>(i);
    if (below == 0 || below == total) continue;
    const double gap = (moment - below_moment) / (total - below) - below_moment / below;
    const double separation = below * (total - below) * gap * gap;
    if (separation > best) ties.low = static_cast<double>(i + 1) / bins;
    if (separation >= best) ties.high = static_cast<double>(i + 1) / bins;
    best = std::max(best, separation);
  }
  return range.at(ties.at(0.5));
}

}  // namespace

bool looks_like_ct(const Statistics& statistics) {
  const double darkest = statistics.quantile(0.02, -1100);
  return statistics.summary().min <= -900 && darkest < -800 && statistics.summary().max > 300 &&
         statistics.quantile(0.98) < 2500 && statistics.quantile(0.9) > -200;
}

TransferFunction make_transfer(TransferPreset preset, const Statistics& statistics) {
  if (preset == TransferPreset::grey) {
    TransferFunction points = make_transfer(TransferPreset::automatic, statistics);
    for (TransferPoint& point : points) point.colour.fill(point.colour[0]);
    return points;
  }
  if (preset == TransferPreset::automatic) {
    if (looks_like_ct(statistics)) return make_transfer(TransferPreset::ct_bone, statistics);
    // Nothing says that it is tissue, so it gets the colours of stone.
    TransferFunction points = make_transfer(TransferPreset::surface, statistics);
    constexpr std::array stone{0x6B7380U, 0xA3A9B3U, 0xDBDBDBU, 0xFFFCF5U};
    for (std::size_t i = 0; i < stone.size(); ++i) points[i].colour = colour_of(stone[i]);
    return points;
  }
  const Range range = statistics.automatic_contrast();
  const Range object{.low = object_threshold(statistics, range), .high = range.high};
  switch (preset) {
    case TransferPreset::ct_bone:
      return {{90, 0, blood},
              {170, 0.1, blood},
              {280, 0.55, flesh},
              {480, 0.9, ivory},
              {1500, 0.95, ivory}};
    case TransferPreset::ct_soft_tissue:
      return {{-200, 0, flesh},
              {-40, 0.03, flesh},
              {80, 0.25, blood},
              {300, 0.7, ivory},
              {1500, 0.95, ivory}};
    case TransferPreset::ct_lung:
      return {{-920, 0, air},
              {-800, 0.008, air},
              {-550, 0.12, flesh},
              {-350, 0.2, ivory},
              {-250, 0, ivory}};
    case TransferPreset::glow:
      return {{range.at(0.08), 0, {0.1F, 0.15F, 0.6F}},
              {range.at(0.4), 0.015, {0.1F, 0.7F, 0.8F}},
              {range.at(0.7), 0.06, {1, 0.8F, 0.25F}},
              {range.high, 0.3, {1, 1, 0.95F}}};
    default:
      return {{object.low - 0.12 * (object.low - range.low), 0, blood},
              {object.at(0.14), 0.2, {0.8F, 0.3F, 0.24F}},
              {object.at(0.42), 0.6, {0.96F, 0.68F, 0.56F}},
              {object.high, 0.95, ivory}};
  }
}

double default_iso_value(const Statistics& statistics) {
  if (looks_like_ct(statistics)) return 250;
  const Range range = statistics.automatic_contrast();
  return Range{.low = object_threshold(statistics, range), .high = range.high}.at(0.1);
}

TransferPoint evaluate(const TransferFunction& function, double value) {
  const auto after = std::ranges::upper_bound(function, value, {}, &TransferPoint::value);
  TransferPoint point = after == function.begin() ? function.front() : after[-1];
  if (after != function.begin() && after != function.end()) {
    // In halves, which cannot overflow.
    const double t = (value / 2 - point.value / 2) / (after->value / 2 - point.value / 2);
    point.opacity = std::lerp(point.opacity, after->opacity, t);
    for (std::size_t i = 0; i < 3; ++i)
      point.colour[i] = std::lerp(point.colour[i], after->colour[i], static_cast<float>(t));
  }
  point.value = value;
  return point;
}

void set_transfer(RayLayer& layer, const TransferFunction& function, const ValueScale& scale,
                  double step) {
  RayLook& look = layer.look;
  const Range range{.low = function.front().value, .high = function.back().value};
  constexpr int spans = transfer_size - 2;
  const auto table = std::make_shared<TransferTable>();
  for (std::size_t i = 1; i < transfer_size; ++i) {
    const TransferPoint point =
        evaluate(function, std::lerp(range.low, range.high, static_cast<double>(i - 1) / spans));
    const auto opacity = static_cast<float>(1 - std::pow(1 - point.opacity, step / look.voxel));
    (*table)[i] = {point.colour[0], point.colour[1], point.colour[2], opacity};
  }
  layer.transfer = table;
  look.transfer_low = finite_float(scale.stored(range.low));
  look.transfer_scale = finite_float(spans * scale.slope / range.width());
}

}  // namespace voxscope
