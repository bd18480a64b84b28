// One frame's pixels. Which bits count, and what they mean, is decided here, alike for every codec.
#include <algorithm>

#include "volume/readers/dicom/dicom_codecs.hpp"
#include "volume/readers/dicom/dicom_image.hpp"

namespace voxscope::dicom {
namespace {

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

  void decode(const Piece& piece, const ChunkGrid& /*grid*/, std::int64_t /*chunk*/,
              std::span<std::byte> frame) override {
    std::byte* out = frame.data();
    const DType dtype = piece.rescale ? DType::float32 : format_.decoded_type();
    check_unchanged(piece.index < format_.frames &&
                    std::ssize(frame) == format_.values() * size_of(dtype));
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

  [[nodiscard]] Buffer decompress(std::int64_t frame) const {
    if (format_.bits_allocated == 1) refuse("compressed pixels of 1 bit are not supported");
    Buffer bytes;
    for (const Bytes fragment : frames_[static_cast<std::size_t>(frame)])
      bytes.insert(bytes.end(), fragment.begin(), fragment.end());
    return is_jpeg() ? decode_jpeg(bytes, format_, file_) : decode_rle(bytes, format_);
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
