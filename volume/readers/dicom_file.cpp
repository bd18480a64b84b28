#include "volume/readers/dicom_file.hpp"

#include <gdcmImageReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <cmath>

#include "volume/dtype_visit.hpp"
#include "volume/readers/vector_math.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

using namespace vector_math;

enum class Tag : std::uint32_t {
  image_type = 0x00080008,
  sop_instance = 0x00080018,
  modality = 0x00080060,
  series_description = 0x0008103E,
  slice_thickness = 0x00180050,
  echo_number = 0x00180086,
  spacing_between_slices = 0x00180088,
  imager_pixel_spacing = 0x00181164,
  series = 0x0020000E,
  series_number = 0x00200011,
  instance_number = 0x00200013,
  position = 0x00200032,
  orientation = 0x00200037,
  temporal_position = 0x00200100,
  frame_content = 0x00209111,
  plane_position = 0x00209113,
  plane_orientation = 0x00209116,
  temporal_index = 0x00209128,
  samples = 0x00280002,
  photometric = 0x00280004,
  frames = 0x00280008,
  rows = 0x00280010,
  columns = 0x00280011,
  pixel_spacing = 0x00280030,
  bits_allocated = 0x00280100,
  pixel_representation = 0x00280103,
  intercept = 0x00281052,
  slope = 0x00281053,
  pixel_measures = 0x00289110,
  value_transformation = 0x00289145,
  frame_offsets = 0x3004000C,
  dose_scaling = 0x3004000E,
  shared_groups = 0x52009229,
  per_frame_groups = 0x52009230,
  pixel_data = 0x7FE00010
};

gdcm::Tag key(Tag tag) { return {static_cast<std::uint32_t>(tag)}; }

std::string_view bytes_of(const gdcm::DataSet& set, Tag tag) {
  if (!set.FindDataElement(key(tag))) return {};
  const gdcm::ByteValue* value = set.GetDataElement(key(tag)).GetByteValue();
  return value == nullptr ? std::string_view()
                          : std::string_view(value->GetPointer(), value->GetLength());
}

std::string text_of(const gdcm::DataSet& set, Tag tag) {
  return std::string(trimmed(bytes_of(set, tag)));
}

template <class T = std::uint16_t>
std::int64_t binary_of(const gdcm::DataSet& set, Tag tag, std::int64_t otherwise = 0) {
  const std::string_view bytes = bytes_of(set, tag);
  return bytes.size() < sizeof(T) ? otherwise
                                  : load<T>(reinterpret_cast<const std::byte*>(bytes.data()));
}

std::vector<double> numbers_of(const gdcm::DataSet& set, Tag tag) {
  std::vector<double> numbers;
  const std::string text = text_of(set, tag);
  for (const std::string_view word : words(text, "\\")) {
    const std::optional<double> number = parse_number<double>(word);
    if (!number || !std::isfinite(*number)) {
      refuse("tag {:08X} has {} where a number belongs", static_cast<std::uint32_t>(tag),
             excerpt(word));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<double> number_of(const gdcm::DataSet& set, Tag tag) {
  const std::vector<double> numbers = numbers_of(set, tag);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

std::vector<gdcm::DataSet> items_of(const gdcm::DataSet& set, Tag tag) {
  std::vector<gdcm::DataSet> items;
  if (!set.FindDataElement(key(tag))) return items;
  const auto sequence = set.GetDataElement(key(tag)).GetValueAsSQ();
  for (std::size_t i = 1; sequence && i <= sequence->GetNumberOfItems(); ++i) {
    items.push_back(sequence->GetItem(i).GetNestedDataSet());
  }
  return items;
}

/// Takes over whatever `set` says of where an image lies and what its values mean.
void read_placement(const gdcm::DataSet& set, DicomImage& image) {
  for (const Tag tag : {Tag::imager_pixel_spacing, Tag::pixel_spacing}) {
    // The distance between rows comes first.
    if (const auto n = numbers_of(set, tag); n.size() == 2) image.pixel_size = {n[1], n[0]};
  }
  for (const Tag tag : {Tag::slice_thickness, Tag::spacing_between_slices}) {
    if (const auto n = number_of(set, tag); n && *n != 0) image.slice_step = n;
  }
  if (const auto n = numbers_of(set, Tag::position); n.size() == 3)
    image.position = {n[0], n[1], n[2]};
  if (const auto n = numbers_of(set, Tag::orientation); n.size() == 6) {
    const std::array<Double3, 2> axes{{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}}};
    if (length(cross(axes[0], axes[1])) > 0.5) image.orientation = axes;
  }
  for (const Tag tag : {Tag::dose_scaling, Tag::slope}) {
    if (const auto n = number_of(set, tag); n && *n != 0) image.scale.slope = *n;
  }
  if (const auto n = number_of(set, Tag::intercept)) image.scale.intercept = *n;
  if (const auto n = binary_of<std::uint32_t>(set, Tag::temporal_index); n != 0) {
    image.time[0] = static_cast<double>(n);
  }
}

void read_functional_groups(const gdcm::DataSet& groups, DicomImage& image) {
  for (const Tag tag : {Tag::pixel_measures, Tag::plane_position, Tag::plane_orientation,
                        Tag::value_transformation, Tag::frame_content}) {
    for (const gdcm::DataSet& item : items_of(groups, tag)) read_placement(item, image);
  }
}

std::string notice_for(const gdcm::DataSet& set) {
  const std::string photometric = text_of(set, Tag::photometric);
  if (photometric == "MONOCHROME1") return "It is meant to be shown inverted (MONOCHROME1).";
  if (photometric.starts_with("PALETTE"))
    return "Its values are indices into a palette, which is not applied.";
  if (photometric.starts_with("YBR_FULL")) return "Its components are Y, Cb and Cr.";
  if (text_of(set, Tag::image_type).find("MOSAIC") != std::string::npos) {
    return "It is a mosaic: each image tiles several slices, which are not taken apart.";
  }
  return "";
}

DicomImage read_image_fields(const gdcm::DataSet& set) {
  const std::int64_t bits = binary_of(set, Tag::bits_allocated);
  const char kind = binary_of(set, Tag::pixel_representation) == 1 ? 'i' : 'u';
  const std::optional<DType> dtype = bits % 8 == 0 ? dtype_of(kind, bits / 8) : std::nullopt;
  if (!dtype) refuse("pixels of {} bits are not supported", bits);
  const double frames = number_of(set, Tag::frames).value_or(1);
  if (frames < 0 || frames > max_axis_length) refuse("it claims {} frames", frames);

  DicomImage image{.frames_in_file = std::max<std::int64_t>(1, std::llround(frames)),
                   .series = text_of(set, Tag::series),
                   .series_title = fmt::format("{} {} {}", text_of(set, Tag::modality),
                                               text_of(set, Tag::series_number),
                                               text_of(set, Tag::series_description)),
                   .instance = text_of(set, Tag::sop_instance),
                   .columns = binary_of(set, Tag::columns),
                   .rows = binary_of(set, Tag::rows),
                   .samples = binary_of(set, Tag::samples, 1),
                   .dtype = *dtype,
                   .time = {number_of(set, Tag::temporal_position).value_or(0),
                            number_of(set, Tag::echo_number).value_or(0),
                            number_of(set, Tag::instance_number).value_or(0)},
                   .notice = notice_for(set)};
  read_placement(set, image);
  for (const auto& groups : items_of(set, Tag::shared_groups))
    read_functional_groups(groups, image);
  return image;
}

void read_header(gdcm::Reader& reader, const Path& path) {
  reader.SetFileName(path.c_str());
  if (!reader.ReadUpToTag(key(Tag::pixel_data), {key(Tag::pixel_data)})) {
    refuse("truncated or corrupt: its DICOM header cannot be read");
  }
}

/// Whether the fragments of compressed pixels run up to their closing mark.
bool fragments_are_whole(const Storage& file, std::int64_t position) {
  constexpr std::uint32_t fragment = 0xE000FFFE;
  constexpr std::uint32_t closing = 0xE0DDFFFE;
  while (position + 8 <= file.size()) {
    const auto mark = load<std::uint32_t>(file.data() + position);
    if (mark != fragment) return mark == closing;
    position += 8 + std::int64_t{load<std::uint32_t>(file.data() + position + 4)};
  }
  return false;
}

}  // namespace

std::vector<DicomImage> scan_dicom_file(const Path& path) {
  gdcm::Reader reader;
  read_header(reader, path);
  const gdcm::DataSet& set = reader.GetFile().GetDataSet();
  if (binary_of(set, Tag::rows) == 0) {
    const gdcm::MediaStorage kind = reader.GetFile().GetHeader().GetMediaStorage();
    if (gdcm::MediaStorage::IsImage(kind))
      refuse("truncated or corrupt: it is an image without rows");
    return {};
  }
  DicomImage common = read_image_fields(set);
  common.file = path;
  // Each frame takes some bytes of the file, however well it is compressed.
  if (std::cmp_greater(common.frames_in_file, file_size(path))) {
    refuse("truncated: it claims {} frames in {} bytes", common.frames_in_file, file_size(path));
  }

  const std::vector<gdcm::DataSet> per_frame = items_of(set, Tag::per_frame_groups);
  const std::vector<double> offsets = numbers_of(set, Tag::frame_offsets);
  std::vector<DicomImage> images(static_cast<std::size_t>(common.frames_in_file), common);
  for (std::size_t i = 0; i < images.size(); ++i) {
    DicomImage& image = images[i];
    image.frame = static_cast<std::int64_t>(i);
    if (i < per_frame.size()) {
      read_functional_groups(per_frame[i], image);
    } else if (image.position && image.orientation) {
      const double along = i < offsets.size()
                               ? offsets[i] - offsets[0]
                               : static_cast<double>(i) * image.slice_step.value_or(0);
      const Double3 normal = unit_normal((*image.orientation)[0], (*image.orientation)[1]);
      image.position = minus(*image.position, scaled(normal, -along));
    }
  }
  return images;
}

void check_dicom_complete(const DicomImage& image) {
  gdcm::Reader reader;
  read_header(reader, image.file);
  const gdcm::TransferSyntax& syntax = reader.GetFile().GetHeader().GetDataSetTransferSyntax();
  if (syntax.IsEncoded()) return;  // Deflated as a whole, so positions mean nothing.
  const std::shared_ptr<Storage> file = Storage::map_file(image.file);
  const auto start =
      static_cast<std::int64_t>(std::min(reader.GetStreamCurrentPosition(), file->bytes().size()));
  const bool is_subsampled =
      text_of(reader.GetFile().GetDataSet(), Tag::photometric).ends_with("422");
  const std::int64_t claimed = checked_product({image.bytes(), image.frames_in_file});
  const std::int64_t needed = start + (is_subsampled ? claimed / 3 * 2 : claimed);
  if (!syntax.IsEncapsulated() && needed > file->size()) {
    refuse("truncated: its pixels need {} bytes, but the file has {}", needed, file->size());
  }
  if (syntax.IsEncapsulated() && !fragments_are_whole(*file, start)) {
    refuse("truncated: its compressed pixels run past the file's {} bytes", file->size());
  }
  constexpr std::int64_t best_rle_ratio = 64;
  if (syntax == gdcm::TransferSyntax::RLELossless && claimed / best_rle_ratio > file->size()) {
    refuse("inconsistent: {} bytes cannot unpack to {}", file->size(), claimed);
  }
}

std::vector<std::byte> decode_dicom_file(const DicomImage& image) {
  gdcm::ImageReader reader;
  reader.SetFileName(image.file.c_str());
  if (!reader.Read()) refuse("corrupt: its pixels cannot be read");
  const gdcm::Image& pixels = reader.GetImage();
  const auto size = static_cast<std::size_t>(image.bytes() * image.frames_in_file);
  const gdcm::ByteValue* native = pixels.GetDataElement().GetByteValue();
  const bool is_subsampled =
      pixels.GetPhotometricInterpretation() == gdcm::PhotometricInterpretation::YBR_FULL_422;
  const std::size_t stored = native == nullptr || is_subsampled ? pixels.GetBufferLength()
                                                                : std::size_t{native->GetLength()};
  // A value's length is padded to be even.
  if (pixels.GetBufferLength() != size || stored < size || stored > size + 1) {
    refuse("inconsistent: its header describes {} bytes of pixels, but it holds {}", size, stored);
  }
  std::vector<std::byte> bytes(size);
  if (!pixels.GetBuffer(reinterpret_cast<char*>(bytes.data()))) {
    refuse("corrupt, or compressed in a way that is not supported: its pixels cannot be decoded");
  }
  if (image.samples == 1 || pixels.GetPlanarConfiguration() == 0) return bytes;

  std::vector<std::byte> interleaved(size);
  const std::int64_t value = size_of(image.dtype);
  const Int3 planes{image.columns * image.rows, image.samples, image.frames_in_file};
  for (std::int64_t i = 0; i < voxel_count(planes); ++i) {
    const auto [pixel, sample, frame] = voxel_at(planes, i);
    const std::int64_t to = (frame * planes[0] + pixel) * image.samples + sample;
    std::copy_n(bytes.data() + i * value, value, interleaved.data() + to * value);
  }
  return interleaved;
}

}  // namespace voxscope
