#pragma once

#include "volume/readers/reader.hpp"

using TIFF = struct tiff;

namespace voxscope {

/// The shape of one page.
struct TiffPage {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t samples = 1;
  DType dtype = DType::uint8;

  bool operator==(const TiffPage&) const = default;
};

/// A TIFF file through libtiff, whose errors become InputError. Thumbnails are not pages.
class TiffFile {
 public:
  explicit TiffFile(const Path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Every page has this shape.
  [[nodiscard]] const TiffPage& shape() const { return shape_; }
  [[nodiscard]] std::int64_t page_count() const { return std::ssize(pages_); }
  [[nodiscard]] const std::string& description() const { return description_; }
  /// Pixels a unit along x and y; 0 if not given.
  [[nodiscard]] std::array<double, 2> resolution() const { return resolution_; }
  /// Where the first page's pixels start, if they are not compressed.
  [[nodiscard]] std::optional<std::int64_t> raw_offset() const { return raw_offset_; }
  [[nodiscard]] ByteOrder byte_order() const;

  /// Writes each sample of a page as a packed image, `sample_stride` bytes after the one before.
  void read_page(std::int64_t page, std::byte* out, std::int64_t sample_stride);

 private:
  void check(bool succeeded) const;
  void add_page(std::int64_t file_size);
  [[nodiscard]] TiffPage present_shape() const;

  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
  std::vector<std::uint64_t> pages_;
  TiffPage shape_;
  std::string description_;
  std::array<double, 2> resolution_{};
  std::optional<std::int64_t> raw_offset_;
};

}  // namespace voxscope
