// The pixels of a TIFF page.
#include <algorithm>

#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/tiff/tiff_fields.hpp"
#include "volume/readers/tiff/tiff_file.hpp"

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
void fill_left_out(TIFF* tiff, DType dtype, std::span<std::byte> tile) {
  // libtiff does not know the tag, so it comes with a count.
  const TIFFField* field = TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ASCII);
  std::uint32_t count = 0;
  const char* text = "";
  if (field != nullptr && TIFFFieldIsAnonymous(field) != 0)
    TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &count, &text);
  const double value = parse_number<double>({text, count}).value_or(0);
  const double storable = fits(dtype, value) ? value : 0;
  for (std::int64_t at = 0; at + size_of(dtype) <= std::ssize(tile); at += size_of(dtype))
    store(tile.data() + at, dtype, storable);
}

/// Undoes TIFF's horizontal predictor in a row. `step` is the number of samples in a pixel.
template <class T>
void accumulate(std::byte* row, std::int64_t bytes, std::int64_t step) {
  T* values = reinterpret_cast<T*>(row);
  for (std::int64_t i = step; i < bytes / std::int64_t{sizeof(T)}; ++i)
    values[i] = static_cast<T>(values[i] + values[i - step]);
}

class TiffDecoder final : public Decoder {
 public:
  explicit TiffDecoder(const Path& path) : file_(path) {}

  void decode(const Piece& piece, const ChunkGrid& grid, std::int64_t chunk,
              std::span<std::byte> out) override {
    TIFF* tiff = file_.handle();
    const TiffShape shape = file_.go_to(piece.index);
    const auto [width, height, samples, dtype, is_complex] = shape;
    const std::int64_t size = shape.value_size();
    const auto last_two = [](const PerAxis& all) { return std::pair(all.end()[-2], all.back()); };
    const auto [top, left] = last_two(grid.first_of(chunk));
    const auto [rows, columns] = last_two(grid.lengths_of(chunk));
    const std::int64_t plane_bytes = rows * columns * size;
    check_unchanged(last_two(grid.lengths) == std::pair(height, width) &&
                    std::ssize(out) == checked_product({plane_bytes, samples}));
    ask_for_rgb();

    const auto [tile_height, tile_width] = file_.tile_size();
    const bool planar =
        tiff_field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::int64_t interleaved = planar ? 1 : samples;
    const int bits = tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
    const std::int64_t row_bytes = divide_up(checked_product({tile_width, interleaved, bits}), 8);
    file_.check(tile_width > 0 && tile_height > 0);
    const std::int64_t tile_bytes = checked_product({row_bytes, tile_height});
    // Some writers fill up a strip that is higher than the page.
    const std::int64_t room = checked_sum({tile_bytes, 4 << 20});
    if (!tile_ || tile_->size() != room) tile_ = allocate(room);
    // Another page may have larger tiles than the chunks were planned for.
    allow_work_on(std::max(std::ssize(out), std::min(tile_bytes, width * height * samples * size)));

    std::vector<std::byte> unpacked(
        bits % 8 == 0 ? 0 : static_cast<std::size_t>(width * interleaved * size));
    const Int3 tiles{divide_up(width, tile_width), divide_up(height, tile_height),
                     samples / interleaved};
    const Int3 first{left / tile_width, top / tile_height, 0};
    const Int3 needed{divide_up(left + columns, tile_width) - first[0],
                      divide_up(top + rows, tile_height) - first[1], tiles[2]};
    for (std::int64_t k = 0; k < voxel_count(needed); ++k) {
      const auto [across, down, plane] = voxel_at(needed, k);
      const Int3 tile{first[0] + across, first[1] + down, plane};
      const std::int64_t tile_left = tile[0] * tile_width;
      const std::int64_t tile_top = tile[1] * tile_height;
      read_tile(static_cast<std::uint32_t>(linear_index(tiles, tile)), dtype,
                std::min(tile_height, height - tile_top), row_bytes, interleaved);
      const std::int64_t x = std::max(left, tile_left);
      const std::int64_t end = std::min(left + columns, tile_left + tile_width);
      const std::int64_t bottom = std::min(top + rows, tile_top + tile_height);
      for (std::int64_t y = std::max(top, tile_top); y < bottom; ++y) {
        const std::byte* from = tile_->data() + (y - tile_top) * row_bytes;
        if (bits % 8 != 0) {
          unpack_bits(from, bits, (end - tile_left) * interleaved, dtype, unpacked.data());
          from = unpacked.data();
        }
        from += (x - tile_left) * interleaved * size;
        std::byte* to = out.data() + plane * plane_bytes + ((y - top) * columns + x - left) * size;
        if (interleaved == 1) {
          std::copy_n(from, (end - x) * size, to);
        } else {
          copy_box(from, {size, interleaved * size}, to, {plane_bytes, size},
                   {interleaved, end - x});
        }
      }
    }
  }

 private:
  void read_tile(std::uint32_t tile, DType dtype, std::int64_t rows, std::int64_t row_bytes,
                 std::int64_t interleaved) {
    TIFF* tiff = file_.handle();
    if (is_left_out(tiff, tile))
      return fill_left_out(tiff, dtype,
                           {tile_->data(), static_cast<std::size_t>(rows * row_bytes)});
    const auto field = [tiff](ttag_t tag) { return tiff_field<std::uint16_t>(tiff, tag); };
    const int compression = field(TIFFTAG_COMPRESSION);
    if ((compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE) &&
        field(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB) {
      inflate(tile, rows * row_bytes);
      const int bits = field(TIFFTAG_BITSPERSAMPLE);
      const int predictor = field(TIFFTAG_PREDICTOR);
      const bool is_plain = predictor == PREDICTOR_NONE ||
                            (predictor == PREDICTOR_HORIZONTAL && (bits == 8 || bits == 16));
      if (is_plain && TIFFIsByteSwapped(tiff) == 0) {
        for (std::int64_t y = 0; y < rows && predictor == PREDICTOR_HORIZONTAL; ++y) {
          (bits == 8
               ? accumulate<std::uint8_t>
               : accumulate<std::uint16_t>)(tile_->data() + y * row_bytes, row_bytes, interleaved);
        }
        return;
      }
    }
    const auto read = TIFFIsTiled(tiff) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    file_.check(read(tiff, tile, tile_->data(), tile_->size()) >= rows * row_bytes);
  }

  /// libtiff stops once it has enough bytes, and so misses damage that only the checksum shows.
  void inflate(std::uint32_t tile, std::int64_t least_bytes) {
    TIFF* tiff = file_.handle();
    packed_.resize(TIFFGetStrileByteCount(tiff, tile));
    const auto read = TIFFIsTiled(tiff) != 0 ? TIFFReadRawTile : TIFFReadRawStrip;
    file_.check(read(tiff, tile, packed_.data(), std::ssize(packed_)) == std::ssize(packed_));
    const std::span room(tile_->data(), static_cast<std::size_t>(tile_->size()));
    if (std::cmp_less(decompress_into(Codec::zlib, packed_, room), least_bytes))
      refuse("truncated or corrupt TIFF: a strip or tile is too short");
  }

  void ask_for_rgb() const {
    TIFF* tiff = file_.handle();
    if (tiff_field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR) return;
    if (tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
      refuse("YCbCr is supported only with JPEG compression");
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }

  TiffFile file_;
  std::shared_ptr<MemoryBlock> tile_;
  ByteBuffer packed_;
};

}  // namespace

std::unique_ptr<Decoder> open_tiff_decoder(const Path& file, const std::string& /*dataset*/) {
  return std::make_unique<TiffDecoder>(file);
}

}  // namespace voxscope
