// What a DICOM header says of each image in its file.
#pragma once

#include "volume/workers/plan.hpp"

namespace voxscope::dicom {

/// One 2D image: a file, or a frame of a multi-frame file. An RT structure set counts as one.
struct DicomImage {
  Path file;
  std::int64_t frame = 0;
  std::string series;
  std::string sop_class;
  std::string modality;
  std::string series_title;
  std::string instance;
  bool is_auxiliary = false;   ///< A localizer, screen capture, dose or segmentation.
  bool is_fractional = false;  ///< A segmentation that gives shares of each voxel.
  bool is_cine = false;        ///< Its file's frames follow one another in time.

  std::int64_t columns = 0;
  std::int64_t rows = 0;
  std::int64_t samples = 1;
  DType dtype = DType::uint8;
  ValueScale scale;
  Meaning meaning = Meaning::unknown;
  bool is_lowest_white = false;

  std::optional<std::array<double, 2>> pixel_size;  ///< Along a row, then down a column.
  std::optional<double> slice_step;                 ///< As stated, or else the thickness.
  bool has_slice_step = false;
  std::optional<dvec3> position;
  std::optional<std::array<dvec3, 2>> orientation;

  // What tells images at one position apart.
  std::uint16_t segment = 0;
  std::string part;  ///< A stack.
  std::string kind;  ///< The image type, such as magnitude or phase.
  double acquisition = 0;
  double echo = 0;
  double time_point = 0;
  std::vector<double> dimensions;  ///< Further indices, the most important first.
  std::array<double, 4> moment{};  ///< Trigger delay, time in the series, date, time of day.
  double number = 0;

  Diagnostics notices;

  [[nodiscard]] bool is_structure_set() const { return columns == 0; }
  /// Sorts the images at one position into frames.
  [[nodiscard]] auto order() const {
    return std::tie(time_point, echo, dimensions, acquisition, moment, number, frame);
  }
};

/// A file of a folder. An object such as a report has neither images nor a problem.
struct ScannedFile {
  Path file;
  std::string series;  ///< Empty if it is not known.
  std::string sop_class;
  std::vector<DicomImage> images;
  std::string problem;  ///< Why its images cannot be read.
};

/// Reads the header alone.
ScannedFile scan_file(const Path& path);

/// A piece is a frame, with its samples interleaved.
std::unique_ptr<Decoder> open_decoder(const Path& file, const std::string& dataset);

}  // namespace voxscope::dicom
