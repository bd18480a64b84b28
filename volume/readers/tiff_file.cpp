#include "volume/readers/tiff_file.hpp"

#include <tiffio.h>

#include <algorithm>

namespace voxscope {
namespace {

int keep_first_error(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format,
                     va_list arguments) {
  std::array<char, 256> text{};
  auto& error = *static_cast<std::string*>(kept);
  if (error.empty() && std::vsnprintf(text.data(), text.size(), format, arguments) > 0) {
    error = text.data();
  }
  return 1;
}

// A tag that lies past the end of the file gets only a warning, though it may be the description
// that says what the pages are.
int keep_lost_tag(TIFF* tiff, void* kept, const char* module, const char* format,
                  va_list arguments) {
  return std::string_view(format).starts_with("IO error")
             ? keep_first_error(tiff, kept, module, format, arguments)
             : 1;
}

template <class T>
T field(TIFF* tiff, ttag_t tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

std::uint32_t piece_count(TIFF* tiff) {
  return TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

/// Unpacks `count` samples of under 8 bits into a byte each.
void unpack_bits(const std::byte* packed, std::int64_t bits, std::int64_t count, std::byte* out) {
  for (std::int64_t i = 0; i < count; ++i) {
    out[i] = (packed[i * bits / 8] << (i * bits % 8)) >> (8 - bits);
  }
}

}  // namespace

TiffFile::TiffFile(const Path& path) : tiff_(nullptr, TIFFClose) {
  const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_lost_tag, &error_);
  // "m": not mapped, so a file that shrinks gives an error and not a signal.
  tiff_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
  check(tiff_ != nullptr && error_.empty());
  const auto size = static_cast<std::int64_t>(file_size(path));
  add_page(size);
  while (TIFFLastDirectory(tiff_.get()) == 0) {
    error_.clear();
    check(TIFFReadDirectory(tiff_.get()) != 0);
    add_page(size);
  }
  if (pages_.empty()) refuse("it holds only thumbnails");
}

TiffFile::~TiffFile() = default;

void TiffFile::check(bool succeeded) const {
  if (!succeeded)
    refuse("truncated or corrupt TIFF: {}", error_.empty() ? "bad page list" : error_);
}

ByteOrder TiffFile::byte_order() const {
  return TIFFIsBigEndian(tiff_.get()) != 0 ? ByteOrder::big : ByteOrder::little;
}

TiffPage TiffFile::present_shape() const {
  TIFF* tiff = tiff_.get();
  const auto bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const auto format = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  std::optional<DType> dtype;
  if (bits % 8 == 0 && format == SAMPLEFORMAT_INT) dtype = dtype_of('i', bits / 8);
  if (bits % 8 == 0 && bits <= 64 && format == SAMPLEFORMAT_IEEEFP) dtype = dtype_of('f', bits / 8);
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits % 8 == 0) dtype = dtype_of('u', bits / 8);
    if (bits == 1 || bits == 2 || bits == 4) dtype = DType::uint8;
  }
  if (!dtype) refuse("TIFF samples of {} bits in format {} are not supported", bits, format);
  if (field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    refuse("TIFF ImageDepth is not supported");
  return {.width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
          .height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
          .samples = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL),
          .dtype = *dtype};
}

void TiffFile::add_page(std::int64_t file_size) {
  TIFF* tiff = tiff_.get();
  if ((field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) return;
  const TiffPage shape = present_shape();
  const auto compression = field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    refuse("TIFF compression {} is not supported", compression);
  if (pages_.empty()) {
    shape_ = shape;
    const char* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
    description_ = text == nullptr ? "" : text;
    resolution_ = {field<float>(tiff, TIFFTAG_XRESOLUTION),
                   field<float>(tiff, TIFFTAG_YRESOLUTION)};
    if (compression == COMPRESSION_NONE) raw_offset_ = TIFFGetStrileOffset(tiff, 0);
  } else if (shape != shape_) {
    refuse("inconsistent: page {} is {}×{} {}, but the first is {}×{} {}", pages_.size() + 1,
           shape.width, shape.height, name_of(shape.dtype), shape_.width, shape_.height,
           name_of(shape_.dtype));
  }
  const auto size = static_cast<std::uint64_t>(file_size);
  for (std::uint32_t piece = 0; piece < piece_count(tiff); ++piece) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff, piece);
    const std::uint64_t count = TIFFGetStrileByteCount(tiff, piece);
    if (offset == 0 || count == 0)
      refuse("corrupt: page {} lacks some of its pixels", pages_.size() + 1);
    if (offset > size || count > size - offset) {
      refuse("truncated: page {} needs {} bytes, but the file has {}", pages_.size() + 1,
             offset + count, size);
    }
  }
  const std::int64_t bits = checked_product({shape.width, shape.height, shape.samples,
                                             field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)});
  if (compression == COMPRESSION_NONE && bits / 8 > file_size) {
    refuse("truncated: a page needs {} bytes, but the file has {}", bits / 8, file_size);
  }
  pages_.push_back(TIFFCurrentDirOffset(tiff));
}

void TiffFile::read_page(std::int64_t page, std::byte* out, std::int64_t sample_stride) {
  TIFF* tiff = tiff_.get();
  error_.clear();
  check(TIFFSetSubDirectory(tiff, pages_[static_cast<std::size_t>(page)]) != 0);
  if (field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    if (field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG) {
      refuse("YCbCr is supported only with JPEG compression");
    }
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // A strip is a tile as wide as the page.
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const auto [width, height, samples, dtype] = shape_;
  const std::int64_t tile_width = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : width;
  const std::int64_t tile_height = std::min<std::int64_t>(
      height, field<std::uint32_t>(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP));
  const bool planar = field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::int64_t interleaved = planar ? 1 : samples;
  const std::int64_t bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const std::int64_t row_bytes = divide_up(checked_product({tile_width, interleaved, bits}), 8);
  const std::int64_t size = size_of(dtype);
  check(tile_width > 0 && tile_height > 0);

  const std::shared_ptr<Storage> tile =
      Storage::allocate(checked_product({row_bytes, tile_height}));
  std::vector<std::byte> unpacked(bits < 8 ? static_cast<std::size_t>(tile_width * interleaved)
                                           : 0);
  const Int3 tiles{divide_up(width, tile_width), divide_up(height, tile_height),
                   samples / interleaved};
  for (std::uint32_t piece = 0; piece < voxel_count(tiles); ++piece) {
    const auto [column, row, plane] = voxel_at(tiles, piece);
    const std::int64_t columns = std::min(tile_width, width - column * tile_width);
    const std::int64_t rows = std::min(tile_height, height - row * tile_height);
    const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    check(read(tiff, piece, tile->data(), tile->size()) >= rows * row_bytes);
    for (std::int64_t y = 0; y < rows; ++y) {
      const std::byte* from = tile->data() + y * row_bytes;
      if (bits < 8) {
        unpack_bits(from, bits, columns * interleaved, unpacked.data());
        from = unpacked.data();
      }
      std::byte* to = out + plane * sample_stride +
                      ((row * tile_height + y) * width + column * tile_width) * size;
      if (interleaved == 1) {
        std::copy_n(from, columns * size, to);
        continue;
      }
      for (std::int64_t i = 0; i < columns * interleaved; ++i) {
        std::copy_n(from + i * size, size,
                    to + i % interleaved * sample_stride + i / interleaved * size);
      }
    }
  }
}

}  // namespace voxscope
