// One frame's pixels. GDCM only decompresses: which bits count, and what they mean, is decided
// here, alike for every codec.
#include <gdcmImage.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <sstream>

#include "volume/readers/dicom_file.hpp"
#include "volume/readers/dicom_image.hpp"

namespace voxscope::dicom {
namespace {

using Buffer = std::vector<std::byte>;

struct ModalityTable {
  std::int64_t first = 0;
  std::vector<std::uint16_t> values;
};

ModalityTable read_table(const gdcm::DataSet& set, const PixelFormat& format) {
  ModalityTable table;
  for_each_item(set, Tag::modality_table, [&](const gdcm::DataSet& item) {
    const std::size_t stated = binary_of(item, Tag::table_descriptor, 0).value_or(1);
    const std::size_t count = stated == 0 ? 65536 : stated;
    const std::uint16_t first = binary_of(item, Tag::table_descriptor, 1).value_or(0);
    table.first = kind_of(format.dtype) == 'i' ? static_cast<std::int16_t>(first) : first;
    const std::string_view data = bytes_of(item, Tag::table_data);
    const bool has_bytes =
        binary_of(item, Tag::table_descriptor, 2) <= 8 && data.size() < 2 * count;
    if (!binary_of(item, Tag::table_descriptor, 2) || data.size() < (has_bytes ? count : 2 * count))
      refuse("corrupt: its modality table is incomplete");
    table.values.resize(count);
    if (has_bytes)
      std::copy_n(reinterpret_cast<const std::uint8_t*>(data.data()), count, table.values.begin());
    if (!has_bytes) std::memcpy(table.values.data(), data.data(), 2 * count);
  });
  return table;
}

Buffer interleaved(const Buffer& planes, const PixelFormat& format) {
  Buffer pixels(planes.size());
  const std::int64_t size = size_of(format.dtype);
  const std::int64_t count = format.columns * format.rows;
  for (std::int64_t i = 0; i < format.values(); ++i) {
    std::copy_n(planes.data() + i * size, size,
                pixels.data() + (i % count * format.samples + i / count) * size);
  }
  return pixels;
}

/// From Y Y Cb Cr for each two pixels.
Buffer upsampled(const Buffer& pairs, std::size_t size) {
  Buffer pixels;
  for (const std::byte* pair = pairs.data(); pair < pairs.data() + pairs.size(); pair += 4 * size) {
    for (const std::size_t part : {0U, 2U, 3U, 1U, 2U, 3U})
      pixels.insert(pixels.end(), pair + part * size, pair + (part + 1) * size);
  }
  return pixels;
}

template <class T>
void keep_stored_bits(const PixelFormat& format, int low_bit, std::span<T> values) {
  using Unsigned = std::make_unsigned_t<T>;
  const int unused = format.bits_allocated - format.bits_stored;
  // Shifting a signed value back down repeats its sign bit.
  for (T& value : values)
    value = static_cast<T>(static_cast<T>(static_cast<Unsigned>(value) << (unused - low_bit)) >>
                           unused);
}

class FrameDecoder final : public Decoder {
 public:
  explicit FrameDecoder(const Path& path) : file_(path) {
    check_unchanged(file_.has_pixels());
    format_ = file_.pixel_format();
    table_ = read_table(file_.set(), format_);
    if (file_.is_compressed()) frames_ = compressed_frames(file_.pixels(), format_.frames);
  }

  void decode(const Piece& piece, std::byte* out) override {
    const DType dtype = piece.rescale ? DType::float32 : format_.decoded_type();
    check_unchanged(piece.index < format_.frames &&
                    piece.size == format_.values() * size_of(dtype));
    Buffer stored = file_.is_compressed() ? decompress(piece.index) : copy_frame(piece.index);
    file_.check_intact();
    const auto count = static_cast<std::size_t>(format_.values());
    visit_dtype(format_.dtype, [&]<class T>(T) {
      const std::span values(reinterpret_cast<T*>(stored.data()), count);
      if constexpr (std::is_integral_v<T>) {
        // A JPEG codec's samples start at bit 0, wherever the header puts them.
        if (format_.bits_stored < format_.bits_allocated)
          keep_stored_bits(format_, is_jpeg() ? 0 : format_.low_bit, values);
      }
      if (!piece.rescale && !format_.has_table) {
        std::ranges::copy(stored, out);
        return;
      }
      for (std::size_t i = 0; i < count; ++i, out += size_of(dtype))
        store(out, dtype,
              piece.rescale.value_or(ValueScale{}).real(look_up(static_cast<double>(values[i]))));
    });
  }

 private:
  [[nodiscard]] bool is_jpeg() const {
    return file_.is_compressed() && file_.syntax() != gdcm::TransferSyntax::RLELossless;
  }

  /// Values beyond the table take its first or last entry.
  [[nodiscard]] double look_up(double stored) const {
    if (!format_.has_table) return stored;
    const double index = std::clamp(stored - static_cast<double>(table_.first), 0.0,
                                    static_cast<double>(table_.values.size() - 1));
    return table_.values[static_cast<std::size_t>(index)];
  }

  /// Single bits start with the lowest, and run on from one frame to the next.
  [[nodiscard]] Buffer unpack_bits(std::int64_t frame) const {
    Buffer bits(static_cast<std::size_t>(format_.values()));
    for (std::size_t i = 0, bit = static_cast<std::size_t>(frame) * bits.size(); i < bits.size();
         ++i, ++bit)
      bits[i] = file_.pixels()[bit / 8] >> bit % 8 & std::byte{1};
    return bits;
  }

  [[nodiscard]] Buffer copy_frame(std::int64_t frame) const {
    if (format_.bits_allocated == 1) return unpack_bits(frame);
    const auto size = static_cast<std::size_t>(size_of(format_.dtype));
    const auto count = static_cast<std::size_t>(format_.values());
    Buffer bytes((format_.is_subsampled ? count / 3 * 2 : count) * size);
    const std::size_t start = static_cast<std::size_t>(frame) * bytes.size();
    const Bytes all = file_.pixels();
    if (file_.is_big_endian()) {
      const std::size_t flip = std::max<std::size_t>(size, file_.pixels_are_words() ? 2 : 1) - 1;
      for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = all[std::min((start + i) ^ flip, all.size() - 1)];
    } else {
      std::ranges::copy(all.subspan(start, bytes.size()), bytes.begin());
    }
    if (format_.is_subsampled) return upsampled(bytes, size);
    return format_.is_planar ? interleaved(bytes, format_) : bytes;
  }

  [[nodiscard]] gdcm::PixelFormat library_format() const {
    const auto narrow = [](auto number) { return static_cast<unsigned short>(number); };
    const int bits = is_jpeg() ? format_.bits_stored : format_.bits_allocated;
    return gdcm::PixelFormat{narrow(format_.samples), narrow(format_.bits_allocated), narrow(bits),
                             narrow(bits - 1), narrow(kind_of(format_.dtype) == 'i')};
  }

  /// GDCM would copy as many bytes as the DICOM header says, whatever the codec gave it. Returns
  /// the bits that the codec gives a sample.
  [[nodiscard]] int check_jpeg_size(const std::string& bytes) const {
    gdcm::JPEGCodec jpeg;
    gdcm::JPEGLSCodec lossless;
    gdcm::JPEG2000Codec wavelets;
    for (gdcm::ImageCodec* codec : std::array<gdcm::ImageCodec*, 3>{&jpeg, &lossless, &wavelets}) {
      if (!codec->CanDecode(file_.syntax())) continue;
      std::istringstream stream(bytes);
      gdcm::TransferSyntax found;
      codec->SetPixelFormat(library_format());
      if (!codec->GetHeaderInfo(stream, found)) refuse("corrupt: its pixels cannot be decoded");
      const unsigned* size = codec->GetDimensions();
      const gdcm::PixelFormat& own = codec->GetPixelFormat();
      if (size[0] == format_.columns && size[1] == format_.rows &&
          own.GetSamplesPerPixel() == format_.samples &&
          own.GetBitsAllocated() <= format_.bits_allocated) {
        return own.GetBitsAllocated();
      }
      refuse(
          "inconsistent: its header says {}×{} pixels of {} bits, and its compressed pixels {}×{} "
          "of {}",
          format_.columns, format_.rows, format_.samples * format_.bits_allocated, size[0], size[1],
          own.GetSamplesPerPixel() * own.GetBitsAllocated());
    }
    const char* name = file_.syntax().GetString();
    refuse("its compression, {}, is not supported", name == nullptr ? "which is unknown" : name);
  }

  [[nodiscard]] Buffer decompress(std::int64_t frame) const {
    if (format_.bits_allocated == 1) refuse("compressed pixels of 1 bit are not supported");
    std::string bytes;
    for (const Bytes fragment : frames_[static_cast<std::size_t>(frame)])
      bytes.append(reinterpret_cast<const char*>(fragment.data()), fragment.size());
    gdcm::PixelFormat pixel_format = library_format();
    const bool is_narrow = is_jpeg() && check_jpeg_size(bytes) == 8 && format_.bits_allocated > 8;
    if (is_narrow) pixel_format.SetBitsAllocated(8);

    gdcm::Fragment fragment;
    fragment.SetByteValue(bytes.data(), static_cast<std::uint32_t>(bytes.size()));
    const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
    fragments->AddFragment(fragment);
    gdcm::DataElement element(key(Tag::pixels));
    element.SetValue(*fragments);
    gdcm::Image image;
    image.SetNumberOfDimensions(2);
    image.SetColumns(static_cast<unsigned>(format_.columns));
    image.SetRows(static_cast<unsigned>(format_.rows));
    image.SetPixelFormat(pixel_format);
    using Colours = gdcm::PhotometricInterpretation;
    image.SetPhotometricInterpretation(
        format_.samples == 1 ? Colours::MONOCHROME2
                             : Colours::GetPIType(text_of(file_.set(), Tag::photometric).c_str()));
    image.SetTransferSyntax(file_.syntax());
    image.SetDataElement(element);

    Buffer pixels(
        static_cast<std::size_t>(format_.values() * (is_narrow ? 1 : size_of(format_.dtype))));
    if (image.GetBufferLength() != pixels.size() ||
        !image.GetBuffer(reinterpret_cast<char*>(pixels.data())) ||
        image.GetBufferLength() != pixels.size()) {
      refuse("corrupt: its pixels cannot be decoded");
    }
    if (is_narrow) pixels = widened(pixels);
    return format_.samples > 1 && image.GetPlanarConfiguration() == 1 ? interleaved(pixels, format_)
                                                                      : pixels;
  }

  /// A codec gives bytes for 8 bits stored, even if 16 are allocated.
  [[nodiscard]] Buffer widened(const Buffer& bytes) const {
    const auto size = static_cast<std::size_t>(size_of(format_.dtype));
    Buffer wide(bytes.size() * size);
    for (std::size_t i = 0; i < bytes.size(); ++i) wide[i * size] = bytes[i];
    return wide;
  }

  File file_;
  PixelFormat format_;
  ModalityTable table_;
  std::vector<std::vector<Bytes>> frames_;
};

}  // namespace

std::unique_ptr<Decoder> open_decoder(const Path& file, const std::string& /*dataset*/) {
  return std::make_unique<FrameDecoder>(file);
}

}  // namespace voxscope::dicom
