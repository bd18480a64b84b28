// Sorting DICOM images into volumes. ITK's series reader is passed over: it has no time axis,
// straightens a tilted gantry without a word, and spreads a missing slice over the whole stack.
#pragma once

#include "volume/readers/dicom_file.hpp"

namespace voxscope {

/// Images of one series, size and orientation. A series with a localizer in it gives several.
std::vector<std::vector<DicomImage>> group_dicom_images(const std::vector<DicomImage>& images);

struct DicomStack {
  std::vector<DicomImage> images;  ///< z fastest, rising along the slice normal, then time.
  std::int64_t depth = 1;
  Geometry geometry;
  std::vector<std::string> notices;
};

/// Throws InputError if the images do not make whole volumes.
DicomStack stack_dicom_images(std::vector<DicomImage> group);

}  // namespace voxscope
