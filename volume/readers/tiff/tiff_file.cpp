#include "volume/readers/tiff/tiff_file.hpp"

#include <algorithm>

#include "volume/readers/tiff/tiff_fields.hpp"

namespace voxscope {
namespace {

std::string message_of(const char* format, va_list arguments) {
  std::array<char, 256> text{};
  return std::vsnprintf(text.data(), text.size(), format, arguments) > 0 ? text.data() : "";
}

int keep_first_error(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format,
                     va_list arguments) {
  auto& error = *static_cast<std::string*>(kept);
  if (error.empty()) error = message_of(format, arguments);
  return 1;
}

// A tag that lies past the end of the file gets only a warning, though it may be the description
// that says what the pages are. So do JPEG pixels that are made up.
int keep_serious_warning(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format,
                         va_list arguments) {
  auto& error = *static_cast<std::string*>(kept);
  const std::string warning = message_of(format, arguments);
  for (const char* start :
       {"IO error", "Corrupt JPEG data: premature", "Corrupt JPEG data: bad", "Premature end",
        "Incorrect count for \"Strip", "Incorrect count for \"Tile"}) {
    if (error.empty() && warning.starts_with(start)) error = warning;
  }
  return 1;
}

std::uint32_t tile_count(TIFF* tiff) {
  return TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

std::string text_field(TIFF* tiff, ttag_t tag) {
  const char* text = tiff_field<const char*>(tiff, tag);
  return text == nullptr ? "" : text;
}

std::optional<DType> sample_type(int format, int bits) {
  if (format == SAMPLEFORMAT_IEEEFP || format == SAMPLEFORMAT_COMPLEXIEEEFP)
    return bits % 8 == 0 && bits <= 64 ? dtype_of('f', bits / 8) : std::nullopt;
  const char kind = format == SAMPLEFORMAT_INT || format == SAMPLEFORMAT_COMPLEXINT ? 'i' : 'u';
  if (bits % 8 == 0) return dtype_of(kind, bits / 8);
  // Packed bits go into the next larger type.
  return bits > 32 ? std::nullopt : dtype_of(kind, bits < 8 ? 1 : (bits < 16 ? 2 : 4));
}

}  // namespace

TiffFile::TiffFile(const Path& path)
    : path_(path), size_(MappedFile(path).size()), tiff_(nullptr, TIFFClose) {
  allow_work_on(size_);
  const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_serious_warning, &error_);
  // "m": not mapped, so a file that shrinks gives an error and not a signal.
  tiff_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
  check(tiff_ != nullptr);
}

TiffFile::~TiffFile() = default;

void TiffFile::check(bool succeeded) const {
  if (!succeeded || !error_.empty())
    refuse("truncated or corrupt TIFF: {}", error_.empty() ? "bad page list" : error_);
}

TiffShape TiffFile::present_shape() const {
  TIFF* tiff = tiff_.get();
  const auto bits = tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const auto format = tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  const bool is_complex = format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP;
  const std::optional<DType> dtype = sample_type(format, is_complex ? bits / 2 : bits);
  if (!dtype || (is_complex && bits % 16 != 0))
    refuse("TIFF samples of {} bits in format {} are not supported", bits, format);
  if (tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    refuse("TIFF ImageDepth is not supported");
  return {.width = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
          .height = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
          .samples = tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL),
          .dtype = *dtype,
          .is_complex = is_complex};
}

void TiffFile::check_pixels_exist(const TiffShape& shape, std::size_t number) const {
  TIFF* tiff = tiff_.get();
  const auto compression = tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    refuse("TIFF compression {} is not supported", compression);
  const auto size = static_cast<std::uint64_t>(size_);
  if (tile_count(tiff) > size) refuse("corrupt: page {} has more tiles than bytes", number);
  bool is_sparse = false;
  for (std::uint32_t tile = 0; tile < tile_count(tiff); ++tile) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff, tile);
    const std::uint64_t count = TIFFGetStrileByteCount(tiff, tile);
    is_sparse |= is_left_out(tiff, tile);
    if ((offset == 0) != (count == 0)) refuse("corrupt: page {} lacks some of its pixels", number);
    if (offset > size || count > size - offset)
      refuse("truncated: page {} needs {} bytes, but the file has {}", number, offset + count,
             size);
  }
  const std::int64_t bits =
      checked_product({shape.width, shape.height, shape.samples,
                       tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)});
  if (compression == COMPRESSION_NONE && !is_sparse && bits / 8 > size_)
    refuse("truncated: a page needs {} bytes, but the file has {}", bits / 8, size_);
}

std::vector<TiffPage> TiffFile::list_pages() {
  TIFF* tiff = tiff_.get();
  std::vector<TiffPage> pages;
  while (true) {
    const auto kind = tiff_field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE);
    TiffPage& page = pages.emplace_back(
        TiffPage{.directory = static_cast<std::int64_t>(TIFFCurrentDirOffset(tiff)),
                 .is_thumbnail = (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0,
                 .description = text_field(tiff, TIFFTAG_IMAGEDESCRIPTION)});
    try {
      page.shape = present_shape();
      check_pixels_exist(page.shape, pages.size());
    } catch (const InputError& error) {
      page.problem = error.what();
    }
    if (TIFFLastDirectory(tiff) != 0) return pages;
    allow_work_on(size_);
    check(TIFFReadDirectory(tiff) != 0);
  }
}

TiffShape TiffFile::go_to(std::int64_t directory) {
  if (std::cmp_not_equal(TIFFCurrentDirOffset(tiff_.get()), directory))
    check(TIFFSetSubDirectory(tiff_.get(), static_cast<std::uint64_t>(directory)) != 0);
  return present_shape();
}

std::array<std::int64_t, 2> TiffFile::tile_size() const {
  const auto field = [this](ttag_t tag) { return tiff_field<std::uint32_t>(tiff_.get(), tag); };
  const bool is_tiled = TIFFIsTiled(tiff_.get()) != 0;
  return {std::min(field(TIFFTAG_IMAGELENGTH),
                   field(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP)),
          field(is_tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH)};
}

TiffDetails TiffFile::details(const TiffPage& page) {
  TIFF* tiff = tiff_.get();
  go_to(page.directory);
  const auto bits = tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
  TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
  TiffDetails details{
      .is_planar = tiff_field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
      .resolution = {tiff_field<float>(tiff, TIFFTAG_XRESOLUTION),
                     tiff_field<float>(tiff, TIFFTAG_YRESOLUTION)},
      .tile = tile_size(),
      .byte_order = TIFFIsBigEndian(tiff) != 0 ? ByteOrder::big : ByteOrder::little,
      .photometric = photometric,
      .orientation = tiff_field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION),
      .is_one_bit = bits == 1,
      .software = text_field(tiff, TIFFTAG_SOFTWARE)};
  details.imagej_block_sizes = unknown_field<std::vector<std::uint32_t>>(tiff, 50838);
  details.imagej_metadata = unknown_field<std::string>(tiff, 50839);
  bool is_one_run = tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                    TIFFIsTiled(tiff) == 0 && bits % 8 == 0 && !is_left_out(tiff, 0);
  for (std::uint32_t strip = 1; is_one_run && strip < tile_count(tiff); ++strip) {
    is_one_run = TIFFGetStrileOffset(tiff, strip) ==
                 TIFFGetStrileOffset(tiff, strip - 1) + TIFFGetStrileByteCount(tiff, strip - 1);
  }
  if (is_one_run) details.raw_offset = TIFFGetStrileOffset(tiff, 0);
  return details;
}

}  // namespace voxscope
