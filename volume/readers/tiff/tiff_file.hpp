#pragma once

#include "volume/workers/plan.hpp"

using TIFF = struct tiff;

namespace voxscope {

struct TiffShape {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t samples = 1;
  DType dtype = DType::uint8;
  bool is_complex = false;  ///< Then `dtype` is that of each part.

  [[nodiscard]] std::int64_t value_size() const { return size_of(dtype) * (is_complex ? 2 : 1); }
  bool operator==(const TiffShape&) const = default;
};

struct TiffPage {
  std::int64_t directory = 0;  ///< Where its tags are in the file.
  TiffShape shape;
  bool is_thumbnail = false;
  std::string description;
  std::string problem;  ///< Why it cannot be decoded, which matters only if it is wanted.
};

/// What else a page's tags say.
struct TiffDetails {
  bool is_planar = false;
  std::array<double, 2> resolution{};  ///< Pixels a unit along x and y; 0 if not given.
  std::array<std::int64_t, 2> tile{};  ///< The height and width of a tile or strip.
  /// Where its pixels start, if they are one run of whole values.
  std::optional<std::int64_t> raw_offset;
  ByteOrder byte_order = ByteOrder::little;
  int photometric = 0;
  int orientation = 1;
  bool is_one_bit = false;
  std::string software;
  std::string imagej_metadata;  ///< Binary blocks, which have these sizes.
  std::vector<std::uint32_t> imagej_block_sizes;
};

/// A TIFF file through libtiff, whose errors become InputError.
class TiffFile : Immovable {
 public:
  explicit TiffFile(const Path& path);
  ~TiffFile();

  [[nodiscard]] const Path& path() const { return path_; }
  /// Reads every directory. Call it first, if at all.
  std::vector<TiffPage> list_pages();
  TiffDetails details(const TiffPage& page);

  /// For decoding: moves to a page, and gives its shape.
  TiffShape go_to(std::int64_t directory);
  /// Of that page: the height and width of a tile. A strip is a tile as wide as the page.
  [[nodiscard]] std::array<std::int64_t, 2> tile_size() const;
  [[nodiscard]] TIFF* handle() const { return tiff_.get(); }
  /// Also throws if libtiff has reported damage and gone on.
  void check(bool succeeded) const;

 private:
  [[nodiscard]] TiffShape present_shape() const;
  void check_pixels_exist(const TiffShape& shape, std::size_t number) const;

  Path path_;
  std::int64_t size_;
  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
};

/// A piece is a page, by its directory. A chunk has a plane for each of its samples.
std::unique_ptr<Decoder> open_tiff_decoder(const Path& file, const std::string& dataset);

}  // namespace voxscope
