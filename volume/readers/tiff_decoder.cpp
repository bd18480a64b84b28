// The pixels of a TIFF page. A strip is a tile as wide as the page.
#include <algorithm>

#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/tiff_fields.hpp"
#include "volume/readers/tiff_file.hpp"

namespace voxscope {
namespace {

/// Unpacks `count` samples whose bits do not fill whole bytes. The highest bit comes first.
void unpack_bits(const std::byte* packed, int bits, std::int64_t count, DType dtype,
                 std::byte* out) {
  const std::int64_t sign = kind_of(dtype) == 'i' ? std::int64_t{1} << (bits - 1) : 0;
  std::uint64_t window = 0;
  int filled = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    for (; filled < bits; filled += 8) window = window << 8 | static_cast<std::uint64_t>(*packed++);
    filled -= bits;
    const auto value = static_cast<std::int64_t>(window >> filled & ((1ULL << bits) - 1));
    store(out + i * size_of(dtype), dtype, (value ^ sign) - sign);
  }
}

/// What a tile that is left out holds: GDAL's "no data" value, or else zero.
void fill_left_out(TIFF* tiff, DType dtype, Storage& tile) {
  // libtiff does not know the tag, so it comes with a count.
  const TIFFField* field = TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ASCII);
  std::uint32_t count = 0;
  const char* text = "";
  if (field != nullptr && TIFFFieldIsAnonymous(field) != 0)
    TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &count, &text);
  const double value = parse_number<double>({text, count}).value_or(0);
  const double storable = fits(dtype, value) ? value : 0;
  for (std::int64_t at = 0; at + size_of(dtype) <= tile.size(); at += size_of(dtype))
    store(tile.data() + at, dtype, storable);
}

class TiffDecoder final : public Decoder {
 public:
  explicit TiffDecoder(const Path& path) : file_(path) {}

  void decode(const Piece& piece, std::byte* out) override {
    TIFF* tiff = file_.handle();
    const TiffShape shape = file_.go_to(piece.index);
    const auto [width, height, samples, dtype, is_complex] = shape;
    const std::int64_t size = shape.value_size();
    check_unchanged(piece.planes == samples &&
                    piece.size == checked_product({width, height, size}));
    ask_for_rgb();

    const bool tiled = TIFFIsTiled(tiff) != 0;
    const std::int64_t tile_width =
        tiled ? tiff_field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : width;
    const std::int64_t tile_height = std::min<std::int64_t>(
        height, tiff_field<std::uint32_t>(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP));
    const bool planar =
        tiff_field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::int64_t interleaved = planar ? 1 : samples;
    const int bits = tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
    const std::int64_t row_bytes = divide_up(checked_product({tile_width, interleaved, bits}), 8);
    file_.check(tile_width > 0 && tile_height > 0);
    const std::int64_t tile_bytes = checked_product({row_bytes, tile_height});
    if (!tile_ || tile_->size() != tile_bytes) tile_ = Storage::allocate(tile_bytes);

    std::vector<std::byte> unpacked(
        bits % 8 == 0 ? 0 : static_cast<std::size_t>(width * interleaved * size));
    const Int3 tiles{divide_up(width, tile_width), divide_up(height, tile_height),
                     samples / interleaved};
    for (std::uint32_t tile = 0; tile < voxel_count(tiles); ++tile) {
      const auto [column, row, plane] = voxel_at(tiles, tile);
      const std::int64_t columns = std::min(tile_width, width - column * tile_width);
      const std::int64_t rows = std::min(tile_height, height - row * tile_height);
      const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      if (is_left_out(tiff, tile)) {
        fill_left_out(tiff, dtype, *tile_);
      } else {
        file_.check(read(tiff, tile, tile_->data(), tile_bytes) >= rows * row_bytes);
      }
      for (std::int64_t y = 0; y < rows; ++y) {
        const std::byte* from = tile_->data() + y * row_bytes;
        if (bits % 8 != 0) {
          unpack_bits(from, bits, columns * interleaved, dtype, unpacked.data());
          from = unpacked.data();
        }
        std::byte* to = out + plane * piece.plane_stride +
                        ((row * tile_height + y) * width + column * tile_width) * size;
        if (interleaved == 1) std::copy_n(from, columns * size, to);
        for (std::int64_t i = 0; interleaved > 1 && i < columns * interleaved; ++i) {
          std::copy_n(from + i * size, size,
                      to + i % interleaved * piece.plane_stride + i / interleaved * size);
        }
      }
    }
  }

 private:
  void ask_for_rgb() const {
    TIFF* tiff = file_.handle();
    if (tiff_field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR) return;
    if (tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
      refuse("YCbCr is supported only with JPEG compression");
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }

  TiffFile file_;
  std::shared_ptr<Storage> tile_;
};

}  // namespace

std::unique_ptr<Decoder> open_tiff_decoder(const Path& file, const std::string& /*dataset*/) {
  return std::make_unique<TiffDecoder>(file);
}

}  // namespace voxscope
