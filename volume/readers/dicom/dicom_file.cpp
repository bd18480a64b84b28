#include "volume/readers/dicom/dicom_file.hpp"

#include <algorithm>

#include "volume/readers/decompress.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::dicom {
namespace {

constexpr std::uint32_t undefined_length = 0xFFFFFFFF;

/// GDCM seeks for nearly every element, which on a file would be a system call each time.
class MemoryBuffer : public std::streambuf {
 public:
  explicit MemoryBuffer(std::string_view bytes) {
    char* begin = const_cast<char*>(bytes.data());
    setg(begin, begin, begin + bytes.size());
  }
  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(gptr() - eback()); }

 protected:
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    const off_type size = egptr() - eback();
    const off_type to = offset + (from == std::ios::beg   ? 0
                                  : from == std::ios::end ? size
                                                          : gptr() - eback());
    if (to < 0) return -1;
    setg(eback(), eback() + std::min(to, size), egptr());
    return std::min(to, size);
  }
  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }
};

bool starts_an_image(Bytes fragment) {
  using namespace std::string_view_literals;
  const std::string_view start(reinterpret_cast<const char*>(fragment.data()), fragment.size());
  return start.starts_with("\xFF\xD8\xFF"sv) || start.starts_with("\xFF\x4F\xFF\x51"sv) ||
         start.starts_with("\0\0\0\x0CjP  "sv);
}

std::vector<Bytes> items_of(Bytes rest) {
  constexpr std::uint32_t item = 0xE000FFFE;
  constexpr std::uint32_t closing = 0xE0DDFFFE;
  std::vector<Bytes> items;
  while (rest.size() >= 8) {
    const auto mark = load<std::uint32_t>(rest.data());
    const std::size_t size = load<std::uint32_t>(rest.data() + 4);
    if (mark == closing && !items.empty()) return items;
    if (mark != item) refuse("corrupt: its compressed pixels are not a list of fragments");
    if (size > rest.size() - 8) break;
    items.push_back(rest.subspan(8, size));
    rest = rest.subspan(8 + size);
  }
  refuse("truncated: its compressed pixels run past the end of the file");
}

void read_bits(const gdcm::DataSet& set, PixelFormat& format) {
  const int allocated = format.bits_allocated;
  const bool is_signed = binary_of(set, Tag::pixel_representation) == 1;
  const std::optional<DType> dtype =
      allocated % 8 == 0 ? dtype_of(is_signed ? 'i' : 'u', allocated / 8) : std::nullopt;
  if (!dtype && allocated != 1) refuse("pixels of {} bits are not supported", allocated);
  format.dtype = dtype.value_or(DType::uint8);
  const int stored = binary_of(set, Tag::bits_stored).value_or(0);
  format.bits_stored = stored > 0 && stored < allocated ? stored : allocated;
  const int high = binary_of(set, Tag::high_bit).value_or(0);
  if (high < allocated) format.low_bit = std::max(high + 1 - format.bits_stored, 0);
  for_each_item(set, Tag::modality_table, [&](const gdcm::DataSet&) { format.has_table = true; });
}

}  // namespace

File::File(const Path& path, Tag last) : storage_(map_file(path)), bytes_(storage_->text()) {
  inflate_if_deflated();
  const std::size_t end = parse_up_to(last);
  if (last != Tag::pixels || find_pixels(Tag::pixels, end) || !has(set(), Tag::rows)) return;
  const Tag floats =
      binary_of(set(), Tag::bits_allocated) == 64 ? Tag::double_pixels : Tag::float_pixels;
  find_pixels(floats, parse_up_to(floats));
}

/// GDCM would pad a deflated file that is cut short, so it gets one that is not deflated.
void File::inflate_if_deflated() {
  constexpr std::string_view deflated = "1.2.840.10008.1.2.1.99";
  constexpr std::size_t meta_start = 144;
  if (!has_dicom_magic(bytes_) || bytes_.size() < meta_start) return;
  const std::string_view meta =
      bytes_.substr(0, meta_start + load<std::uint32_t>(storage_->data() + meta_start - 4));
  const std::size_t name = meta.substr(0, 1024).find(deflated);
  if (name == std::string_view::npos) return;
  inflated_ = meta;
  inflated_.replace(name + deflated.size() - 3, 3, 3, '\0');
  const auto stream = Decompressor::bare_deflate(storage_->bytes().subspan(meta.size()), {});
  constexpr std::size_t step = 1 << 20;
  for (std::size_t got = step; got == step;) {
    allow_work_on(std::ssize(inflated_));
    check_fits_in_memory(4 * std::ssize(inflated_));
    inflated_.resize(inflated_.size() + step);
    got = static_cast<std::size_t>(
        stream->read(std::as_writable_bytes(std::span(inflated_).last(step))));
    inflated_.resize(inflated_.size() - step + got);
  }
  bytes_ = inflated_;
}

std::size_t File::parse_up_to(Tag last) {
  allow_work_on(std::ssize(bytes_));
  MemoryBuffer buffer(bytes_);
  std::istream stream(&buffer);
  reader_ = std::make_unique<gdcm::Reader>();
  reader_->SetStream(stream);
  bool parsed = false;
  try {
    parsed = reader_->ReadUpToTag(
        key(last), {key(Tag::float_pixels), key(Tag::double_pixels), key(Tag::pixels)});
  } catch (const std::exception&) {
    parsed = false;
  }
  check_intact();
  if (!parsed) refuse("truncated or corrupt: its DICOM header cannot be read");
  return buffer.position();
}

/// Whether the parser has stopped at the value of this element.
bool File::find_pixels(Tag tag, std::size_t start) {
  const Bytes all = std::as_bytes(std::span(bytes_));
  const ByteOrder order = syntax() == gdcm::TransferSyntax::ExplicitVRBigEndian ||
                                  syntax() == gdcm::TransferSyntax::ImplicitVRBigEndianACRNEMA
                              ? ByteOrder::big
                              : ByteOrder::little;
  const auto has_tag_before = [&](std::size_t distance) {
    const std::byte* end = all.data() + start;
    return start >= distance && load<std::uint16_t>(end - distance, order) == key(tag).GetGroup() &&
           load<std::uint16_t>(end - distance + 2, order) == key(tag).GetElement();
  };
  // An explicit type comes between the tag and the length.
  const bool is_explicit = has_tag_before(12);
  if (!is_explicit && !has_tag_before(8)) return false;
  const auto length = load<std::uint32_t>(all.data() + start - 4, order);
  pixel_tag_ = tag;
  pixels_ = all.subspan(start);
  pixels_are_words_ = is_explicit && bytes_.substr(start - 8, 2) == "OW";
  is_compressed_ = length == undefined_length;
  if (is_compressed_) return true;
  missing_bytes_ = std::max<std::int64_t>(length - std::ssize(pixels_), 0);
  pixels_ = pixels_.first(std::min<std::size_t>(length, pixels_.size()));
  return true;
}

const gdcm::TransferSyntax& File::syntax() const {
  return reader_->GetFile().GetHeader().GetDataSetTransferSyntax();
}

bool File::is_big_endian() const {
  return syntax() == gdcm::TransferSyntax::ExplicitVRBigEndian ||
         syntax() == gdcm::TransferSyntax::ImplicitVRBigEndianPrivateGE ||
         syntax() == gdcm::TransferSyntax::ImplicitVRBigEndianACRNEMA;
}

std::string File::sop_class() const {
  return has(set(), Tag::sop_class) ? text_of(set(), Tag::sop_class)
                                    : text_of(reader_->GetFile().GetHeader(), Tag::stored_class);
}

PixelFormat File::pixel_format() const {
  const double frames = number_of(set(), Tag::frames).value_or(1);
  if (frames < 0 || frames > max_axis_length) refuse("it claims {} frames", frames);
  PixelFormat format{.columns = binary_of(set(), Tag::columns).value_or(0),
                     .rows = binary_of(set(), Tag::rows).value_or(0),
                     .samples = binary_of(set(), Tag::samples).value_or(1),
                     .frames = std::max<std::int64_t>(1, std::llround(frames)),
                     .bits_allocated = binary_of(set(), Tag::bits_allocated).value_or(0)};
  if (format.values() == 0) refuse("corrupt: it is an image without rows or columns");
  if (pixel_tag_ == Tag::pixels) {
    read_bits(set(), format);
  } else {
    format.dtype = pixel_tag_ == Tag::double_pixels ? DType::float64 : DType::float32;
    format.bits_allocated = format.bits_stored = static_cast<int>(8 * size_of(format.dtype));
  }
  const std::int64_t bits =
      checked_product({format.values(), format.frames, format.bits_allocated});
  if (is_compressed_) {
    constexpr std::int64_t best_rle_ratio = 64;
    compressed_frames(pixels_, format.frames);
    if (syntax() == gdcm::TransferSyntax::RLELossless &&
        bits / 8 / best_rle_ratio > std::ssize(pixels_))
      refuse("inconsistent: {} bytes cannot unpack to {}", pixels_.size(), bits / 8);
    return format;
  }
  const std::int64_t whole = divide_up(bits, 8);
  format.is_planar = format.samples > 1 && binary_of(set(), Tag::planar) == 1;
  format.is_subsampled = text_of(set(), Tag::photometric).ends_with("422") && format.samples == 3 &&
                         format.columns % 2 == 0 && std::ssize(pixels_) + missing_bytes_ < whole;
  const std::int64_t needed = format.is_subsampled ? whole / 3 * 2 : whole;
  if (needed > std::ssize(pixels_)) {
    refuse_file(missing_bytes_ > 0 ? "truncated" : "inconsistent",
                "its pixels need {} bytes, but it holds {}", needed, pixels_.size());
  }
  return format;
}

std::vector<std::vector<Bytes>> compressed_frames(Bytes pixels, std::int64_t frames) {
  const std::vector<Bytes> items = items_of(pixels);
  // The first item may say where each frame starts.
  const Bytes offsets = items[0];
  const bool has_offsets = std::ssize(offsets) == 4 * frames;
  std::vector<std::vector<Bytes>> found;
  for (const Bytes fragment : std::span(items).subspan(1)) {
    bool starts_frame = found.empty() || std::ssize(items) == frames + 1;
    if (!starts_frame && frames > 1 && !has_offsets) starts_frame = starts_an_image(fragment);
    if (!starts_frame && has_offsets && std::ssize(found) < frames)
      starts_frame =
          fragment.data() - items[1].data() == load<std::uint32_t>(&offsets[4 * found.size()]);
    if (starts_frame) found.emplace_back();
    found.back().push_back(fragment);
  }
  if (std::ssize(found) != frames)
    refuse("inconsistent: it claims {} frames, but holds {}", frames, found.size());
  return found;
}

}  // namespace voxscope::dicom
