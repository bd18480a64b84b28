// An RT structure set: closed contours on parallel planes. A voxel is in a structure if its centre
// is inside an odd number of the contours of the nearest plane, so that inner ones make holes.
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "volume/readers/dicom/dicom_file.hpp"
#include "volume/readers/dicom/dicom_segments.hpp"
#include "volume/readers/file_geometry.hpp"

namespace voxscope::dicom {
namespace {

/// Planes nearer than this many millimetres are the same.
constexpr double same_plane = 0.06;

using Contour = std::vector<dvec3>;  // In right, anterior, superior.

struct Structure {
  double number;
  LabelEntry entry;
  std::vector<Contour> contours;
};

Contour contour_in(const gdcm::DataSet& item) {
  const std::vector<double> numbers = numbers_of(item, Tag::contour_points);
  if (numbers.size() % 3 != 0 ||
      std::ranges::any_of(numbers, [](double it) { return std::abs(it) > 1e6; }))
    refuse("corrupt: a contour's numbers are not points in a patient");
  Contour contour;
  for (std::size_t i = 0; i < numbers.size(); i += 3)
    contour.push_back(flipped_lps({numbers[i], numbers[i + 1], numbers[i + 2]}));
  return contour;
}

std::vector<Structure> structures_in(const gdcm::DataSet& file) {
  std::vector<Structure> structures;
  for_each_item(file, Tag::structures, [&](const gdcm::DataSet& item) {
    structures.push_back({number_of(item, Tag::structure_number).value_or(0),
                          {to_utf8(text_of(item, Tag::structure_name), file)}});
  });
  for_each_item(file, Tag::structure_contours, [&](const gdcm::DataSet& item) {
    const auto found = std::ranges::find(structures, number_of(item, Tag::contoured_structure),
                                         &Structure::number);
    if (found == structures.end()) refuse("truncated or corrupt: it has contours of no structure");
    if (const std::vector<double> rgb = numbers_of(item, Tag::structure_colour); rgb.size() == 3) {
      const auto share = [&](std::size_t i) {
        return static_cast<float>(std::clamp(rgb[i] / 255, 0.0, 1.0));
      };
      found->entry.colour = {share(0), share(1), share(2)};
    }
    for_each_item(item, Tag::contours, [&](const gdcm::DataSet& part) {
      if (!text_of(part, Tag::contour_type).starts_with("CLOSED")) return;
      if (Contour contour = contour_in(part); !contour.empty())
        found->contours.push_back(std::move(contour));
    });
  });
  return structures;
}

/// That of the largest contour.
dvec3 common_normal(const std::vector<Structure>& structures) {
  dvec3 largest{};
  for (const Structure& structure : structures) {
    for (const Contour& contour : structure.contours) {
      dvec3 area{};
      for (std::size_t i = 2; i < contour.size(); ++i)
        area = area + cross(contour[i - 1] - contour[0], contour[i] - contour[0]);
      if (length(area) > length(largest)) largest = area;
    }
  }
  if (length(largest) == 0) refuse("it has no closed contour, so no structure in it has voxels");
  return largest * (1 / length(largest));
}

double height_of(const Contour& contour, const dvec3& normal) {
  double sum = 0;
  for (const dvec3& point : contour) sum += dot(point, normal);
  return sum / static_cast<double>(contour.size());
}

using Planes = std::map<double, std::vector<const Contour*>>;

void add_to_planes(const Structure& structure, const dvec3& normal, Planes& planes) {
  for (const Contour& contour : structure.contours) {
    const double height = height_of(contour, normal);
    const auto near = planes.lower_bound(height - same_plane);
    (near != planes.end() && near->first < height + same_plane ? near->second : planes[height])
        .push_back(&contour);
  }
}

/// The usual distance between a structure's planes; 0 if none has two.
double usual_gap(const std::vector<Structure>& structures, const dvec3& normal) {
  std::vector<double> gaps;
  for (const Structure& structure : structures) {
    Planes planes;
    add_to_planes(structure, normal, planes);
    for (auto plane = planes.begin(); plane != planes.end() && std::next(plane) != planes.end();
         ++plane)
      gaps.push_back(std::next(plane)->first - plane->first);
  }
  std::ranges::sort(gaps);
  return gaps.empty() ? 0 : gaps[(gaps.size() - 1) / 2];
}

/// The scan's grid with the axis across the contours last. Empty if they cut its slices.
std::optional<Scan> along_contours(const Scan& scan, const dvec3& normal) {
  const Geometry& geometry = scan.geometry;
  if (geometry.kind != Geometry::Kind::anatomical || geometry.unit != "mm") return std::nullopt;
  const auto rise = [&](std::size_t j) { return std::abs(dot(geometry.column(j), normal)); };
  const std::size_t across = std::ranges::max({0UL, 1UL, 2UL}, {}, rise);
  const std::array order{across == 0 ? 1UL : 0UL, across == 2 ? 1UL : 2UL, across};
  Scan turned = scan;
  for (std::size_t j = 0; j < 3; ++j) {
    if (j < 2 && rise(order[j]) > 5e-3 * length(geometry.column(order[j]))) return std::nullopt;
    turned.layout.dims[j] = scan.layout.dims[order[j]];
    turned.geometry.set_column(j, geometry.column(order[j]));
    turned.geometry.steps[j] = geometry.steps[order[j]];
  }
  return turned;
}

/// Fine pixels around all contours, on their own planes.
Scan own_grid(const std::vector<Structure>& structures, dvec3 normal, double gap) {
  const auto axis =
      std::ranges::max({0UL, 1UL, 2UL}, {}, [&](std::size_t i) { return std::abs(normal[i]); });
  if (normal[axis] < 0) normal = -normal;
  const dvec3 down = normalize(cross(normal, axis == 0 ? dvec3{0, -1, 0} : dvec3{-1, 0, 0}));
  const std::array<dvec3, 3> directions{cross(down, normal), down, normal};
  dvec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  dvec3 high = -low;
  for (const Structure& structure : structures) {
    for (const dvec3& point : std::views::join(structure.contours)) {
      for (std::size_t j = 0; j < 3; ++j) {
        low[j] = std::min(low[j], dot(point, directions[j]));
        high[j] = std::max(high[j], dot(point, directions[j]));
      }
    }
  }
  Scan grid{.geometry = {.kind = Geometry::Kind::anatomical, .unit = "mm"}};
  const double pixel = std::max(0.25, std::max(high[0] - low[0], high[1] - low[1]) / 512);
  const double slices =
      std::min(std::round((high[2] - low[2]) / std::max(gap, same_plane)), 2047.0);
  const dvec3 sizes{pixel, pixel, slices > 0 ? (high[2] - low[2]) / slices : 1};
  dvec3 origin{};
  for (std::size_t j = 0; j < 3; ++j) {
    grid.geometry.set_column(j, directions[j] * sizes[j]);
    grid.layout.dims[j] = 1 + std::llround((high[j] - low[j]) / sizes[j]);
    origin = origin + directions[j] * (low[j] + (j < 2 ? pixel / 2 : 0));
  }
  grid.geometry.set_column(3, origin);
  return grid;
}

class Filler {
 public:
  Filler(const Scan& grid, const dvec3& normal, double gap) : grid_(grid), gap_(gap) {
    const double rise = dot(grid.geometry.column(2), normal);
    normal_ = normal * (rise < 0 ? -1.0 : 1.0);
    rise_ = std::abs(rise);
  }

  /// Returns whether the grid holds all of it.
  bool fill(const Structure& structure, std::uint32_t label, std::vector<SegmentRun>& runs) {
    Planes planes;
    add_to_planes(structure, normal_, planes);
    is_whole_ = true;
    const auto last = static_cast<double>(grid_.layout.dims[2] - 1);
    // For each slice, the nearest plane and how far that is.
    std::map<std::int64_t, std::pair<double, const std::vector<const Contour*>*>> chosen;
    for (const auto& [height, contours] : planes) {
      const double own = index_of((*contours[0])[0])[2];
      is_whole_ &= own >= -0.5 && own <= last + 0.5;
      // Contours that were drawn on thicker slices than these fill several of them.
      const double reach =
          gap_ > 1.5 * rise_ && grid_.geometry.steps[2].is_even() ? gap_ / rise_ / 2 : 0.5;
      const auto slice = [](double index) { return std::llround(std::clamp(index, -1.0, 1e8)); };
      for (std::int64_t z = std::max<std::int64_t>(slice(std::ceil(own - reach - 1e-3)), 0);
           z < std::min<std::int64_t>(slice(std::ceil(own + reach - 1e-3)), grid_.layout.dims[2]);
           ++z) {
        const std::pair offer(std::abs(static_cast<double>(z) - own), &contours);
        if (!chosen.contains(z) || offer.first < chosen[z].first) chosen[z] = offer;
      }
    }
    for (const auto& [z, plane] : chosen) {
      allow_work_on(8 * std::ssize(runs));
      fill_slice(*plane.second, z, label, runs);
    }
    return is_whole_;
  }

  bool has_traced = false;

 private:
  using Span = std::array<std::int64_t, 3>;  // A row, its first x, and the x after its last.

  [[nodiscard]] dvec3 index_of(const dvec3& point) const {
    dvec3 index = grid_.geometry.index_at(point);
    for (std::size_t j = 0; j < 3; ++j) index[j] = grid_.geometry.steps[j].stored_index(index[j]);
    return index;
  }

  void fill_slice(const std::vector<const Contour*>& contours, std::int64_t z, std::uint32_t label,
                  std::vector<SegmentRun>& runs) {
    const Int3& dims = grid_.layout.dims;
    const auto first_from = [&](double index, std::size_t axis) {
      const auto length = static_cast<double>(dims[axis]);
      is_whole_ &= index >= -1 && index <= length;
      // A centre on a contour, to within the rounding of its text, counts the same way everywhere.
      return std::llround(std::clamp(std::ceil(index - 1e-4), 0.0, length));
    };
    std::vector<std::pair<std::int64_t, std::int64_t>> crossings;  // The row, and then x.
    for (const Contour* contour : contours) {
      dvec3 from = index_of(contour->back());
      for (const dvec3& point : *contour) {
        const dvec3 to = index_of(point);
        const auto [begin, end] = std::minmax({first_from(from[1], 1), first_from(to[1], 1)});
        for (std::int64_t y = begin; y < end; ++y) {
          const double share =
              std::clamp((static_cast<double>(y) - from[1]) / (to[1] - from[1]), 0.0, 1.0);
          crossings.emplace_back(y, first_from(std::lerp(from[0], to[0], share), 0));
        }
        from = to;
      }
    }
    std::ranges::sort(crossings);
    std::vector<Span> spans = traced_voxels(contours);
    has_traced |= !spans.empty();
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2)
      spans.push_back({crossings[i].first, crossings[i].second, crossings[i + 1].second});
    std::ranges::sort(spans);
    std::int64_t filled = 0;
    for (const auto& [y, begin, end] : spans) {
      const std::int64_t row = linear_index(dims, {0, y, z});
      const std::int64_t first = std::max(row + begin, filled);
      if (first >= row + end) continue;
      filled = row + end;
      runs.push_back({first, static_cast<std::uint32_t>(filled - first), label});
    }
  }

  /// Contours that are traced from a mask run through the centres of its outermost voxels. Empty
  /// unless every point of these is a centre.
  [[nodiscard]] std::vector<Span> traced_voxels(const std::vector<const Contour*>& contours) const {
    std::vector<Span> spans;
    for (const Contour* contour : contours) {
      std::vector<Int3> corners;
      for (const dvec3& point : *contour) {
        const dvec3 index = index_of(point);
        const Int3& corner =
            corners.emplace_back(Int3{std::llround(std::clamp(index[0], -1.0, 1e8)),
                                      std::llround(std::clamp(index[1], -1.0, 1e8)), 0});
        if (!contains(grid_.layout.dims, corner) ||
            std::hypot(index[0] - static_cast<double>(corner[0]),
                       index[1] - static_cast<double>(corner[1])) > 0.03)
          return {};
      }
      for (Int3 from = corners.back(); const Int3& to : corners) {
        const std::int64_t steps =
            std::max<std::int64_t>(std::gcd(to[0] - from[0], to[1] - from[1]), 1);
        for (std::int64_t i = 0; i < steps; ++i) {
          const std::int64_t x = from[0] + (to[0] - from[0]) / steps * i;
          spans.push_back({from[1] + (to[1] - from[1]) / steps * i, x, x + 1});
        }
        from = to;
      }
    }
    return spans;
  }

  const Scan& grid_;
  double gap_;
  dvec3 normal_{};
  double rise_ = 1;
  bool is_whole_ = true;
};

void note(Volume& volume, const std::vector<std::string>& names, std::string_view what) {
  constexpr std::size_t most_listed = 4;
  if (names.empty()) return;
  volume.notices.warn(
      Code::labels, "{}: {}{}.", what,
      fmt::join(std::span(names).first(std::min(names.size(), most_listed)), ", "),
      names.size() > most_listed ? fmt::format(" and {} more", names.size() - most_listed) : "");
}

}  // namespace

void plan_structures(const std::vector<DicomImage>& images, const std::optional<Scan>& scan,
                     Plan& plan) {
  Volume& volume = plan.volume;
  const std::vector<Structure> structures = structures_in(File(images[0].file).set());
  const dvec3 normal = common_normal(structures);
  const double gap = usual_gap(structures, normal);
  std::optional<Scan> grid = scan ? along_contours(*scan, normal) : std::nullopt;
  if (!grid) {
    grid = own_grid(structures, normal, gap);
    volume.notices.warn(
        Code::labels,
        "Its contours are filled on a grid of their own, with pixels of {:.3g} mm. {}",
        grid->geometry.spacing()[0],
        scan ? "They do not lie in the scan's slices."
             : "Open it after its scan, to fill that one's voxels.");
  }
  volume.geometry = grid->geometry;
  volume.layout = packed_layout(grid->layout.dims, DType::uint32);

  std::set<double> numbers;
  for (const Structure& structure : structures) numbers.insert(structure.number);
  const bool keeps_numbers =
      numbers.size() == structures.size() && *numbers.begin() >= 1 && *numbers.rbegin() < INT32_MAX;
  Filler filler(*grid, normal, gap);
  std::vector<std::string> empty;
  std::vector<std::string> cut;
  for (std::uint32_t count = 0; const Structure& structure : structures) {
    const std::uint32_t label =
        keeps_numbers ? static_cast<std::uint32_t>(structure.number) : ++count;
    volume.segments.table[label] = structure.entry;
    const std::size_t before = plan.runs.size();
    if (!filler.fill(structure, label, plan.runs)) {
      cut.push_back(excerpt(structure.entry.name));
    } else if (plan.runs.size() == before) {
      empty.push_back(excerpt(structure.entry.name));
    }
  }
  if (filler.has_traced)
    volume.notices.warn(
        Code::labels,
        "Contours run from one voxel's centre to another's, as if traced from a mask. The voxels "
        "on them count as inside.");
  note(volume, cut, "These structures reach outside the scan, and are cut off there");
  note(volume, empty, "These structures are points, lines or empty, or enclose no voxel's centre");
}

}  // namespace voxscope::dicom
