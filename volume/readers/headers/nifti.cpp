// NIfTI-1, NIfTI-2 and Analyze. ITK's image reader is passed over: it has no NIfTI-2, refuses
// sheared affines, turns NaN into zero and does not keep the stored type of scaled data.
#include <nifti1_io.h>

#include <cmath>

#include "volume/dtype_visit.hpp"
#include "volume/labels/tables.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {
namespace {

/// Where a version keeps its fields, and how wide they are.
struct Version {
  std::int64_t nifti_header_size;
  DType length_type, real_type, code_type, offset_type, units_type;
  std::size_t magic, datatype, dim, pixdim, vox_offset, slope, units, qform_code, quatern, srow,
      intent, toffset;
};

constexpr Version version_1{.nifti_header_size = sizeof(nifti_1_header),
                            .length_type = DType::int16,
                            .real_type = DType::float32,
                            .code_type = DType::int16,
                            .offset_type = DType::float32,
                            .units_type = DType::uint8,
                            .magic = offsetof(nifti_1_header, magic),
                            .datatype = offsetof(nifti_1_header, datatype),
                            .dim = offsetof(nifti_1_header, dim),
                            .pixdim = offsetof(nifti_1_header, pixdim),
                            .vox_offset = offsetof(nifti_1_header, vox_offset),
                            .slope = offsetof(nifti_1_header, scl_slope),
                            .units = offsetof(nifti_1_header, xyzt_units),
                            .qform_code = offsetof(nifti_1_header, qform_code),
                            .quatern = offsetof(nifti_1_header, quatern_b),
                            .srow = offsetof(nifti_1_header, srow_x),
                            .intent = offsetof(nifti_1_header, intent_code),
                            .toffset = offsetof(nifti_1_header, toffset)};

constexpr Version version_2{.nifti_header_size = 540,
                            .length_type = DType::int64,
                            .real_type = DType::float64,
                            .code_type = DType::int32,
                            .offset_type = DType::int64,
                            .units_type = DType::int32,
                            .magic = 4,
                            .datatype = 12,
                            .dim = 16,
                            .pixdim = 104,
                            .vox_offset = 168,
                            .slope = 176,
                            .units = 500,
                            .qform_code = 344,
                            .quatern = 352,
                            .srow = 400,
                            .intent = 504,
                            .toffset = 216};

struct NiftiHeader {
  std::string bytes;
  Version version;
  ByteOrder order;

  [[nodiscard]] double number(DType type, std::size_t field, std::int64_t index = 0) const {
    const auto* address = reinterpret_cast<const std::byte*>(&bytes[field]) + index * size_of(type);
    return visit_dtype(type,
                       [&]<class T>(T) { return static_cast<double>(load<T>(address, order)); });
  }
  [[nodiscard]] std::int64_t integer(DType type, std::size_t field, std::int64_t index = 0) const {
    const double value = number(type, field, index);
    if (!(std::abs(value) < 0x1p62)) refuse("its header is corrupt: it gives {} as a size", value);
    return static_cast<std::int64_t>(value);
  }
  [[nodiscard]] double real(std::size_t field, std::int64_t index) const {
    return number(version.real_type, field, index);
  }
  [[nodiscard]] std::int64_t rank() const { return integer(version.length_type, version.dim); }
  [[nodiscard]] std::int64_t length(std::int64_t axis) const {
    return axis <= rank() ? integer(version.length_type, version.dim, axis) : 1;
  }
  /// Analyze has neither magic.
  [[nodiscard]] bool is_single_file() const { return bytes.compare(version.magic, 2, "n+") == 0; }
  [[nodiscard]] bool is_nifti() const {
    return is_single_file() || bytes.compare(version.magic, 2, "ni") == 0;
  }
};

NiftiHeader read_header(const MappedFile& file) {
  std::string bytes = read_head(file, version_2.nifti_header_size);
  const std::int64_t size = std::ssize(bytes);
  bytes.resize(version_2.nifti_header_size);
  for (const Version& version : {version_1, version_2}) {
    for (const ByteOrder order : all_values<ByteOrder>()) {
      NiftiHeader header{.bytes = bytes, .version = version, .order = order};
      if (header.integer(DType::int32, 0) != version.nifti_header_size) continue;
      if (size < version.nifti_header_size) {
        refuse("truncated: a NIfTI header needs {} bytes, but there are {}",
               version.nifti_header_size, size);
      }
      return header;
    }
  }
  refuse("it does not start with a NIfTI header");
}

/// The type of a component, and how many are interleaved in a voxel.
std::pair<DType, std::int64_t> nifti_voxel_type(std::int64_t code) {
  switch (code) {
    case DT_UINT8: return {DType::uint8, 1};
    case DT_INT8: return {DType::int8, 1};
    case DT_UINT16: return {DType::uint16, 1};
    case DT_INT16: return {DType::int16, 1};
    case DT_UINT32: return {DType::uint32, 1};
    case DT_INT32: return {DType::int32, 1};
    case DT_UINT64: return {DType::uint64, 1};
    case DT_INT64: return {DType::int64, 1};
    case DT_FLOAT32: return {DType::float32, 1};
    case DT_FLOAT64: return {DType::float64, 1};
    case DT_COMPLEX64: return {DType::float32, 2};
    case DT_COMPLEX128: return {DType::float64, 2};
    case DT_RGB24: return {DType::uint8, 3};
    case DT_RGBA32: return {DType::uint8, 4};
    default: refuse("NIfTI datatype {} is not supported", code);
  }
}

std::int64_t intent_of(const NiftiHeader& header) {
  return header.is_nifti() ? header.integer(header.version.code_type, header.version.intent) : 0;
}

/// Without a unit of time, the fourth axis may be anything.
Times times_of(const NiftiHeader& header) {
  const Version& at = header.version;
  const auto unit = header.is_nifti() ? XYZT_TO_TIME(header.integer(at.units_type, at.units)) : 0;
  if (unit < NIFTI_UNITS_SEC || unit > NIFTI_UNITS_USEC) return {};
  const auto typed = [&](double value) {
    return at.real_type == DType::float32 ? as_typed(static_cast<float>(value)) : value;
  };
  return Times::evenly(header.length(4), typed(header.real(at.toffset, 0)),
                       typed(header.real(at.pixdim, 4)),
                       unit == NIFTI_UNITS_SEC ? "s" : (unit == NIFTI_UNITS_MSEC ? "ms" : "µs"));
}

Meaning meaning_of(const NiftiHeader& header, std::int64_t datatype) {
  if (datatype == DT_RGB24 || datatype == DT_RGBA32) return Meaning::rgb;
  const std::int64_t intent = intent_of(header);
  if (intent == NIFTI_INTENT_LABEL || intent == NIFTI_INTENT_NEURONAME) return Meaning::labels;
  if (intent >= NIFTI_FIRST_STATCODE && intent <= NIFTI_LAST_STATCODE) return Meaning::statistic;
  return intent >= NIFTI_INTENT_GENMATRIX && intent <= NIFTI_INTENT_QUATERNION ? Meaning::parts
                                                                               : Meaning::unknown;
}

Layout read_layout(const NiftiHeader& header, std::int64_t datatype) {
  if (header.rank() < 1 || header.rank() > 7)
    refuse("its header gives {} dimensions", header.rank());
  const auto [dtype, interleaved] = nifti_voxel_type(datatype);
  const Int3 dims{header.length(1), header.length(2), header.length(3)};
  for (std::int64_t axis = 4; axis <= 7; ++axis) {
    if (header.length(axis) < 1) refuse("its axis {} has the length {}", axis, header.length(axis));
  }
  const std::int64_t planes =
      checked_product({header.length(5), header.length(6), header.length(7)});
  Layout layout =
      interleaved == 1
          ? planar_layout(dims, dtype, header.length(4), planes)
          : packed_layout(dims, dtype, checked_product({header.length(4), planes}), interleaved);
  layout.byte_order = header.order;
  return layout;
}

bool is_right_handed(const Geometry& geometry) { return determinant(geometry.axes()) > 0; }

Affine read_qform(const NiftiHeader& header) {
  const Version& at = header.version;
  const auto narrow = [&](std::size_t field, int i) {
    return static_cast<float>(header.real(field, i));
  };
  const mat44 qform = nifti_quatern_to_mat44(
      narrow(at.quatern, 0), narrow(at.quatern, 1), narrow(at.quatern, 2), narrow(at.quatern, 3),
      narrow(at.quatern, 4), narrow(at.quatern, 5), std::abs(narrow(at.pixdim, 1)),
      std::abs(narrow(at.pixdim, 2)), std::abs(narrow(at.pixdim, 3)), narrow(at.pixdim, 0));
  Affine affine{};
  for (unsigned i = 0; i < 12; ++i) affine[i / 4][i % 4] = qform.m[i / 4][i % 4];
  return affine;
}

/// Analyze keeps an orientation in places that programs do not agree on.
void note_analyze_orientation(const NiftiHeader& header, const Path& path, Volume& volume) {
  constexpr std::size_t orient = 252;
  const auto is_flipped = [&](int axis) { return header.real(header.version.pixdim, axis) < 0; };
  if (is_flipped(1) || is_flipped(2) || is_flipped(3) ||
      (!header.is_nifti() && (header.bytes[orient] != 0 || companion_file(path, ".mat")))) {
    volume.notices.warn(
        Code::geometry,
        "It has an orientation in the manner of Analyze or SPM, which is not applied: left and "
        "right are unknown.");
  }
}

void note_disagreements(const Geometry& sform, const std::optional<Geometry>& qform,
                        const Double3& pixdim, Volume& volume) {
  const bool is_mirrored = qform && is_right_handed(sform) != is_right_handed(*qform);
  if (is_mirrored) {
    volume.notices.warn(
        Code::geometry,
        "Its sform and qform disagree about left and right. The views follow the sform.");
  }
  const Int3& dims = volume.layout.dims;
  const Double3 sizes = sform.spacing();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (dims[axis] == 1 || !(std::abs(sizes[axis] / pixdim[axis] - 1) > 0.01)) continue;
    volume.notices.warn(Code::geometry,
                        "Along {}, its sform makes a voxel {:.6g} long, and its pixdim {:.6g}. The "
                        "views follow the sform.",
                        axis_letters[axis], sizes[axis], pixdim[axis]);
    return;
  }
  double farthest = 0;
  for (unsigned k = 0; qform && !is_mirrored && k < 8; ++k) {
    dvec3 corner{};
    for (unsigned i = 0; i < 3; ++i) corner[i] = static_cast<double>((k >> i & 1) * (dims[i] - 1));
    farthest = std::max(farthest, length(sform.place_of(corner) - qform->place_of(corner)));
  }
  if (farthest > std::ranges::min(sizes) / 2) {
    volume.notices.warn(
        Code::geometry,
        "Its sform and qform disagree: they put its voxels up to {:.3g} {} apart. The "
        "views follow the sform.",
        farthest, sform.unit);
  }
}

void read_nifti_geometry(const NiftiHeader& header, const Path& path, Volume& volume) {
  const Version& at = header.version;
  Double3 pixdim{};
  for (std::int64_t axis = 1; axis <= 3; ++axis) {
    const double size = std::abs(header.real(at.pixdim, axis));
    pixdim[static_cast<std::size_t>(axis - 1)] = axis > header.rank() || size == 0 ? 1 : size;
  }
  const auto unit = header.is_nifti() ? XYZT_TO_SPACE(header.integer(at.units_type, at.units)) : 0;
  Geometry& geometry = volume.geometry;
  geometry = Geometry::of_spacing(pixdim, "mm");
  if (unit == NIFTI_UNITS_METER) geometry.unit = "m";
  if (unit == NIFTI_UNITS_MICRON) geometry.unit = "um";
  geometry.is_unit_assumed = unit == NIFTI_UNITS_UNKNOWN;

  const bool has_qform = header.is_nifti() && header.integer(at.code_type, at.qform_code, 0) > 0;
  const bool has_sform = header.is_nifti() && header.integer(at.code_type, at.qform_code, 1) > 0;
  if (!has_qform && !has_sform) return note_analyze_orientation(header, path, volume);
  Geometry form = geometry;
  form.kind = Geometry::Kind::anatomical;
  form.affine = read_qform(header);
  const std::optional<Geometry> qform = has_qform ? std::optional(form) : std::nullopt;
  for (unsigned i = 0; has_sform && i < 12; ++i)
    form.affine[i / 4][i % 4] = header.real(at.srow, i);
  if (!is_usable(form)) {
    volume.notices.warn(Code::geometry,
                        "The orientation in the file is not usable, and is ignored.");
    return;
  }
  geometry = form;
  if (has_sform) note_disagreements(form, qform, pixdim, volume);
}

/// Extensions lie between the header and the voxels: each a size, a code and its content.
void read_extensions(const NiftiHeader& header, const MappedFile& file, Volume& volume) {
  constexpr std::int64_t longest = 16 << 20;
  const std::int64_t first = header.version.nifti_header_size + 4;
  const std::int64_t end =
      header.is_single_file()
          ? std::min(header.integer(header.version.offset_type, header.version.vox_offset), longest)
          : longest;
  if (!header.is_nifti() || end <= first) return;
  const std::string bytes = read_head(file, static_cast<std::size_t>(end));
  if (std::ssize(bytes) <= first || bytes[static_cast<std::size_t>(first - 4)] == 0) return;
  for (auto rest = std::string_view(bytes).substr(static_cast<std::size_t>(first));
       rest.size() >= 8;) {
    const auto size =
        load<std::uint32_t>(reinterpret_cast<const std::byte*>(rest.data()), header.order);
    if (size < 8 || size > rest.size()) return;
    // Writers disagree about the code of this one.
    read_caret_labels(rest.substr(8, size - 8), volume);
    rest.remove_prefix(size);
  }
}

Payload find_voxels(const NiftiHeader& header, const MappedFile& file) {
  const std::int64_t offset = header.integer(header.version.offset_type, header.version.vox_offset);
  if (header.is_single_file()) {
    // The standard takes any smaller offset to mean the end of the header and its extension flag.
    return payload_at(file,
                      offset < 0 ? offset : std::max(offset, header.version.nifti_header_size + 4));
  }
  const std::optional<Path> image = companion_file(file.path(), ".img");
  if (!image) refuse("it is the header of a pair, and there is no .img file beside it");
  return payload_at(MappedFile(*image), offset);
}

}  // namespace

Volume read_nifti(const ReadRequest& request) {
  const auto file = map_file(request.path);
  const NiftiHeader header = read_header(*file);
  const Version& at = header.version;
  const std::int64_t datatype = header.integer(DType::int16, at.datatype);

  Volume volume;
  volume.layout = read_layout(header, datatype);
  volume.meaning = meaning_of(header, datatype);
  volume.is_complex = datatype == DT_COMPLEX64 || datatype == DT_COMPLEX128;
  if (header.length(6) > 1 || header.length(7) > 1 ||
      (header.length(5) > 1 && nifti_voxel_type(datatype).second > 1)) {
    volume.notices.warn(Code::axes, "Its axes beyond the fourth are run together as {}.",
                        nifti_voxel_type(datatype).second > 1 ? "frames" : "components");
  }
  read_nifti_geometry(header, request.path, volume);
  read_extensions(header, *file, volume);

  const double slope = header.real(at.slope, 0);
  const double intercept = header.real(at.slope, 1);
  if (slope != 0 && std::isfinite(slope) && volume.meaning != Meaning::rgb) {
    volume.scale = {.slope = slope, .intercept = std::isfinite(intercept) ? intercept : 0};
  }
  volume.files = {request.path};
  read_payload(volume, {find_voxels(header, *file)}, request);
  volume.times = times_of(header);
  // ITK writes these, and leaves their components in its own axes.
  if (intent_of(header) == NIFTI_INTENT_VECTOR &&
      volume.geometry.kind == Geometry::Kind::anatomical)
    volume.vector_axes = from_lps;
  return volume;
}

}  // namespace voxscope
