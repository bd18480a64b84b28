// The DICOM attributes that matter here, read from GDCM's data sets.
#pragma once

#include <gdcmDataSet.h>
#include <gdcmSequenceOfItems.h>

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope::dicom {

enum class Tag : std::uint32_t {
  stored_class = 0x00020002,
  character_set = 0x00080005,
  image_type = 0x00080008,
  sop_class = 0x00080016,
  sop_instance = 0x00080018,
  acquisition_date = 0x00080022,
  acquisition_time = 0x00080032,
  modality = 0x00080060,
  series_description = 0x0008103E,
  frame_type = 0x00089007,
  slice_thickness = 0x00180050,
  echo_time = 0x00180081,
  echo_number = 0x00180086,
  spacing_between_slices = 0x00180088,
  trigger_time = 0x00181060,
  frame_time = 0x00181063,
  frame_times = 0x00181065,
  imager_pixel_spacing = 0x00181164,
  scanned_pixel_spacing = 0x00182010,
  ultrasound_regions = 0x00186011,
  effective_echo_time = 0x00189082,
  mr_echo = 0x00189114,
  cardiac_synchronization = 0x00189118,
  mr_frame_type = 0x00189226,
  series = 0x0020000E,
  series_number = 0x00200011,
  acquisition_number = 0x00200012,
  instance_number = 0x00200013,
  position = 0x00200032,
  orientation = 0x00200037,
  temporal_position = 0x00200100,
  stack = 0x00209056,
  frame_content = 0x00209111,
  plane_position = 0x00209113,
  plane_orientation = 0x00209116,
  temporal_index = 0x00209128,
  trigger_delay = 0x00209153,
  dimension_indices = 0x00209157,
  concatenation = 0x00209161,
  samples = 0x00280002,
  photometric = 0x00280004,
  planar = 0x00280006,
  frames = 0x00280008,
  frame_increment = 0x00280009,
  rows = 0x00280010,
  columns = 0x00280011,
  pixel_spacing = 0x00280030,
  pixel_aspect = 0x00280034,
  bits_allocated = 0x00280100,
  bits_stored = 0x00280101,
  high_bit = 0x00280102,
  pixel_representation = 0x00280103,
  padding_value = 0x00280120,
  intercept = 0x00281052,
  slope = 0x00281053,
  modality_table = 0x00283000,
  table_descriptor = 0x00283002,
  table_data = 0x00283006,
  pixel_measures = 0x00289110,
  value_transformation = 0x00289145,
  real_world_mapping = 0x00409096,
  real_world_intercept = 0x00409224,
  real_world_slope = 0x00409225,
  energy_windows = 0x00540010,
  detectors = 0x00540020,
  detector_information = 0x00540022,
  phases = 0x00540030,
  beat_intervals = 0x00540060,
  time_slots = 0x00540070,
  slices = 0x00540080,
  time_slices = 0x00540100,
  frame_reference_time = 0x00541300,
  segmentation_type = 0x00620001,
  segments = 0x00620002,
  segment_number = 0x00620004,
  segment_name = 0x00620005,
  segment_identification = 0x0062000A,
  segment = 0x0062000B,
  segment_colour = 0x0062000D,
  largest_fraction = 0x0062000E,
  image_plane_spacing = 0x30020011,
  frame_offsets = 0x3004000C,
  dose_scaling = 0x3004000E,
  structure_set_name = 0x30060002,
  structures = 0x30060020,
  structure_number = 0x30060022,
  structure_name = 0x30060026,
  structure_colour = 0x3006002A,
  structure_contours = 0x30060039,
  contours = 0x30060040,
  contour_type = 0x30060042,
  contour_points = 0x30060050,
  contoured_structure = 0x30060084,
  shared_groups = 0x52009229,
  per_frame_groups = 0x52009230,
  float_pixels = 0x7FE00008,
  double_pixels = 0x7FE00009,
  pixels = 0x7FE00010
};

inline gdcm::Tag key(Tag tag) { return {static_cast<std::uint32_t>(tag)}; }

inline bool has(const gdcm::DataSet& set, Tag tag) { return set.FindDataElement(key(tag)); }

inline std::string_view bytes_of(const gdcm::DataSet& set, Tag tag) {
  const gdcm::ByteValue* value =
      has(set, tag) ? set.GetDataElement(key(tag)).GetByteValue() : nullptr;
  return value == nullptr ? std::string_view()
                          : std::string_view(value->GetPointer(), value->GetLength());
}

inline std::string text_of(const gdcm::DataSet& set, Tag tag) {
  return std::string(trimmed(bytes_of(set, tag)));
}

template <class T = std::uint16_t>
std::optional<T> binary_of(const gdcm::DataSet& set, Tag tag, std::size_t index = 0) {
  const std::string_view bytes = bytes_of(set, tag);
  if (index >= bytes.size() / sizeof(T)) return std::nullopt;
  return load<T>(reinterpret_cast<const std::byte*>(bytes.data()) + index * sizeof(T));
}

/// Throws InputError for anything but numbers. Some writers put a comma for the point.
inline std::vector<double> numbers_of(const gdcm::DataSet& set, Tag tag) {
  std::vector<double> numbers;
  std::string text = text_of(set, tag);
  std::ranges::replace(text, ',', '.');
  for (const std::string_view word : words(text, "\\")) {
    const std::optional<double> number = parse_number<double>(word);
    if (!number || !std::isfinite(*number)) {
      refuse("tag {:08X} has {} where a number belongs", static_cast<std::uint32_t>(tag),
             excerpt(word));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

inline std::optional<double> number_of(const gdcm::DataSet& set, Tag tag) {
  const std::vector<double> numbers = numbers_of(set, tag);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

/// Calls `visit` with the data set of each item of a sequence.
void for_each_item(const gdcm::DataSet& set, Tag tag, const auto& visit) {
  if (!has(set, tag)) return;
  const auto sequence = set.GetDataElement(key(tag)).GetValueAsSQ();
  for (std::size_t i = 1; sequence && i <= sequence->GetNumberOfItems(); ++i)
    visit(sequence->GetItem(i).GetNestedDataSet());
}

}  // namespace voxscope::dicom
