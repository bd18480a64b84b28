#include "volume/readers/dicom_stack.hpp"

#include <algorithm>
#include <set>

#include "volume/readers/reader.hpp"
#include "volume/readers/vector_math.hpp"

namespace voxscope {
namespace {

using namespace vector_math;

bool belong_together(const DicomImage& a, const DicomImage& b) {
  if (std::tie(a.series, a.columns, a.rows, a.samples) !=
      std::tie(b.series, b.columns, b.rows, b.samples)) {
    return false;
  }
  if (!a.orientation || !b.orientation) return a.orientation == b.orientation;
  const auto turn = [&](std::size_t axis) {
    return length(minus((*a.orientation)[axis], (*b.orientation)[axis]));
  };
  return turn(0) + turn(1) < 1e-2;
}

/// A second copy of a file, as file managers make them, is not another time point.
void drop_copies(std::vector<DicomImage>& images) {
  std::set<std::tuple<std::string, std::int64_t, std::optional<Double3>, std::array<double, 3>>>
      seen;
  std::erase_if(images, [&](const DicomImage& image) {
    return !image.instance.empty() &&
           !seen.emplace(image.instance, image.frame, image.position, image.time).second;
  });
}

Double3 position_of(const DicomImage& image) { return image.position.value_or(Double3{}); }

/// The images at each position along the normal, in time order.
std::vector<std::vector<DicomImage>> by_position(std::vector<DicomImage> images,
                                                 const Double3& normal, double tolerance) {
  const auto height = [&](const DicomImage& image) { return dot(position_of(image), normal); };
  std::ranges::stable_sort(images, {}, height);
  std::vector<std::vector<DicomImage>> places;
  for (DicomImage& image : images) {
    if (places.empty() || height(image) - height(places.back()[0]) > tolerance)
      places.emplace_back();
    places.back().push_back(std::move(image));
  }
  for (auto& place : places) {
    std::ranges::stable_sort(
        place, {}, [](const DicomImage& image) { return std::pair(image.time, image.frame); });
    if (place.size() != places[0].size()) {
      refuse(
          "inconsistent: there are {} images at the position of {}, but {} at that of {}. Is a "
          "file missing?",
          place.size(), place[0].file.filename().string(), places[0].size(),
          places[0][0].file.filename().string());
    }
  }
  return places;
}

std::optional<std::string> uneven_spacing(const DicomStack& stack, const Double3& step) {
  double widest = 0;
  double narrowest = std::numeric_limits<double>::infinity();
  std::size_t after_widest = 0;
  for (std::size_t z = 1; std::cmp_less(z, stack.depth); ++z) {
    const double gap =
        length(minus(position_of(stack.images[z]), position_of(stack.images[z - 1])));
    if (gap > widest) after_widest = z;
    widest = std::max(widest, gap);
    narrowest = std::min(narrowest, gap);
  }
  // Positions are often rounded to a tenth or a hundredth of a millimetre.
  if (widest - narrowest <= 0.2 * length(step)) return std::nullopt;
  return fmt::format(
      "The slice spacing is uneven, from {:.4g} to {:.4g} mm, with the widest gap "
      "before {}: a slice may be missing. They are shown evenly spaced, so distances "
      "across slices are wrong.",
      narrowest, widest, stack.images[after_widest].file.filename().string());
}

DicomStack stack_by_number(std::vector<DicomImage> images) {
  std::ranges::stable_sort(images, {}, [](const DicomImage& image) { return image.time[2]; });
  DicomStack stack{.images = std::move(images)};
  stack.depth = std::ssize(stack.images);
  const DicomImage& first = stack.images[0];
  if (const auto size = first.pixel_size) {
    const double step = stack.depth > 1 ? std::abs(first.slice_step.value_or(1)) : 1;
    stack.geometry.spacing = {(*size)[0], (*size)[1], step};
  }
  return stack;
}

}  // namespace

std::vector<std::vector<DicomImage>> group_dicom_images(const std::vector<DicomImage>& images) {
  std::vector<std::vector<DicomImage>> groups;
  for (const DicomImage& image : images) {
    auto group = std::ranges::find_if(
        groups, [&](const auto& other) { return belong_together(other[0], image); });
    if (group == groups.end()) group = groups.emplace(groups.end());
    group->push_back(image);
  }
  return groups;
}

DicomStack stack_dicom_images(std::vector<DicomImage> group) {
  drop_copies(group);
  const DicomImage first = group[0];
  const auto is_placed = [](const DicomImage& image) { return image.position.has_value(); };
  if (!first.orientation || !std::ranges::all_of(group, is_placed))
    return stack_by_number(std::move(group));

  const auto [across, down] = *first.orientation;
  const Double3 normal = unit_normal(across, down);
  const auto [width, height] = first.pixel_size.value_or(std::array<double, 2>{1, 1});
  const auto places = by_position(std::move(group), normal, 0.01 * std::min(width, height));
  DicomStack stack{.depth = std::ssize(places)};
  for (std::size_t time = 0; time < places[0].size(); ++time) {
    for (const auto& place : places) stack.images.push_back(place[time]);
  }

  // From the positions themselves, so that a tilted gantry gives a sheared affine.
  const Double3 origin = position_of(places.front()[0]);
  const Double3 step = stack.depth == 1 ? normal
                                        : scaled(minus(position_of(places.back()[0]), origin),
                                                 1.0 / static_cast<double>(stack.depth - 1));
  stack.geometry.ras_affine =
      affine_from_lps({scaled(across, width), scaled(down, height), step}, origin);
  if (first.pixel_size) stack.geometry.spacing = {width, height, length(step)};
  if (const auto notice = uneven_spacing(stack, step)) stack.notices.push_back(*notice);
  return stack;
}

}  // namespace voxscope
