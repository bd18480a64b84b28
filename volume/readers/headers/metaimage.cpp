// MetaImage: the header through ITK's MetaIO, the voxels through read_payload(), which does not
// trust CompressedDataSize.
#include <metaImage.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/headers/header_numbers.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope {
namespace {

class MetaImageHeader : public MetaImage {
 public:
  /// Whether the file has this field, as opposed to MetaIO's default for it.
  bool states(const char* name) {
    const MET_FieldRecordType* field = MET_GetFieldRecord(name, &m_Fields);
    return field != nullptr && field->defined;
  }
};

DType metaimage_voxel_type(MET_ValueEnumType type) {
  // The array types follow the plain ones, in the same order, and ITK reads them alike.
  const bool is_array = type >= MET_CHAR_ARRAY && type <= MET_DOUBLE_ARRAY;
  switch (is_array ? type - MET_CHAR_ARRAY + MET_CHAR : type) {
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

void read_metaimage_geometry(MetaImageHeader& header, Volume& volume) {
  const int axes = std::min(header.NDims(), 3);
  dvec3 origin{};
  std::array<dvec3, 3> steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int i = 0; i < axes; ++i) {
    const auto axis = static_cast<std::size_t>(i);
    const double size =
        header.states("ElementSpacing") ? header.ElementSpacing(i) : header.ElementSize(i);
    origin[axis] = header.Offset(i);
    for (int j = 0; j < axes; ++j) {
      steps[axis][static_cast<std::size_t>(j)] = header.TransformMatrix(i, j) * size;
    }
  }
  const auto states_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return header.states(name); });
  };
  const bool has_matrix = states_any({"TransformMatrix", "Orientation", "Rotation"});
  const bool is_placed = has_matrix || states_any({"Offset", "Position", "Origin"});
  if (is_placed) {
    volume.geometry = geometry_from_lps(steps, origin);
    volume.vector_axes = from_lps;
  } else if (states_any({"ElementSpacing", "ElementSize"})) {
    place_on_grid(volume, steps, origin, Geometry::Kind::sized);
  }
  const std::string letters = header.AnatomicalOrientationAcronym();
  if (!has_matrix && letters.find('?') == std::string::npos && !letters.starts_with("RAI")) {
    volume.notices.warn(Code::geometry,
                        "It has the AnatomicalOrientation {} but no TransformMatrix. Like ITK, the "
                        "views ignore it.",
                        letters);
  }
  volume.geometry.is_unit_assumed = header.DistanceUnits() == MET_DISTANCE_UNITS_UNKNOWN;
  volume.geometry.unit = volume.geometry.is_unit_assumed ? "mm" : header.DistanceUnitsName();
}

/// `rest` is what follows the header in its own file.
std::vector<Path> metaimage_data_files(std::string_view value, std::string_view rest,
                                       const Path& folder, std::int64_t slices) {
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
  if (value.find('%') == std::string_view::npos || exists(folder / value, absent))
    return {folder / value};
  return numbered_files(folder, value, slices);
}

/// Like MetaIO, takes NAME.gz for a data file that is missing.
Payload in_file(Payload payload, const Path& path) {
  std::error_code absent;
  const Path packed = path.native() + ".gz";
  payload.file = exists(path, absent) || !exists(packed, absent) ? path : packed;
  if (payload.file == packed || path.extension() == ".gz") {
    if (payload.encoding == Encoding::raw && payload.start > 0)
      payload.skip = std::exchange(payload.start, 0);
    payload.encoding = Encoding::deflate;
  }
  return payload;
}

/// Removes the header from the text, and returns it with its numbers checked.
std::string take_header(std::string_view& text) {
  constexpr std::size_t longest = 16 << 20;
  const auto is_among = [](std::string_view key, std::string_view keys) {
    return std::ranges::count(words(keys), key) > 0;
  };
  std::string header;
  std::size_t rank = 0;
  for (std::string_view key;
       !text.empty() && key != "ElementDataFile" && header.size() < longest;) {
    const std::string_view line = take_line(text);
    const std::size_t sign = std::min(line.find_first_of("=:"), line.size());
    key = trimmed(line.substr(0, sign));
    std::string value(trimmed(line.substr(std::min(sign + 1, line.size()))));
    const bool is_matrix = is_among(key, "TransformMatrix Orientation Rotation");
    const bool is_vector = is_among(key, "ElementSpacing ElementSize Offset Position Origin");
    if (is_among(key, "NDims DimSize HeaderSize ElementNumberOfChannels")) {
      value = checked_integers(value, key);
    } else if (is_matrix || is_vector || key.starts_with("ElementToIntensityFunction")) {
      value = checked_decimals(value, key);
    }
    if (key == "NDims") rank = parse_number<std::uint8_t>(value).value_or(0);
    const std::size_t needed = is_matrix ? rank * rank : (is_vector || key == "DimSize" ? rank : 0);
    if (words(value).size() < needed)
      refuse("its {} has {} of {} numbers", key, words(value).size(), needed);
    if (sign < line.size()) header += fmt::format("{} = {}\n", key, value);
  }
  return header;
}

Plan plan_metaimage(const ReadRequest& request) {
  const auto file = map_file(request.path);
  std::string_view rest = file->text();
  // MetaIO takes only a file's stream.
  std::stringbuf checked(take_header(rest));
  std::ifstream stream;
  static_cast<std::ios&>(stream).rdbuf(&checked);
  MetaImageHeader header;
  if (!header.ReadStream(0, &stream, false)) {
    refuse("its header is damaged, or lacks NDims, DimSize, ElementType or ElementDataFile");
  }
  if (header.NDims() < 1 || header.NDims() > 4) refuse("NDims is {}, not 1 to 4", header.NDims());
  const auto length = [&](int axis) { return axis < header.NDims() ? header.DimSize(axis) : 1; };

  Plan plan;
  Volume& volume = plan.volume;
  volume.layout =
      packed_layout({length(0), length(1), length(2)}, metaimage_voxel_type(header.ElementType()),
                    length(3), header.ElementNumberOfChannels());
  volume.layout.byte_order = header.BinaryDataByteOrderMSB() ? ByteOrder::big : ByteOrder::little;
  read_metaimage_geometry(header, volume);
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
  if (lower_case(name) == "local") {
    if (payload.start == 0) payload.start = file->size() - std::ssize(rest);
    plan.payloads.push_back(payload);
  } else {
    for (const Path& path :
         metaimage_data_files(name, rest, request.path.parent_path(), length(header.NDims() - 1))) {
      plan.payloads.push_back(in_file(payload, path));
    }
  }
  return plan;
}

}  // namespace

extern "C" const WorkerFormat voxscope_metaimage{.plan = plan_metaimage};

}  // namespace voxscope
