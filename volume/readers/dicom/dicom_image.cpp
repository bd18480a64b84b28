#include "volume/readers/dicom/dicom_image.hpp"

#include <algorithm>

#include "volume/readers/dicom/dicom_file.hpp"

namespace voxscope::dicom {
namespace {

using Set = gdcm::DataSet;

/// For numbers that only sort images, so that a malformed one does no harm.
double sort_key(const Set& set, Tag tag, double otherwise = 0) {
  std::string text = text_of(set, tag);
  std::erase(text, ':');
  const double number = parse_number<double>(text.substr(0, text.find('\\'))).value_or(otherwise);
  return std::isfinite(number) ? number : otherwise;
}

double binary_sort_key(const Set& set, Tag tag, double otherwise) {
  const double number = binary_of<double>(set, tag).value_or(otherwise);
  return std::isfinite(number) ? number : otherwise;
}

// Each of these takes over whatever a data set says, be it the file's or a functional group's.

void read_placement(const Set& set, DicomImage& image) {
  for (const Tag tag : {Tag::scanned_pixel_spacing, Tag::image_plane_spacing,
                        Tag::imager_pixel_spacing, Tag::pixel_spacing}) {
    // The distance between rows comes first.
    if (const auto n = numbers_of(set, tag); n.size() == 2) image.pixel_size = {n[1], n[0]};
  }
  for (const Tag tag : {Tag::slice_thickness, Tag::spacing_between_slices}) {
    if (const auto n = number_of(set, tag); n && *n != 0) image.slice_step = n;
  }
  image.has_slice_step |= number_of(set, Tag::spacing_between_slices).value_or(0) != 0;
  if (const auto n = numbers_of(set, Tag::position); n.size() == 3)
    image.position = {n[0], n[1], n[2]};
  if (const auto n = numbers_of(set, Tag::orientation); n.size() == 6) {
    const std::array<dvec3, 2> axes{{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}}};
    const double area = length(cross(axes[0], axes[1]));
    if (area > 0.5 && std::isfinite(area)) image.orientation = axes;
  }
}

void read_scale(const Set& set, DicomImage& image) {
  for (const Tag tag : {Tag::dose_scaling, Tag::slope}) {
    if (const auto n = number_of(set, tag); n && *n != 0) image.scale.slope = *n;
  }
  if (const auto n = number_of(set, Tag::intercept)) image.scale.intercept = *n;
}

void read_order(const Set& set, DicomImage& image) {
  if (const auto n = binary_of<std::uint32_t>(set, Tag::temporal_index)) image.time_point = *n;
  for (std::size_t i = 0; const auto n = binary_of<std::uint32_t>(set, Tag::dimension_indices, i);
       ++i)
    image.dimensions.push_back(*n);
  image.echo = binary_sort_key(set, Tag::effective_echo_time, image.echo);
  image.moment[0] = binary_sort_key(set, Tag::trigger_delay, image.moment[0]);
  if (has(set, Tag::frame_type)) image.kind = text_of(set, Tag::frame_type);
  if (has(set, Tag::stack)) image.part = "stack " + text_of(set, Tag::stack);
  image.segment = binary_of(set, Tag::segment).value_or(image.segment);
}

void note_real_world_mapping(const Set& set, DicomImage& image) {
  for_each_item(set, Tag::real_world_mapping, [&](const Set& item) {
    const std::optional<double> slope = binary_of<double>(item, Tag::real_world_slope);
    const double intercept = binary_of<double>(item, Tag::real_world_intercept).value_or(0);
    const auto is_near = [](double a, double b) { return std::abs(a - b) <= 1e-4 * std::abs(b); };
    if (slope && is_near(*slope, image.scale.slope) && is_near(intercept, image.scale.intercept))
      return;
    image.notices.warn(
        Code::values,
        "It also maps its stored values to real-world units (tag 00409096), which is not applied.");
  });
}

void read_functional_groups(const Set& groups, DicomImage& image) {
  for (const Tag tag : {Tag::pixel_measures, Tag::plane_position, Tag::plane_orientation})
    for_each_item(groups, tag, [&](const Set& item) { read_placement(item, image); });
  for_each_item(groups, Tag::value_transformation,
                [&](const Set& item) { read_scale(item, image); });
  for (const Tag tag : {Tag::frame_content, Tag::mr_echo, Tag::cardiac_synchronization,
                        Tag::mr_frame_type, Tag::segment_identification}) {
    for_each_item(groups, tag, [&](const Set& item) { read_order(item, image); });
  }
  note_real_world_mapping(groups, image);
}

void note_appearance(const File& file, DicomImage& image) {
  const Set& set = file.set();
  const auto note = [&](bool applies, const char* text) {
    if (applies) image.notices.warn(Code::values, "{}", text);
  };
  const std::string photometric = text_of(set, Tag::photometric);
  const bool is_ycbcr =
      photometric.starts_with("YBR_FULL") || photometric.starts_with("YBR_PARTIAL");
  if (image.samples > 1) image.meaning = is_ycbcr ? Meaning::parts : Meaning::rgb;
  image.is_lowest_white = photometric == "MONOCHROME1";
  if (image.is_lowest_white)
    image.notices.add(a_note(Code::values, "It asks to be shown inverted (MONOCHROME1)."));
  note(photometric.starts_with("PALETTE"),
       "Its values are indices into a palette, which is not applied.");
  note(is_ycbcr, "Its components are Y, Cb and Cr.");
  note(image.kind.find("MOSAIC") != std::string::npos,
       "It is a mosaic: each image tiles several slices, which are not taken apart.");
  note(has(set, Tag::concatenation),
       "It is one part of an image that is split over files. Open the folder for all of it.");
  const std::string aspect = text_of(set, Tag::pixel_aspect);
  const std::vector<std::string_view> sides = words(aspect, "\\ ");
  note(!image.pixel_size && sides.size() == 2 && sides[0] != sides[1],
       "Its pixels are not square (PixelAspectRatio), but are shown so.");
  note(!image.pixel_size && has(set, Tag::ultrasound_regions),
       "Its ultrasound regions have scales of their own, which are not applied.");
}

/// Some bytes may pad the pixels. A whole frame more, or a row more, suggests a wrong header.
void note_extra_pixels(const File& file, const PixelFormat& format, DicomImage& image) {
  const std::int64_t frame_bytes = divide_up(format.values() * format.bits_allocated, 8);
  const std::int64_t extra = std::ssize(file.pixels()) - frame_bytes * format.frames;
  if (file.is_compressed() || extra < std::max<std::int64_t>(frame_bytes / format.rows, 8)) return;
  image.notices.warn(
      Code::left_out,
      "{} bytes follow the pixels that its header describes, and are ignored. If the picture is "
      "wrong, so is the header.",
      extra);
}

bool frames_step_by(const Set& set, Tag tag) {
  for (std::size_t i = 0; const auto group = binary_of(set, Tag::frame_increment, i); i += 2) {
    if (group == key(tag).GetGroup() &&
        binary_of(set, Tag::frame_increment, i + 1) == key(tag).GetElement())
      return true;
  }
  return false;
}

/// What all frames of the file share.
DicomImage read_common(const File& file, const PixelFormat& format) {
  const Set& set = file.set();
  DicomImage image{
      .series = text_of(set, Tag::series),
      .sop_class = file.sop_class(),
      .modality = text_of(set, Tag::modality),
      .instance = text_of(set, Tag::sop_instance),
      .is_cine = frames_step_by(set, Tag::frame_time) || frames_step_by(set, Tag::frame_times),
      .columns = format.columns,
      .rows = format.rows,
      .samples = format.samples,
      .dtype = format.decoded_type(),
      .kind = text_of(set, Tag::image_type),
      .acquisition = sort_key(set, Tag::acquisition_number),
      .echo = sort_key(set, Tag::echo_number, sort_key(set, Tag::echo_time)),
      .time_point = sort_key(set, Tag::temporal_position),
      .moment = {sort_key(set, Tag::trigger_time), sort_key(set, Tag::frame_reference_time),
                 sort_key(set, Tag::acquisition_date), sort_key(set, Tag::acquisition_time)},
      .number = sort_key(set, Tag::instance_number)};
  image.series_title = fmt::format("{} {} {}", image.modality, text_of(set, Tag::series_number),
                                   text_of(set, Tag::series_description));
  image.is_fractional = text_of(set, Tag::segmentation_type) == "FRACTIONAL";
  constexpr std::string_view screen_capture = "1.2.840.10008.5.1.4.1.1.7";
  image.is_auxiliary = image.modality == "SEG" || image.modality == "RTDOSE" ||
                       image.sop_class == screen_capture ||
                       image.kind.find("LOCALIZER") != std::string::npos;
  // Nuclear medicine keeps its place with its detector, which a reconstruction has one of.
  if (image.kind.find("RECON") != std::string::npos)
    for_each_item(set, Tag::detector_information,
                  [&](const Set& item) { read_placement(item, image); });
  read_placement(set, image);
  read_scale(set, image);
  note_real_world_mapping(set, image);
  for_each_item(set, Tag::shared_groups,
                [&](const Set& item) { read_functional_groups(item, image); });
  note_appearance(file, image);
  note_extra_pixels(file, format, image);
  return image;
}

/// For frames that have no functional groups: doses, nuclear medicine and plain stacks.
void place_frames(const Set& set, std::vector<DicomImage>& images) {
  const std::vector<double> offsets = numbers_of(set, Tag::frame_offsets);
  for (std::size_t i = 0; i < images.size(); ++i) {
    DicomImage& image = images[i];
    for (const Tag tag : {Tag::energy_windows, Tag::detectors, Tag::phases, Tag::beat_intervals,
                          Tag::time_slots, Tag::time_slices}) {
      if (const auto index = binary_of(set, tag, i)) image.dimensions.push_back(*index);
    }
    const auto slice = binary_of(set, Tag::slices, i);
    const bool varies_otherwise = image.dimensions != images[0].dimensions;
    if (!image.position || !image.orientation) {
      if (varies_otherwise) {
        image.notices.warn(
            Code::axes,
            "Its frames are of several detectors, energy windows or times, which are run together "
            "along z.");
      }
      continue;
    }
    const double steps = slice ? *slice - 1 : (image.is_cine ? 0 : static_cast<double>(i));
    const double along = i < offsets.size() ? offsets[i] - offsets[0]
                                            : steps * image.slice_step.value_or(slice ? 1 : 0);
    const dvec3 normal = normalize(cross((*image.orientation)[0], (*image.orientation)[1]));
    image.position = *image.position - normal * -along;
  }
}

std::vector<DicomImage> read_images(const File& file, const Path& path) {
  const PixelFormat format = file.pixel_format();
  DicomImage common = read_common(file, format);
  common.file = path;
  allow_work_on(static_cast<std::int64_t>(file_size(path)) + 64 * format.frames);
  std::vector<DicomImage> images(static_cast<std::size_t>(format.frames), common);
  std::size_t described = 0;
  for_each_item(file.set(), Tag::per_frame_groups, [&](const Set& groups) {
    if (described < images.size()) read_functional_groups(groups, images[described++]);
  });
  if (described == 0) place_frames(file.set(), images);
  if (described > 0 && described < images.size())
    refuse("inconsistent: it describes {} of its {} frames", described, images.size());
  for (std::size_t i = 0; i < images.size(); ++i) {
    images[i].frame = static_cast<std::int64_t>(i);
    if (format.has_table) images[i].scale = {};
  }
  return images;
}

/// Takes what can still be read of a damaged file, to tell whether it matters.
void identify(ScannedFile& scanned) {
  for (const Tag last : {Tag::series, Tag::sop_class}) {
    try {
      const File start(scanned.file, last);
      scanned.series = text_of(start.set(), Tag::series);
      scanned.sop_class = start.sop_class();
      return;
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace

ScannedFile scan_file(const Path& path) {
  ScannedFile scanned{.file = path};
  try {
    const File file(path);
    scanned.series = text_of(file.set(), Tag::series);
    scanned.sop_class = file.sop_class();
    if (file.has_pixels()) {
      scanned.images = read_images(file, path);
    } else if (has(file.set(), Tag::structure_contours)) {
      scanned.images = {{.file = path,
                         .series = scanned.series,
                         .sop_class = scanned.sop_class,
                         .series_title = "RTSTRUCT " + text_of(file.set(), Tag::structure_set_name),
                         .instance = text_of(file.set(), Tag::sop_instance),
                         .is_auxiliary = true}};
    }
  } catch (const std::exception& error) {
    scanned.problem = error.what();
    if (scanned.series.empty()) identify(scanned);
  }
  return scanned;
}

}  // namespace voxscope::dicom
