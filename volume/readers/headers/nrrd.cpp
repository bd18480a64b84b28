// NRRD: the header through ITK's NrrdIO, the voxels through read_payload().
#include <NrrdIO.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/headers/header_numbers.hpp"
#include "volume/readers/slicer_segments.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope {
namespace {

DType nrrd_voxel_type(int type) {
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
  std::map<std::string, std::string> pairs;  ///< From lines such as "key:=value".
  std::vector<Path> nrrd_data_files;
  std::int64_t end = 0;
};

std::vector<Path> nrrd_data_files(std::string_view value, std::string_view& rest,
                                  const Path& folder) {
  const std::vector<std::string_view> parts = words(value);
  std::vector<Path> files;
  if (!parts.empty() && parts[0] == "LIST") {
    for (auto line = take_line(rest); !line.empty(); line = take_line(rest)) {
      files.push_back(folder / line);
    }
    return files;
  }
  if (parts.size() >= 4 && value.find('%') != std::string_view::npos &&
      parse_number<std::int64_t>(parts.back())) {
    return numbered_files(folder, value, 0);
  }
  return {folder / value};
}

std::string with_checked_numbers(std::string_view line, const std::string& key) {
  std::string name = key;
  std::erase(name, ' ');
  const auto is_among = [&](std::string_view names) {
    return key.size() < line.size() && std::ranges::count(words(names), name) > 0;
  };
  const std::string_view value = line.substr(std::min(key.size() + 2, line.size()));
  if (is_among("dimension spacedimension sizes byteskip lineskip"))
    return key + ": " + checked_integers(value, key);
  if (is_among("spacings axismins axismaxs oldmin oldmax"))
    return key + ": " + checked_decimals(value, key);
  if (is_among("spacedirections spaceorigin")) return key + ": " + checked_vectors(value, key);
  return std::string(line);
}

HeaderText split_header(const MappedFile& file) {
  constexpr std::size_t longest = 16 << 20;
  const std::string_view head = file.text().substr(0, longest);
  if (!head.starts_with("NRRD")) refuse("it does not start with \"NRRD\"");
  HeaderText header;
  std::string_view rest = head;
  for (auto line = take_line(rest); !line.empty(); line = take_line(rest)) {
    const std::string key = lower_case(line.substr(0, line.find(": ")));
    if ((key == "data file" || key == "datafile") && key.size() < line.size()) {
      header.nrrd_data_files =
          nrrd_data_files(trimmed(line.substr(key.size() + 1)), rest, file.path().parent_path());
    } else if (const std::size_t sign = line.find(":="); sign != std::string_view::npos) {
      header.pairs.emplace(line.substr(0, sign), line.substr(sign + 2));
    } else if (!line.starts_with('#')) {
      header.fields += with_checked_numbers(line, key) + "\n";
    }
  }
  header.end = static_cast<std::int64_t>(head.size() - rest.size());
  return header;
}

bool has_direction(const NrrdAxisInfo& axis) { return !std::isnan(axis.spaceDirection[0]); }

/// The signed distance between samples, or NaN if it is not known.
double step_of(const NrrdAxisInfo& axis) {
  if (!std::isnan(axis.spacing)) return axis.spacing;
  const auto count = static_cast<double>(axis.size);
  return (axis.max - axis.min) / (axis.center == nrrdCenterNode ? count - 1 : count);
}

/// 'x' for any spatial axis.
char role_of(const Nrrd& nrrd, const NrrdAxisInfo& axis) {
  const std::span axes(&nrrd.axis[0], nrrd.dim);
  const bool has_time = std::ranges::count(axes, nrrdKindTime, &NrrdAxisInfo::kind) > 0;
  if (axis.kind == nrrdKindTime) return 't';
  if (axis.kind == nrrdKindList && !has_direction(axis)) return has_time ? 'c' : 't';
  if (has_direction(axis)) return 'x';
  if (axis.kind > nrrdKindList) return 'c';
  if (std::ranges::any_of(axes, has_direction)) return 't';
  if (axis.kind != nrrdKindUnknown) return 'x';
  // Of four axes, the one without a spacing is not spatial.
  const auto has_step = [](const NrrdAxisInfo& one) { return !std::isnan(step_of(one)); };
  if (!has_step(axis) && std::ranges::count_if(axes, has_step) >= 3)
    return &axis == axes.data() ? 'c' : 't';
  return has_step(axis) ? 'x' : unnamed_role;
}

std::string_view unit_named(const char* name) { return name == nullptr ? "" : name; }

/// Sets the axes and layout, and returns the axes that are x, y and z.
std::vector<const NrrdAxisInfo*> read_axes(const Nrrd& nrrd, Volume& volume) {
  volume.is_complex =
      nrrd.dim > 1 && nrrd.axis[0].kind == nrrdKindComplex && nrrd.axis[0].size == 2;
  const std::span stored = std::span(&nrrd.axis[0], nrrd.dim).subspan(volume.is_complex ? 1 : 0);
  std::vector<std::int64_t> lengths;
  std::string roles;
  for (const NrrdAxisInfo& axis : stored) {
    lengths.insert(lengths.begin(),
                   static_cast<std::int64_t>(std::min<std::size_t>(axis.size, INT64_MAX)));
    char role = role_of(nrrd, axis);
    // A second list makes the components, and a second vector the frames.
    if ((role == 't' || role == 'c') && roles.find(role) != std::string::npos) role = unnamed_role;
    roles.insert(roles.begin(), role);
  }
  describe_array(volume, lengths, nrrd_voxel_type(nrrd.type), roles);
  std::vector<const NrrdAxisInfo*> spatial;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (const NrrdAxisInfo& axis = stored[i]; axis.kind == nrrdKindTime)
      volume.times = Times::evenly(volume.layout.frames, std::isnan(axis.min) ? 0 : axis.min,
                                   step_of(axis), time_unit(unit_named(axis.units)));
    if (volume.axes[stored.size() - 1 - i].role >= 'x') spatial.push_back(&stored[i]);
  }
  return spatial;
}

/// The factors that take x, y and z of an anatomical space to left, posterior, superior.
std::optional<dvec3> signs_to_lps(int space) {
  switch (space) {
    case nrrdSpaceRightAnteriorSuperior:
    case nrrdSpaceRightAnteriorSuperiorTime: return dvec3{-1, -1, 1};
    case nrrdSpaceLeftAnteriorSuperior:
    case nrrdSpaceLeftAnteriorSuperiorTime: return dvec3{1, -1, 1};
    case nrrdSpaceLeftPosteriorSuperior:
    case nrrdSpaceLeftPosteriorSuperiorTime: return dvec3{1, 1, 1};
    default: return std::nullopt;
  }
}

/// For a file that describes each axis by itself. An unknown spacing is 1.
void read_spacings(const std::vector<const NrrdAxisInfo*>& axes, Volume& volume) {
  dvec3 steps{1, 1, 1};
  dvec3 origin{};
  bool is_known = false;
  auto kind = Geometry::Kind::sized;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const NrrdAxisInfo& axis = *axes[i];
    if (!std::isfinite(step_of(axis))) continue;
    if (!std::exchange(is_known, true))
      volume.geometry.unit = standard_unit(unit_named(axis.units));
    const double factor = in_unit_of(volume, 1, unit_named(axis.units));
    steps[i] = step_of(axis) * factor;
    if (std::isnan(axis.min)) continue;
    origin[i] = axis.min * factor + (axis.center == nrrdCenterNode ? 0 : steps[i] / 2);
    kind = Geometry::Kind::placed;
  }
  if (is_known) place_on_grid(volume, steps, origin, kind);
}

void read_nrrd_geometry(const Nrrd& nrrd, const std::vector<const NrrdAxisInfo*>& axes,
                        Volume& volume) {
  if (axes.empty() || !has_direction(*axes[0])) return read_spacings(axes, volume);
  const std::optional<dvec3> signs = signs_to_lps(nrrd.space);
  volume.geometry.unit = standard_unit(unit_named(nrrd.spaceUnits[0]));
  const bool is_unit_assumed = signs && volume.geometry.unit.empty();
  if (is_unit_assumed) volume.geometry.unit = "mm";
  dvec3 factors = signs.value_or(dvec3{1, 1, 1});
  const unsigned rank = std::min(nrrd.spaceDim, 3U);
  for (unsigned i = 0; i < rank; ++i)
    factors[i] = in_unit_of(volume, factors[i], unit_named(nrrd.spaceUnits[i]));
  const auto vector = [&](const double* entries) {
    dvec3 result{};
    for (unsigned i = 0; i < rank; ++i) result[i] = entries[i] * factors[i];
    return result;
  };
  std::array<dvec3, 3> steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::size_t known = 0;
  for (; known < axes.size() && has_direction(*axes[known]); ++known)
    steps[known] = vector(&axes[known]->spaceDirection[0]);
  const dvec3 origin = std::isnan(nrrd.spaceOrigin[0]) ? dvec3{} : vector(&nrrd.spaceOrigin[0]);
  if (known == 2) steps[2] = normalize(cross(steps[0], steps[1]));
  if (!signs || known < 2) return place_on_grid(volume, steps, origin);
  volume.geometry = geometry_from_lps(steps, origin, volume.geometry.unit);
  volume.geometry.is_unit_assumed = is_unit_assumed;
  for (unsigned i = 0; i < 3; ++i) volume.vector_axes[i][i] = flipped_lps(*signs)[i];
}

void note_meaning_of_values(const Nrrd& nrrd, Volume& volume) {
  for (const NrrdAxisInfo& axis : std::span(&nrrd.axis[0], nrrd.dim)) {
    const bool is_rgb = axis.kind == nrrdKindRGBColor || axis.kind == nrrdKindRGBAColor ||
                        axis.kind == nrrdKind3Color || axis.kind == nrrdKind4Color;
    // ITK calls any components a vector.
    if (axis.kind > nrrdKindVector) volume.meaning = is_rgb ? Meaning::rgb : Meaning::parts;
  }
  if (kind_of(volume.layout.dtype) != 'f' && nrrd.oldMin < nrrd.oldMax) {
    volume.notices.warn(
        Code::values,
        "Its integers were made from values between {:g} and {:g}, and are shown as stored.",
        nrrd.oldMin, nrrd.oldMax);
  }
  bool is_turned = false;
  for (unsigned i = 0; i < nrrd.spaceDim; ++i) is_turned |= nrrd.measurementFrame[i][i] < 1 - 1e-6;
  if (is_turned && nrrd.spaceDim == 3) {
    const auto column = [&](int i) {
      return dvec3(nrrd.measurementFrame[i][0], nrrd.measurementFrame[i][1],
                   nrrd.measurementFrame[i][2]);
    };
    volume.vector_axes *= dmat3(column(0), column(1), column(2));
  }
  if (is_turned && volume.layout.components > 1) {
    volume.notices.warn(Code::values,
                        "Its components are in a measurement frame of their own. Only arrows and "
                        "streamlines follow it.");
  }
}

Payload locate(const Path& path, std::int64_t start, const NrrdIoState& io) {
  Payload payload{.file = path, .encoding = encoding_of(io), .start = start, .skip = io.byteSkip};
  if (io.lineSkip > 0) {
    const auto file = map_file(path);
    std::string_view rest = file->text().substr(static_cast<std::size_t>(start));
    for (unsigned line = 0; line < io.lineSkip && !rest.empty(); ++line) take_line(rest);
    payload.start = file->size() - std::ssize(rest);
  }
  const bool is_text = payload.encoding == Encoding::text || payload.encoding == Encoding::hex;
  if (is_text) payload.start = checked_sum({payload.start, std::exchange(payload.skip, 0)});
  return payload;
}

Plan plan_nrrd(const ReadRequest& request) {
  const HeaderText header = split_header(MappedFile(request.path));
  const Owned<Nrrd, nrrdNuke> nrrd(nrrdNew());
  const Owned<NrrdIoState, nrrdIoStateNix> io(nrrdIoStateNew());
  io->skipData = 1;
  if (nrrdStringRead(nrrd.get(), header.fields.c_str(), io.get()) != 0) {
    refuse("its header is damaged: {}", library_error());
  }

  Plan plan;
  Volume& volume = plan.volume;
  read_nrrd_geometry(*nrrd, read_axes(*nrrd, volume), volume);
  note_meaning_of_values(*nrrd, volume);
  read_slicer_segments(header.pairs, volume);
  volume.layout.byte_order = io->endian == airEndianBig ? ByteOrder::big : ByteOrder::little;
  for (const Path& file : header.nrrd_data_files) plan.payloads.push_back(locate(file, 0, *io));
  if (plan.payloads.empty()) plan.payloads.push_back(locate(request.path, header.end, *io));
  return plan;
}

}  // namespace

extern "C" const WorkerFormat voxscope_nrrd{.plan = plan_nrrd};

}  // namespace voxscope
