// Sorting DICOM images into volumes. ITK's series reader is passed over: it has no time axis,
// straightens a tilted gantry without a word, and spreads a missing slice over the whole stack.
#pragma once

#include "volume/readers/dicom/dicom_image.hpp"
#include "volume/times.hpp"

namespace voxscope::dicom {

/// Images that make one volume.
struct Group {
  std::vector<DicomImage> images;
  std::string distinction;  ///< From the rest of its series, such as "acquisition 2".
};

/// A series gives several groups if its images differ in size, spacing or orientation, or overlap
/// in part.
std::vector<Group> group_images(std::vector<DicomImage> images);

struct DicomStack {
  std::vector<DicomImage> images;  ///< z fastest, rising along the slice normal, then time.
  std::int64_t depth = 1;
  Geometry geometry;
  Diagnostics notices;
};

/// Throws InputError if the images do not make whole volumes.
DicomStack stack_images(std::vector<DicomImage> images);

/// Those of each frame's first slice, if they rise: since the trigger, or since the first frame.
Times times_of(const DicomStack& stack);

}  // namespace voxscope::dicom
