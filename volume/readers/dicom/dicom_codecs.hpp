// From one compressed frame to its samples, interleaved, each as wide as the header allocates.
#pragma once

#include "volume/readers/dicom/dicom_file.hpp"

namespace voxscope::dicom {

using Buffer = std::vector<std::byte>;

/// JPEG, JPEG-LS or JPEG 2000, through GDCM.
Buffer decode_jpeg(Bytes frame, const PixelFormat& format, const File& file);

/// Not through GDCM, which refuses some sound frames and fills in short ones.
Buffer decode_rle(Bytes frame, const PixelFormat& format);

/// From one plane for each sample.
Buffer interleaved(const Buffer& planes, const PixelFormat& format);

}  // namespace voxscope::dicom
