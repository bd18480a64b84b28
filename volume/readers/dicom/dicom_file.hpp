// One DICOM file: its header through the GDCM that ITK brings, and where its pixels are.
#pragma once

#include <gdcmReader.h>

#include "base/os/storage.hpp"
#include "volume/readers/dicom/dicom_tags.hpp"

namespace voxscope::dicom {

using Bytes = std::span<const std::byte>;

/// How the pixels of each frame are stored.
struct PixelFormat {
  std::int64_t columns = 0;
  std::int64_t rows = 0;
  std::int64_t samples = 1;
  std::int64_t frames = 1;
  int bits_allocated = 0;
  int bits_stored = 0;
  int low_bit = 0;
  DType dtype = DType::uint8;
  bool is_planar = false;
  bool is_subsampled = false;  ///< Two pixels share their Cb and Cr.
  bool has_table = false;      ///< A modality table turns stored values into uint16.

  [[nodiscard]] std::int64_t values() const { return columns * rows * samples; }
  [[nodiscard]] DType decoded_type() const { return has_table ? DType::uint16 : dtype; }
};

class File {
 public:
  /// Reads the header up to this tag. Throws InputError.
  explicit File(const Path& path, Tag last = Tag::pixels);

  [[nodiscard]] const gdcm::DataSet& set() const { return reader_->GetFile().GetDataSet(); }
  [[nodiscard]] const gdcm::TransferSyntax& syntax() const;
  [[nodiscard]] std::string sop_class() const;
  [[nodiscard]] bool has_pixels() const { return pixel_tag_.has_value(); }
  /// Throws InputError for a format that is not supported, or that the pixels do not fill.
  [[nodiscard]] PixelFormat pixel_format() const;

  [[nodiscard]] bool is_compressed() const { return is_compressed_; }
  [[nodiscard]] bool is_big_endian() const;
  /// Big-endian words swap even 8-bit pixels.
  [[nodiscard]] bool pixels_are_words() const { return pixels_are_words_; }
  /// From their start; to the end of the file if they are compressed.
  [[nodiscard]] Bytes pixels() const { return pixels_; }
  void check_intact() const { storage_->check_intact(); }

 private:
  void inflate_if_deflated();
  std::size_t parse_up_to(Tag last);
  bool find_pixels(Tag tag, std::size_t start);

  std::shared_ptr<MappedFile> storage_;
  std::string inflated_;
  std::string_view bytes_;
  std::unique_ptr<gdcm::Reader> reader_;
  std::optional<Tag> pixel_tag_;
  Bytes pixels_;
  bool is_compressed_ = false;
  bool pixels_are_words_ = false;
  std::int64_t missing_bytes_ = 0;
};

/// The fragments of each compressed frame. Throws InputError if they are cut short or do not
/// divide into this many.
std::vector<std::vector<Bytes>> compressed_frames(Bytes pixels, std::int64_t frames);

}  // namespace voxscope::dicom
