#include "volume/readers/dicom/dicom_stack.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "volume/readers/file_geometry.hpp"

namespace voxscope::dicom {
namespace {

using Images = std::vector<DicomImage>;
/// The images at each position along the normal, in the order of frames.
using Places = std::vector<std::vector<const DicomImage*>>;

std::array<double, 2> pixel_size_of(const DicomImage& image) {
  return image.pixel_size.value_or(std::array<double, 2>{1, 1});
}

bool have_same_pixel_size(const DicomImage& a, const DicomImage& b) {
  if (!a.pixel_size || !b.pixel_size) return true;
  const auto [width, height] = *a.pixel_size;
  return std::abs((*b.pixel_size)[0] - width) + std::abs((*b.pixel_size)[1] - height) <=
         1e-3 * width;
}

bool belong_together(const DicomImage& a, const DicomImage& b) {
  if (std::tie(a.series, a.columns, a.rows, a.samples) !=
      std::tie(b.series, b.columns, b.rows, b.samples)) {
    return false;
  }
  if (a.is_structure_set() || a.modality == "SEG") return a.instance == b.instance;
  if (!have_same_pixel_size(a, b)) return false;
  if (!a.orientation || !b.orientation) return a.orientation == b.orientation;
  const auto turn = [&](std::size_t axis) {
    return length((*a.orientation)[axis] - (*b.orientation)[axis]);
  };
  return turn(0) + turn(1) < 1e-2;
}

/// A second copy of a file, as file managers make them, is not another time point.
void drop_copies(Images& images) {
  std::set<std::tuple<std::string, std::int64_t, std::optional<Double3>, std::array<double, 4>>>
      seen;
  std::erase_if(images, [&](const DicomImage& image) {
    const std::array numbers{image.time_point, image.echo, image.acquisition, image.number};
    return !image.instance.empty() &&
           !seen.emplace(image.instance, image.frame,
                         image.position ? std::optional(to_array(*image.position)) : std::nullopt,
                         numbers)
                .second;
  });
}

bool are_placed(const Images& images) {
  return images[0].orientation && std::ranges::all_of(images, [](const DicomImage& image) {
           return image.position.has_value();
         });
}

dvec3 normal_of(const DicomImage& image) {
  return normalize(cross((*image.orientation)[0], (*image.orientation)[1]));
}

Places by_position(const Images& images) {
  const dvec3 normal = normal_of(images[0]);
  const auto height = [&](const DicomImage* image) { return dot(*image->position, normal); };
  const double tolerance = 0.01 * std::ranges::min(pixel_size_of(images[0]));
  std::vector<const DicomImage*> sorted;
  for (const DicomImage& image : images) {
    if (!std::isfinite(height(&image))) refuse("corrupt: the position of a slice is out of range");
    sorted.push_back(&image);
  }
  std::ranges::stable_sort(sorted, {}, height);
  Places places;
  for (const DicomImage* image : sorted) {
    if (places.empty() || height(image) - height(places.back()[0]) > tolerance)
      places.emplace_back();
    places.back().push_back(image);
  }
  for (auto& place : places) std::ranges::stable_sort(place, {}, &DicomImage::order);
  return places;
}

bool is_whole(const Places& places) {
  return std::ranges::all_of(places,
                             [&](const auto& place) { return place.size() == places[0].size(); });
}

dvec3 mean_step(const Places& places) {
  if (places.size() == 1) return normal_of(*places[0][0]);
  return (*places.back()[0]->position - *places[0][0]->position) *
         (1.0 / static_cast<double>(places.size() - 1));
}

/// Positions are often rounded to a tenth of a millimetre.
double rounding_of(double step) { return std::max(std::min(0.11, 0.1 * step), 0.01 * step); }

/// Along the mean step, from the first slice.
std::vector<double> distances_of(const Places& places) {
  const dvec3 normal = normal_of(*places[0][0]);
  const dvec3 step = mean_step(places);
  std::vector<double> distances;
  for (const auto& place : places) {
    distances.push_back(dot(*place[0]->position - *places[0][0]->position, normal) * length(step) /
                        dot(step, normal));
  }
  return distances;
}

AxisSteps steps_of(const Places& places) {
  return steps_through(distances_of(places), rounding_of(length(mean_step(places))));
}

std::optional<std::string> uneven_spacing(const Places& places) {
  if (steps_of(places).is_even()) return std::nullopt;
  std::vector<double> gaps = distances_of(places);
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  const auto [narrowest, widest] = std::minmax_element(gaps.begin() + 1, gaps.end());
  const auto is_wide = [least = 1.5 * *narrowest](double gap) { return gap > least; };
  const bool has_few_gaps = 4 * std::ranges::count_if(gaps, is_wide) <= std::ssize(gaps) + 1;
  return fmt::format(
      "The slice spacing is uneven, from {:.4g} to {:.4g} mm, with the widest gap before {}{}. "
      "Each "
      "slice reaches halfway to its neighbours.",
      *narrowest, *widest,
      places[static_cast<std::size_t>(widest - gaps.begin())][0]->file.filename().string(),
      is_wide(*widest) && has_few_gaps ? ": a slice may be missing" : "");
}

std::optional<std::string> misalignment(const Places& places) {
  const dvec3 step = mean_step(places);
  const std::vector<double> distances = distances_of(places);
  double farthest = 0;
  for (std::size_t z = 0; z < places.size(); ++z) {
    const dvec3 shown = *places[0][0]->position + step * (distances[z] / length(step));
    for (const DicomImage* image : places[z])
      farthest = std::max(farthest, length(*image->position - shown));
  }
  if (farthest <= rounding_of(length(step))) return std::nullopt;
  return fmt::format(
      "Its slices do not line up, and are shown up to {:.3g} mm from where they lie.", farthest);
}

bool is_regular(const Places& places) { return !uneven_spacing(places) && !misalignment(places); }

/// Whether an acquisition's slices lie between those of another.
bool are_interleaved(const Places& places) {
  std::set<double> ended;
  for (std::size_t z = 1; z < places.size(); ++z) {
    const double before = places[z - 1][0]->acquisition;
    if (places[z][0]->acquisition != before) ended.insert(before);
    if (ended.contains(places[z][0]->acquisition)) return true;
  }
  return false;
}

bool make_one_volume(const Images& images) {
  const Places places = by_position(images);
  if (!is_whole(places)) return false;
  // MR takes the odd and the even slices of one stack in turn.
  return places[0].size() > 1 || !are_interleaved(places) ||
         (images[0].modality == "MR" && is_regular(places));
}

/// By the first distinction that leaves whole stacks.
std::vector<Group> split(Images images) {
  if (!are_placed(images) || images[0].modality == "SEG") return {{.images = std::move(images)}};
  const bool has_parts = std::ranges::any_of(
      images, [&](const DicomImage& image) { return image.part != images[0].part; });
  if (make_one_volume(images) && (!has_parts || is_regular(by_position(images))))
    return {{.images = std::move(images)}};
  using Key = std::pair<double, std::string>;
  const std::array<Key (*)(const DicomImage&), 4> distinctions{
      [](const DicomImage& it) { return Key(0, it.part); },
      [](const DicomImage& it) { return Key(0, it.kind); },
      [](const DicomImage& it) {
        return Key(it.acquisition, fmt::format("acquisition {}", it.acquisition));
      },
      [](const DicomImage& it) { return Key(it.echo, fmt::format("echo {}", it.echo)); }};
  for (const auto key_of : distinctions) {
    std::map<Key, Images> parts;
    for (const DicomImage& image : images) parts[key_of(image)].push_back(image);
    const auto is_stack = [](const auto& part) { return is_whole(by_position(part.second)); };
    if (parts.size() == 1 || 2 * parts.size() > images.size() + 1 ||
        !std::ranges::all_of(parts, is_stack))
      continue;
    std::vector<Group> groups;
    groups.reserve(parts.size());
    for (auto& [key, part] : parts) groups.push_back({std::move(part), key.second});
    return groups;
  }
  return {{.images = std::move(images)}};
}

DicomStack stack_by_number(Images images) {
  std::ranges::stable_sort(images, {}, &DicomImage::number);
  DicomStack stack{.images = std::move(images)};
  stack.depth = std::ssize(stack.images);
  const DicomImage& first = stack.images[0];
  if (const auto size = first.pixel_size) {
    const double step = stack.depth > 1 ? std::abs(first.slice_step.value_or(1)) : 1;
    stack.geometry = Geometry::of_spacing({(*size)[0], (*size)[1], step}, "mm");
  }
  const auto is_placed = [](const DicomImage& image) { return image.position.has_value(); };
  if (stack.depth > 1 && std::ranges::any_of(stack.images, is_placed)) {
    stack.notices.warn(
        Code::geometry,
        "Not every slice has a position and an orientation, so they are in the order of their "
        "numbers.");
  }
  return stack;
}

/// Frames are taken for time points, unless the user is told otherwise.
void note_what_frames_are(const Places& places, DicomStack& stack) {
  const auto& place = places[0];
  const auto varies = [&](auto DicomImage::* field) {
    return std::ranges::any_of(
        place, [&](const DicomImage* image) { return image->*field != place[0]->*field; });
  };
  const auto note = [&](bool applies, std::string_view what) {
    if (applies)
      stack.notices.warn(Code::axes, "Its {} frames hold different {}.", place.size(), what);
  };
  note(varies(&DicomImage::part), "segments or stacks");
  note(varies(&DicomImage::kind), "types of image, such as magnitude and phase");
  note(varies(&DicomImage::echo), "echoes");
  note(varies(&DicomImage::acquisition) && place[0]->modality == "CT", "acquisitions");
  if (place.size() == 1 && are_interleaved(places))
    stack.notices.warn(
        Code::geometry,
        "Its slices come from several acquisitions in turn, and are shown as one stack.");
}

DicomStack stack_by_position(const Images& images) {
  const Places places = by_position(images);
  for (const auto& place : places) {
    if (place.size() == places[0].size()) continue;
    refuse(
        "inconsistent: there are {} images at the position of {}, but {} at that of {}. Is a file "
        "missing?",
        place.size(), place[0]->file.filename().string(), places[0].size(),
        places[0][0]->file.filename().string());
  }
  DicomStack stack{.depth = std::ssize(places)};
  for (std::size_t time = 0; time < places[0].size(); ++time) {
    for (const auto& place : places) stack.images.push_back(*place[time]);
  }
  // From the positions themselves, so that a tilted gantry gives a sheared affine.
  const DicomImage& first = stack.images[0];
  const auto [across, down] = *first.orientation;
  const auto [width, height] = pixel_size_of(first);
  const dvec3 step = mean_step(places);
  stack.geometry = geometry_from_lps({across * width, down * height, step}, *first.position,
                                     first.pixel_size ? "mm" : "");
  stack.geometry.steps[2] = steps_of(places);
  for (const auto& notice : {uneven_spacing(places), misalignment(places)}) {
    if (notice) stack.notices.warn(Code::geometry, "{}", *notice);
  }
  note_what_frames_are(places, stack);
  return stack;
}

void distinguish_by_pixel_size(std::vector<Group>& groups) {
  for (Group& group : groups) {
    const DicomImage& own = group.images[0];
    const auto differs = [&](const Group& other) {
      return other.images[0].series == own.series && !have_same_pixel_size(own, other.images[0]);
    };
    if (std::ranges::none_of(groups, differs)) continue;
    const auto [width, height] = pixel_size_of(own);
    group.distinction += fmt::format("{}pixels of {:g} × {:g} mm",
                                     group.distinction.empty() ? "" : ", ", width, height);
  }
}

}  // namespace

std::vector<Group> group_images(Images images) {
  std::vector<Images> alike;
  for (DicomImage& image : images) {
    auto group = std::ranges::find_if(
        alike, [&](const Images& other) { return belong_together(other[0], image); });
    if (group == alike.end()) group = alike.emplace(alike.end());
    group->push_back(std::move(image));
  }
  std::vector<Group> groups;
  for (Images& group : alike) {
    drop_copies(group);
    std::ranges::move(split(group), std::back_inserter(groups));
    if (!group[0].is_fractional) continue;
    // The fractions themselves are images like any others.
    for (DicomImage& image : group) {
      image.modality.clear();
      image.part = fmt::format("segment {}", image.segment);
      image.series_title += ", its fractions";
    }
    std::ranges::move(split(std::move(group)), std::back_inserter(groups));
  }
  distinguish_by_pixel_size(groups);
  return groups;
}

DicomStack stack_images(Images images) {
  DicomStack stack =
      are_placed(images) ? stack_by_position(images) : stack_by_number(std::move(images));
  for (const DicomImage& image : stack.images) {
    stack.notices.add(image.notices);
  }
  return stack;
}

Times times_of(const DicomStack& stack) {
  // A time of day is written as HHMMSS.
  const auto seconds = [](const DicomImage& image) {
    const double clock = image.moment[3];
    return std::floor(clock / 1e4) * 3600 + std::floor(std::fmod(clock, 1e4) / 100) * 60 +
           std::fmod(clock, 100);
  };
  for (const std::size_t source : {0U, 1U, 3U}) {
    Times times{.unit = source == 3 ? "s" : "ms"};
    for (std::size_t i = 0; i < stack.images.size(); i += static_cast<std::size_t>(stack.depth)) {
      const DicomImage& image = stack.images[i];
      times.values.push_back(
          source == 3 ? std::round(1e6 * (seconds(image) - seconds(stack.images[0]))) / 1e6
                      : image.moment[source]);
    }
    if (times.values.size() > 1 &&
        std::ranges::adjacent_find(times.values, std::greater_equal()) == times.values.end())
      return times;
  }
  return {};
}

}  // namespace voxscope::dicom
