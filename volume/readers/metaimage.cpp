// MetaImage: the header through ITK's MetaIO, the voxels through read_payload(), which does not
// trust CompressedDataSize.
#include <metaImage.h>

#include <algorithm>
#include <fstream>

#include "volume/readers/payload.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

class Header : public MetaImage {
 public:
  /// Whether the file has this field, as opposed to MetaIO's default for it.
  bool states(const char* name) {
    const MET_FieldRecordType* field = MET_GetFieldRecord(name, &m_Fields);
    return field != nullptr && field->defined;
  }
};

DType voxel_type(MET_ValueEnumType type) {
  switch (type) {
    case MET_CHAR: return DType::int8;
    case MET_UCHAR: return DType::uint8;
    case MET_SHORT: return DType::int16;
    case MET_USHORT: return DType::uint16;
    case MET_INT:
    case MET_LONG: return DType::int32;
    case MET_UINT:
    case MET_ULONG: return DType::uint32;
    case MET_LONG_LONG: return DType::int64;
    case MET_ULONG_LONG: return DType::uint64;
    case MET_FLOAT: return DType::float32;
    case MET_DOUBLE: return DType::float64;
    default: refuse("its ElementType is not a known type of number");
  }
}

Geometry read_geometry(Header& header) {
  const int axes = std::min(header.NDims(), 3);
  Double3 spacing{1, 1, 1};
  Double3 origin{};
  std::array<Double3, 3> steps{{{}, {}, {0, 0, 1}}};
  for (int i = 0; i < axes; ++i) {
    const auto axis = static_cast<std::size_t>(i);
    const double size =
        header.states("ElementSpacing") ? header.ElementSpacing(i) : header.ElementSize(i);
    spacing[axis] = std::abs(size);
    origin[axis] = header.Offset(i);
    for (int j = 0; j < axes; ++j) {
      steps[axis][static_cast<std::size_t>(j)] = header.TransformMatrix(i, j) * size;
    }
  }
  Geometry geometry;
  if (header.states("ElementSpacing") || header.states("ElementSize")) geometry.spacing = spacing;
  if (header.states("TransformMatrix") || header.states("Orientation") ||
      header.states("Rotation")) {
    geometry.ras_affine = affine_from_lps(steps, origin);
  }
  return geometry;
}

/// `rest` is what follows the header in its own file.
std::vector<Path> data_files(std::string_view value, std::string_view rest, const Path& folder,
                             std::int64_t slices) {
  const std::vector<std::string_view> parts = words(value);
  if (parts.empty()) refuse("it names no ElementDataFile");
  if (parts[0] == "LIST") {
    std::vector<Path> files;
    for (const std::string_view line : words(rest, "\r\n")) {
      if (!trimmed(line).empty()) files.push_back(folder / trimmed(line));
    }
    return files;
  }
  std::error_code absent;
  if (parts[0].find('%') == std::string_view::npos || exists(folder / value, absent)) {
    return {folder / value};
  }
  const auto number = [&](std::size_t i, std::int64_t otherwise) {
    return i < parts.size() ? parse_number<std::int32_t>(parts[i]).value_or(0) : otherwise;
  };
  const std::int64_t first = number(1, 1);
  return numbered_files(folder, parts[0], first, number(2, first + slices - 1), number(3, 1));
}

}  // namespace

Volume read_metaimage(const ReadRequest& request) {
  const std::shared_ptr<Storage> file = Storage::map_file(request.path);
  std::ifstream stream(request.path, std::ios::binary);
  Header header;
  if (!header.ReadStream(0, &stream, false)) {
    refuse("its header is damaged, or lacks NDims, DimSize, ElementType or ElementDataFile");
  }
  const std::int64_t header_end = stream.good() ? std::int64_t{stream.tellg()} : file->size();
  if (header.NDims() < 1 || header.NDims() > 4) refuse("NDims is {}, not 1 to 4", header.NDims());
  const auto length = [&](int axis) { return axis < header.NDims() ? header.DimSize(axis) : 1; };

  Volume volume;
  volume.layout = packed_layout({length(0), length(1), length(2)}, voxel_type(header.ElementType()),
                                length(3), header.ElementNumberOfChannels());
  volume.layout.byte_order = header.BinaryDataByteOrderMSB() ? ByteOrder::big : ByteOrder::little;
  volume.geometry = read_geometry(header);
  volume.unit = "mm";
  if (header.ElementToIntensityFunctionSlope() != 0) {
    volume.scale = {.slope = header.ElementToIntensityFunctionSlope(),
                    .intercept = header.ElementToIntensityFunctionOffset()};
  }

  Payload payload{.file = request.path};
  if (header.CompressedData()) payload.encoding = Encoding::deflate;
  if (header.states("BinaryData") && !header.BinaryData()) payload.encoding = Encoding::text;
  if (header.HeaderSize() == -1) {
    payload.skip = Payload::tail;
  } else {
    payload.start = header.HeaderSize();
  }
  const std::string_view name = trimmed(header.ElementDataFileName());
  std::vector<Payload> parts;
  if (lower_case(name) == "local") {
    if (payload.start == 0) payload.start = header_end;
    parts.push_back(payload);
  } else {
    const std::string_view rest = file->text().substr(static_cast<std::size_t>(header_end));
    for (const Path& path :
         data_files(name, rest, request.path.parent_path(), length(header.NDims() - 1))) {
      payload.file = path;
      parts.push_back(payload);
    }
  }
  read_payload(volume, parts, request);
  return volume;
}

}  // namespace voxscope
