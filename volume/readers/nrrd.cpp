// NRRD: the header through ITK's NrrdIO, the voxels through read_payload().
#include <NrrdIO.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "volume/readers/payload.hpp"
#include "volume/readers/vector_math.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

using namespace vector_math;

DType voxel_type(int type) {
  switch (type) {
    case nrrdTypeChar: return DType::int8;
    case nrrdTypeUChar: return DType::uint8;
    case nrrdTypeShort: return DType::int16;
    case nrrdTypeUShort: return DType::uint16;
    case nrrdTypeInt: return DType::int32;
    case nrrdTypeUInt: return DType::uint32;
    case nrrdTypeLLong: return DType::int64;
    case nrrdTypeULLong: return DType::uint64;
    case nrrdTypeFloat: return DType::float32;
    case nrrdTypeDouble: return DType::float64;
    default: refuse("its type is \"block\", not a number");
  }
}

Encoding encoding_of(const NrrdIoState& io) {
  if (io.encoding == nrrdEncodingGzip) return Encoding::deflate;
  if (io.encoding == nrrdEncodingBzip2) return Encoding::bzip2;
  if (io.encoding == nrrdEncodingAscii) return Encoding::text;
  return io.encoding == nrrdEncodingHex ? Encoding::hex : Encoding::raw;
}

/// The last lines of NrrdIO's report are the cause; the ones before are its call stack.
std::string library_error() {
  const Owned<char, std::free> report(biffGetDone(NRRD));
  std::string cause;
  for (const std::string_view line : words(report.get(), "\n")) {
    const std::size_t colon = line.find(": ");
    const std::string_view text = colon == std::string_view::npos ? line : line.substr(colon + 2);
    if (!text.starts_with("trouble") || text.starts_with("trouble parsing")) {
      cause += fmt::format("{}{}", cause.empty() ? "" : "; ", trimmed(text.substr(0, 200)));
    }
  }
  return cause;
}

/// A header's text, with the lines about where the voxels are taken out: NrrdIO would open those
/// files, and passes a numbered file name to sprintf.
struct HeaderText {
  std::string fields;
  std::vector<Path> data_files;
  std::int64_t end = 0;
};

std::vector<Path> data_files(std::string_view value, std::string_view& rest, const Path& folder) {
  const std::vector<std::string_view> parts = words(value);
  std::vector<Path> files;
  if (!parts.empty() && parts[0] == "LIST") {
    for (auto line = take_line(rest); !line.empty(); line = take_line(rest)) {
      files.push_back(folder / line);
    }
    return files;
  }
  if (parts.size() >= 4 && parts[0].find('%') != std::string_view::npos) {
    const auto number = [&](std::size_t i) {
      return parse_number<std::int64_t>(parts[i]).value_or(0);
    };
    return numbered_files(folder, parts[0], number(1), number(2), number(3));
  }
  return {folder / value};
}

HeaderText split_header(const Storage& file) {
  constexpr std::size_t longest = 16 << 20;
  const std::string_view head = file.text().substr(0, longest);
  if (!head.starts_with("NRRD")) refuse("it does not start with \"NRRD\"");
  HeaderText header;
  std::string_view rest = head;
  for (auto line = take_line(rest); !line.empty(); line = take_line(rest)) {
    const std::string key = lower_case(line.substr(0, line.find(": ")));
    if ((key == "data file" || key == "datafile") && key.size() < line.size()) {
      header.data_files =
          data_files(trimmed(line.substr(key.size() + 1)), rest, file.path().parent_path());
    } else if (!line.starts_with('#') && line.find(":=") == std::string_view::npos) {
      header.fields += fmt::format("{}\n", line);
    }
  }
  header.end = static_cast<std::int64_t>(head.size() - rest.size());
  return header;
}

enum class Role : std::uint8_t { space, frame, component };

Role role_of(const Nrrd& nrrd, const NrrdAxisInfo& axis) {
  if (nrrd.spaceDim > 0 && !std::isnan(axis.spaceDirection[0])) {
    return axis.kind == nrrdKindTime ? Role::frame : Role::space;
  }
  switch (axis.kind) {
    case nrrdKindUnknown: {
      const auto has_direction = [](const NrrdAxisInfo& other) {
        return !std::isnan(other.spaceDirection[0]);
      };
      return std::any_of(&nrrd.axis[0], &nrrd.axis[nrrd.dim], has_direction) ? Role::frame
                                                                             : Role::space;
    }
    case nrrdKindDomain:
    case nrrdKindSpace: return Role::space;
    case nrrdKindTime:
    case nrrdKindList: return Role::frame;
    default: return Role::component;
  }
}

/// Sets the layout, and returns the axes that are x, y and z.
std::vector<const NrrdAxisInfo*> read_axes(const Nrrd& nrrd, Layout& layout) {
  std::vector<const NrrdAxisInfo*> spatial;
  layout.dtype = voxel_type(nrrd.type);
  std::int64_t stride = size_of(layout.dtype);
  for (const NrrdAxisInfo& axis : std::span(&nrrd.axis[0], nrrd.dim)) {
    const auto length = static_cast<std::int64_t>(std::min<std::size_t>(axis.size, INT64_MAX));
    const Role role = role_of(nrrd, axis);
    if (role == Role::space && spatial.size() < 3) {
      layout.dims[spatial.size()] = length;
      layout.stride[spatial.size()] = stride;
      spatial.push_back(&axis);
    } else if (layout.frames == 1 && (role != Role::component || layout.components > 1)) {
      layout.frames = length;
      layout.frame_stride = stride;
    } else if (layout.components == 1) {
      layout.components = length;
      layout.component_stride = stride;
    } else if (length > 1) {
      refuse("it has more axes than x, y, z, frames and components");
    }
    stride = checked_product({stride, length});
  }
  for (std::size_t missing = spatial.size(); missing < 3; ++missing)
    layout.stride[missing] = stride;
  check_dims(layout.dims);
  return spatial;
}

/// The factors that take x, y and z of an anatomical space to left, posterior, superior.
std::optional<Double3> signs_to_lps(int space) {
  switch (space) {
    case nrrdSpaceRightAnteriorSuperior:
    case nrrdSpaceRightAnteriorSuperiorTime: return Double3{-1, -1, 1};
    case nrrdSpaceLeftAnteriorSuperior:
    case nrrdSpaceLeftAnteriorSuperiorTime: return Double3{1, -1, 1};
    case nrrdSpaceLeftPosteriorSuperior:
    case nrrdSpaceLeftPosteriorSuperiorTime: return Double3{1, 1, 1};
    default: return std::nullopt;
  }
}

void read_geometry(const Nrrd& nrrd, const std::vector<const NrrdAxisInfo*>& axes, Volume& volume) {
  if (axes.empty()) return;
  const std::optional<Double3> signs = signs_to_lps(nrrd.space);
  const auto vector = [&](const double* entries) {
    Double3 result{};
    for (unsigned i = 0; i < std::min(nrrd.spaceDim, 3U); ++i) {
      result[i] = entries[i] * (signs ? (*signs)[i] : 1);
    }
    return result;
  };
  const bool has_directions = nrrd.spaceDim > 0 && !std::isnan(axes[0]->spaceDirection[0]);
  std::array<Double3, 3> steps{};
  Double3 spacing{1, 1, 1};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    steps[i] = vector(&axes[i]->spaceDirection[0]);
    spacing[i] = has_directions ? length(steps[i]) : std::abs(axes[i]->spacing);
  }
  if (!std::isnan(spacing[0])) volume.geometry.spacing = spacing;

  const char* unit = has_directions ? nrrd.spaceUnits[0] : axes[0]->units;
  volume.unit = standard_unit(unit == nullptr ? "" : unit);
  if (!signs || !has_directions || axes.size() < 2) return;
  if (volume.unit.empty()) volume.unit = "mm";
  if (axes.size() == 2) steps[2] = unit_normal(steps[0], steps[1]);
  const Double3 origin = std::isnan(nrrd.spaceOrigin[0]) ? Double3{} : vector(&nrrd.spaceOrigin[0]);
  volume.geometry.ras_affine = affine_from_lps(steps, origin);
}

Payload locate(const Path& path, std::int64_t start, const NrrdIoState& io) {
  Payload payload{.file = path, .encoding = encoding_of(io), .start = start, .skip = io.byteSkip};
  if (io.lineSkip > 0) {
    const std::shared_ptr<Storage> file = Storage::map_file(path);
    std::string_view rest = file->text().substr(static_cast<std::size_t>(start));
    for (unsigned line = 0; line < io.lineSkip && !rest.empty(); ++line) take_line(rest);
    payload.start = file->size() - std::ssize(rest);
  }
  const bool is_text = payload.encoding == Encoding::text || payload.encoding == Encoding::hex;
  if (is_text) payload.start = checked_sum({payload.start, std::exchange(payload.skip, 0)});
  return payload;
}

}  // namespace

Volume read_nrrd(const ReadRequest& request) {
  const HeaderText header = split_header(*Storage::map_file(request.path));
  const Owned<Nrrd, nrrdNuke> nrrd(nrrdNew());
  const Owned<NrrdIoState, nrrdIoStateNix> io(nrrdIoStateNew());
  io->skipData = 1;
  if (nrrdStringRead(nrrd.get(), header.fields.c_str(), io.get()) != 0) {
    refuse("its header is damaged: {}", library_error());
  }

  Volume volume;
  read_geometry(*nrrd, read_axes(*nrrd, volume.layout), volume);
  volume.layout.byte_order = io->endian == airEndianBig ? ByteOrder::big : ByteOrder::little;
  std::vector<Payload> parts;
  parts.reserve(header.data_files.size());
  for (const Path& file : header.data_files) parts.push_back(locate(file, 0, *io));
  if (parts.empty()) parts.push_back(locate(request.path, header.end, *io));
  read_payload(volume, parts, request);
  return volume;
}

}  // namespace voxscope
