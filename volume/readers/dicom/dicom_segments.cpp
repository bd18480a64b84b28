#include "volume/readers/dicom/dicom_segments.hpp"

#include <iconv.h>

#include <algorithm>
#include <numeric>

#include "volume/readers/dicom/dicom_file.hpp"
#include "volume/readers/file_geometry.hpp"

namespace voxscope::dicom {
namespace {

/// Slices nearer than this many millimetres are the same.
constexpr double same_place = 0.02;

/// From DICOM's three scaled numbers, with white as Slicer and dcmqi take it.
Colour colour_from_lab(const dvec3& scaled_lab) {
  const double y = (scaled_lab[0] * 100 / 65535 + 16) / 116;
  const auto linear = [](double it) {
    return it > 6.0 / 29 ? it * it * it : (it - 4.0 / 29) * 108 / 841;
  };
  const dvec3 xyz{0.95047 * linear(y + (scaled_lab[1] / 257 - 128) / 500), linear(y),
                  1.08883 * linear(y - (scaled_lab[2] / 257 - 128) / 200)};
  const auto channel = [&](const dvec3& weights) {
    const double light = std::clamp(dot(weights, xyz), 0.0, 1.0);
    return static_cast<float>(light < 0.0031308 ? 12.92 * light
                                                : 1.055 * std::pow(light, 1 / 2.4) - 0.055);
  };
  return {channel({3.2406, -1.5372, -0.4986}), channel({-0.9689, 1.8758, 0.0415}),
          channel({0.0557, -0.2040, 1.0570})};
}

LabelTable table_in(const gdcm::DataSet& file) {
  LabelTable table;
  for_each_item(file, Tag::segments, [&](const gdcm::DataSet& item) {
    LabelEntry& entry = table[binary_of(item, Tag::segment_number).value_or(0)];
    entry.name = to_utf8(text_of(item, Tag::segment_name), file);
    const auto part = [&](std::size_t i) { return 1.0 * *binary_of(item, Tag::segment_colour, i); };
    if (binary_of(item, Tag::segment_colour, 2))
      entry.colour = colour_from_lab({part(0), part(1), part(2)});
  });
  return table;
}

std::size_t nearest_in(const std::vector<double>& heights, double height) {
  const auto above = std::ranges::lower_bound(heights, height);
  const bool is_below =
      above == heights.end() || (above != heights.begin() && height - above[-1] < *above - height);
  return static_cast<std::size_t>(above - heights.begin() - (is_below ? 1 : 0));
}

/// Empty unless every frame lies on one of these slices. Otherwise those from the first frame's to
/// the last one's.
std::vector<double> slices_under(const std::vector<double>& heights, std::vector<double> slices) {
  if (slices.size() < 2) return {};
  const double slack = std::max(same_place, 0.05 * (slices[1] - slices[0]));
  for (const double height : heights) {
    if (std::abs(slices[nearest_in(slices, height)] - height) > slack) return {};
  }
  // Uneven ones keep a neighbour on each side, since a slice reaches halfway to those.
  const std::size_t margin = steps_through(slices, slack).is_even() ? 0 : 1;
  const std::size_t first =
      std::min(std::max(nearest_in(slices, heights[0]), margin) - margin, slices.size() - 2);
  slices.resize(
      std::clamp(nearest_in(slices, heights.back()) + margin + 1, first + 2, slices.size()));
  slices.erase(slices.begin(), slices.begin() + static_cast<std::ptrdiff_t>(first));
  return slices;
}

/// At this step from the first frame to the last. Empty unless every frame lies on one.
std::vector<double> even_slices(const std::vector<double>& heights, double step) {
  const double span = heights.back() - heights[0];
  if (!(step > same_place && span / step < 1e5)) return {};
  const auto count = static_cast<int>(std::lround(span / step));
  if (count == 0)
    return heights.size() == 1 ? std::vector{heights[0], heights[0] + step} : std::vector<double>();
  if (std::abs(span / count - step) > 0.02 * step) return {};
  std::vector<double> slices;
  for (int i = 0; i <= count; ++i) slices.push_back(heights[0] + span * i / count);
  return slices_under(heights, slices);
}

/// The heights of a scan's slices, if those are parallel to the frames.
std::vector<double> slices_of(const Scan& scan, const dvec3& normal) {
  const Geometry& geometry = scan.geometry;
  std::vector<double> heights;
  if (geometry.kind != Geometry::Kind::anatomical || geometry.unit != "mm") return heights;
  const auto rise = [&](std::size_t j) { return dot(flipped_lps(geometry.column(j % 3)), normal); };
  for (std::size_t j = 0; j < 3; ++j) {
    if (std::abs(rise(j + 1)) + std::abs(rise(j + 2)) > 1e-3 * std::abs(rise(j))) continue;
    for (std::int64_t i = 0; i < scan.layout.dims[j]; ++i) {
      heights.push_back(dot(flipped_lps(geometry.origin()), normal) +
                        rise(j) * geometry.steps[j].even_index(static_cast<double>(i)));
    }
  }
  std::ranges::sort(heights);
  return heights;
}

/// The slices that the frames lie on, with the empty ones between, which the file leaves out. There
/// are two at least.
std::vector<double> all_slices(std::vector<double> heights, const DicomImage& frame,
                               const std::vector<double>& of_scan) {
  std::ranges::sort(heights);
  const auto is_same = [](double a, double b) { return b - a < same_place; };
  heights.erase(std::ranges::unique(heights, is_same).begin(), heights.end());
  const double stated = std::abs(frame.slice_step.value_or(0));
  std::vector<double> by_statement = even_slices(heights, stated);
  std::vector<double> by_scan = slices_under(heights, of_scan);
  if (!by_scan.empty()) {
    // It may have been drawn on another series, with thicker slices.
    const bool is_coarser = frame.has_slice_step && !by_statement.empty() &&
                            stated > 1.5 * (by_scan[1] - by_scan[0]) &&
                            steps_through(of_scan, 0.11).is_even();
    if (!is_coarser) return by_scan;
  }
  if (!by_statement.empty()) return by_statement;
  if (heights.size() == 1) return {heights[0], heights[0] + 1};
  std::vector<double> gaps(heights.size());
  std::adjacent_difference(heights.begin(), heights.end(), gaps.begin());
  std::vector<double> by_gaps =
      even_slices(heights, *std::min_element(gaps.begin() + 1, gaps.end()));
  return by_gaps.empty() ? heights : by_gaps;
}

/// Sets the volume's size and geometry, and returns the voxel at which each frame starts.
std::vector<Int3> place_segment_frames(const std::vector<DicomImage>& frames,
                                       const std::optional<Scan>& scan, Volume& volume) {
  const DicomImage& first = frames[0];
  const auto [across, down] = *first.orientation;
  const auto [width, height] = first.pixel_size.value_or(std::array{1.0, 1.0});
  const dvec3 normal = normalize(cross(across, down));
  std::vector<double> heights;
  heights.reserve(frames.size());
  for (const DicomImage& frame : frames) heights.push_back(dot(*frame.position, normal));
  if (!std::isfinite(std::accumulate(heights.begin(), heights.end(), 0.0)))
    refuse("corrupt: the position of a frame is out of range");
  const std::vector<double> slices =
      all_slices(heights, first, scan ? slices_of(*scan, normal) : std::vector<double>());
  const auto [lowest, highest] = std::ranges::minmax_element(heights);
  const dvec3 bottom = *frames[static_cast<std::size_t>(lowest - heights.begin())].position;
  const dvec3 top = *frames[static_cast<std::size_t>(highest - heights.begin())].position;
  // A tilted gantry shears the stack, while frames that are cut to their segments only shift.
  dvec3 rise = normal;
  const auto offset_of = [&](std::size_t i) {
    return *frames[i].position - bottom - rise * (heights[i] - *lowest);
  };
  if (*highest - *lowest > same_place) rise = (top - bottom) * (1 / (*highest - *lowest));
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (length(offset_of(i)) > 0.25 * std::min(width, height)) rise = normal;
  }
  std::vector<Int3> starts;
  Int3 low{};
  Int3 high{};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const auto pixels = [&](const dvec3& along, double size) {
      const double count = dot(offset_of(i), along) / size;
      if (!(std::abs(count) < max_axis_length)) refuse("corrupt: its frames lie too far apart");
      return static_cast<std::int64_t>(std::llround(count));
    };
    const Int3& start =
        starts.emplace_back(Int3{pixels(across, width), pixels(down, height),
                                 static_cast<std::int64_t>(nearest_in(slices, heights[i]))});
    for (std::size_t axis = 0; axis < 2; ++axis)
      std::tie(low[axis], high[axis]) =
          std::pair(std::min(low[axis], start[axis]), std::max(high[axis], start[axis]));
  }
  for (Int3& start : starts) start = {start[0] - low[0], start[1] - low[1], start[2]};
  const double step = (slices.back() - slices[0]) / static_cast<double>(slices.size() - 1);
  const dvec3 corner =
      across * width * static_cast<double>(low[0]) + down * height * static_cast<double>(low[1]);
  volume.geometry = geometry_from_lps({across * width, down * height, rise * step},
                                      bottom + corner + rise * (slices[0] - *lowest));
  volume.geometry.steps[2] = steps_through(slices, 0.05 * step);
  volume.layout = packed_layout(
      {first.columns + high[0] - low[0], first.rows + high[1] - low[1], std::ssize(slices)},
      DType::uint32);
  return starts;
}

/// Frames with no place, as those of an X-ray, are in the order of each segment's own.
std::vector<Int3> stack_frames(const std::vector<DicomImage>& frames, Volume& volume) {
  std::map<std::uint16_t, std::int64_t> counts;
  std::vector<Int3> starts;
  std::int64_t depth = 1;
  for (const DicomImage& frame : frames) {
    starts.push_back({0, 0, counts[frame.segment]++});
    depth = std::max(depth, counts[frame.segment]);
  }
  if (const auto size = frames[0].pixel_size)
    volume.geometry = Geometry::of_spacing({(*size)[0], (*size)[1], 1}, "mm");
  volume.layout = packed_layout({frames[0].columns, frames[0].rows, depth}, DType::uint32);
  return starts;
}

}  // namespace

void plan_segments(const std::vector<DicomImage>& frames, const std::optional<Scan>& scan,
                   Plan& plan) {
  Volume& volume = plan.volume;
  const DicomImage& first = frames[0];
  const File file(first.file);
  if (first.samples != 1 || size_of(first.dtype) > 2) refuse("its pixels are no segmentation's");
  volume.segments.table = table_in(file.set());
  const bool are_placed = std::ranges::all_of(
      frames, [](const DicomImage& it) { return it.position && it.orientation; });
  const std::vector<Int3> starts =
      are_placed ? place_segment_frames(frames, scan, volume) : stack_frames(frames, volume);
  const std::string type = text_of(file.set(), Tag::segmentation_type);
  const unsigned whole =
      type == "FRACTIONAL" ? binary_of(file.set(), Tag::largest_fraction).value_or(255) : 1;
  const unsigned background = binary_of(file.set(), Tag::padding_value).value_or(0);
  const std::unique_ptr<Decoder> decoder = open_decoder(first.file, "");
  bool has_fractions = false;
  ByteBuffer pixels(static_cast<std::size_t>(first.columns * first.rows * size_of(first.dtype)));
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frames[i].file != first.file) refuse("two files claim to be the same segmentation");
    allow_work_on(std::ssize(pixels) + 8 * std::ssize(plan.runs));
    decoder->decode({.index = frames[i].frame}, {}, 0, pixels);
    const std::uint32_t segment = std::max<std::uint32_t>(frames[i].segment, 1);
    for (std::int64_t y = 0; y < first.rows; ++y) {
      const auto label_of = [&, row = pixels.data() + y * first.columns * size_of(first.dtype),
                             is_map = type == "LABELMAP",
                             is_wide = size_of(first.dtype) == 2](std::int64_t x) {
        const std::uint32_t value =
            is_wide ? load<std::uint16_t>(row + 2 * x) : load<std::uint8_t>(row + x);
        if (is_map) return value == background ? 0 : value;
        has_fractions |= value > 0 && value < whole;
        return value > 0 && 2 * value >= whole ? segment : 0;
      };
      add_runs(linear_index(volume.layout.dims, {starts[i][0], starts[i][1] + y, starts[i][2]}),
               first.columns, label_of, plan.runs);
    }
  }
  if (has(file.set(), Tag::concatenation))
    volume.notices.warn(Code::labels, "It is one part of a segmentation that is split over files.");
  if (has_fractions)
    volume.notices.warn(Code::labels,
                        "Its voxels are fractions. Those of a half or more are in their segment.");
}

std::string to_utf8(const std::string& text, const gdcm::DataSet& file) {
  static const std::map<std::string, const char*> encodings{
      {"100", "ISO-8859-1"}, {"101", "ISO-8859-2"}, {"109", "ISO-8859-3"},  {"110", "ISO-8859-4"},
      {"144", "ISO-8859-5"}, {"127", "ISO-8859-6"}, {"126", "ISO-8859-7"},  {"138", "ISO-8859-8"},
      {"148", "ISO-8859-9"}, {"166", "TIS-620"},    {"203", "ISO-8859-15"}, {"13", "SHIFT_JIS"},
      {"87", "ISO-2022-JP"}, {"GBK", "GBK"},        {"GB18030", "GB18030"}};
  const std::string name = text_of(file, Tag::character_set);
  const auto encoding = encodings.find(name.substr(name.rfind(' ') + 1));
  if (encoding == encodings.end()) return text;
  void* const opened = iconv_open("UTF-8", encoding->second);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return text;
  const Owned<void, iconv_close> converter(opened);
  std::string from = text;
  std::string to(4 * text.size(), '\0');
  char* next_in = from.data();
  char* next_out = to.data();
  std::size_t left = from.size();
  std::size_t room = to.size();
  iconv(converter.get(), &next_in, &left, &next_out, &room);
  return left == 0 ? to.substr(0, to.size() - room) : text;
}

}  // namespace voxscope::dicom
