// One DICOM file, through the GDCM that ITK brings.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// One 2D image: a file, or a frame of a multi-frame file.
struct DicomImage {
  Path file;
  std::int64_t frame = 0;
  std::int64_t frames_in_file = 1;
  std::string series;
  std::string series_title;
  std::string instance;
  std::int64_t columns = 0;
  std::int64_t rows = 0;
  std::int64_t samples = 1;
  DType dtype = DType::uint8;
  ValueScale scale;
  std::optional<std::array<double, 2>> pixel_size;  ///< Along a row, then down a column.
  std::optional<double> slice_step;
  std::optional<Double3> position;
  std::optional<std::array<Double3, 2>> orientation;
  /// Orders the images at one position: time point, echo, instance number.
  std::array<double, 3> time{};
  std::string notice;

  [[nodiscard]] std::int64_t bytes() const {
    return checked_product({columns, rows, samples, size_of(dtype)});
  }
};

/// Reads the header alone. Empty for an object without pixels, such as a report or a DICOMDIR.
/// Throws InputError for a damaged file.
std::vector<DicomImage> scan_dicom_file(const Path& path);

/// Throws InputError if the file is too short for its pixels, which GDCM would pad with zeros.
void check_dicom_complete(const DicomImage& image);

/// Decodes every frame of the file that `image` is in, with samples interleaved.
std::vector<std::byte> decode_dicom_file(const DicomImage& image);

}  // namespace voxscope
