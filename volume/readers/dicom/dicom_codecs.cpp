#include "volume/readers/dicom/dicom_codecs.hpp"

#include <gdcmImage.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <sstream>

namespace voxscope::dicom {
namespace {

[[noreturn]] void refuse_corrupt() { refuse("corrupt: its pixels cannot be decoded"); }

gdcm::PixelFormat library_format(const PixelFormat& format) {
  const auto narrow = [](auto number) { return static_cast<unsigned short>(number); };
  return gdcm::PixelFormat{narrow(format.samples), narrow(format.bits_allocated),
                           narrow(format.bits_stored), narrow(format.bits_stored - 1),
                           narrow(kind_of(format.dtype) == 'i')};
}

/// GDCM would copy as many bytes as the DICOM header says, whatever the codec gave it. Returns the
/// bits that the codec gives a sample.
unsigned short check_own_header(const std::string& bytes, const PixelFormat& format,
                                const gdcm::TransferSyntax& syntax) {
  gdcm::JPEGCodec jpeg;
  gdcm::JPEGLSCodec lossless;
  gdcm::JPEG2000Codec wavelets;
  for (gdcm::ImageCodec* codec : std::array<gdcm::ImageCodec*, 3>{&jpeg, &lossless, &wavelets}) {
    if (!codec->CanDecode(syntax)) continue;
    std::istringstream stream(bytes);
    gdcm::TransferSyntax found;
    codec->SetPixelFormat(library_format(format));
    if (!codec->GetHeaderInfo(stream, found)) refuse_corrupt();
    const unsigned* size = codec->GetDimensions();
    const gdcm::PixelFormat& own = codec->GetPixelFormat();
    // 12-bit JPEG comes in 16.
    const auto bits = std::bit_ceil(std::max<unsigned short>(own.GetBitsAllocated(), 8));
    if (size[0] == format.columns && size[1] == format.rows &&
        own.GetSamplesPerPixel() == format.samples && bits <= format.bits_allocated) {
      return bits;
    }
    refuse(
        "inconsistent: its header says {}×{} pixels of {} bits, and its compressed pixels {}×{} of "
        "{}",
        format.columns, format.rows, format.samples * format.bits_allocated, size[0], size[1],
        own.GetSamplesPerPixel() * bits);
  }
  const char* name = syntax.GetString();
  refuse("its compression, {}, is not supported", name == nullptr ? "which is unknown" : name);
}

Buffer widened(const Buffer& narrow, std::size_t from, std::size_t to) {
  Buffer wide(narrow.size() / from * to);
  for (std::size_t i = 0; i < narrow.size(); ++i) wide[i / from * to + i % from] = narrow[i];
  return wide;
}

/// Runs of literal and of repeated bytes, into every `step`th byte of `out`.
void unpack_segment(Bytes segment, std::int64_t count, std::byte* out, std::int64_t step) {
  for (std::int64_t done = 0; done < count;) {
    if (segment.size() < 2) refuse_corrupt();
    const auto code = static_cast<std::int8_t>(segment[0]);
    const bool repeats = code < 0;
    const std::int64_t length =
        code == INT8_MIN ? 0 : std::min<std::int64_t>(std::abs(code) + 1, count - done);
    const auto taken =
        static_cast<std::size_t>(repeats ? std::min<std::int64_t>(length, 1) : length);
    if (taken >= segment.size()) refuse_corrupt();
    for (std::int64_t i = 0; i < length; ++i, ++done)
      out[done * step] = segment.data()[repeats ? 1 : 1 + i];
    segment = segment.subspan(1 + taken);
  }
}

}  // namespace

Buffer decode_jpeg(Bytes frame, const PixelFormat& format, const File& file) {
  const std::string bytes(reinterpret_cast<const char*>(frame.data()), frame.size());
  gdcm::PixelFormat pixel_format = library_format(format);
  // A codec gives bytes for 8 bits stored, even if 16 are allocated.
  const unsigned short bits = check_own_header(bytes, format, file.syntax());
  if (bits < format.bits_allocated) pixel_format.SetBitsAllocated(bits);

  gdcm::Fragment fragment;
  fragment.SetByteValue(bytes.data(), static_cast<std::uint32_t>(bytes.size()));
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
  fragments->AddFragment(fragment);
  gdcm::DataElement element(key(Tag::pixels));
  element.SetValue(*fragments);
  gdcm::Image image;
  image.SetNumberOfDimensions(2);
  image.SetColumns(static_cast<unsigned>(format.columns));
  image.SetRows(static_cast<unsigned>(format.rows));
  image.SetPixelFormat(pixel_format);
  using Colours = gdcm::PhotometricInterpretation;
  image.SetPhotometricInterpretation(
      format.samples == 1 ? Colours::MONOCHROME2
                          : Colours::GetPIType(text_of(file.set(), Tag::photometric).c_str()));
  image.SetTransferSyntax(file.syntax());
  image.SetDataElement(element);

  Buffer pixels(static_cast<std::size_t>(format.values() * bits / 8));
  if (image.GetBufferLength() != pixels.size() ||
      !image.GetBuffer(reinterpret_cast<char*>(pixels.data())) ||
      image.GetBufferLength() != pixels.size()) {
    refuse_corrupt();
  }
  if (bits < format.bits_allocated)
    pixels = widened(pixels, bits / 8U, static_cast<std::size_t>(size_of(format.dtype)));
  return format.samples > 1 && image.GetPlanarConfiguration() == 1 ? interleaved(pixels, format)
                                                                   : pixels;
}

Buffer decode_rle(Bytes frame, const PixelFormat& format) {
  // A count, then where each segment starts: one for each byte of each sample, the highest first.
  constexpr std::int64_t header_words = 16;
  const std::int64_t size = size_of(format.dtype);
  const std::int64_t segments = size * format.samples;
  const auto word = [&](std::int64_t i) { return load<std::uint32_t>(frame.data() + 4 * i); };
  if (std::ssize(frame) < 4 * header_words || segments >= header_words || word(0) != segments)
    refuse_corrupt();
  Buffer pixels(static_cast<std::size_t>(format.values() * size));
  for (std::int64_t i = 0; i < segments; ++i) {
    const std::size_t start = word(1 + i);
    const std::size_t end = i + 1 < segments ? word(2 + i) : frame.size();
    if (start > end || end > frame.size()) refuse_corrupt();
    unpack_segment(frame.subspan(start, end - start), format.columns * format.rows,
                   pixels.data() + i / size * size + (size - 1 - i % size), segments);
  }
  return pixels;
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

}  // namespace voxscope::dicom
