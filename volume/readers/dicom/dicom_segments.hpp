// DICOM's segmentations, as runs of voxels. Neither kind has a whole grid of its own, so each takes
// what it lacks from the scan that it is opened over.
#pragma once

#include "volume/readers/dicom/dicom_image.hpp"

namespace gdcm {
class DataSet;
}

namespace voxscope::dicom {

inline bool is_segmentation(const DicomImage& image) {
  return image.is_structure_set() || image.modality == "SEG";
}

/// For the frames of a SEG file.
void plan_segments(const std::vector<DicomImage>& frames, const std::optional<Scan>& scan,
                   Plan& plan);
/// For the one image that stands for an RT structure set.
void plan_structures(const std::vector<DicomImage>& images, const std::optional<Scan>& scan,
                     Plan& plan);

/// From the character set that the file names.
std::string to_utf8(const std::string& text, const gdcm::DataSet& file);

}  // namespace voxscope::dicom
