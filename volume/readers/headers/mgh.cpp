// FreeSurfer's MGH and MGZ, which ITK reads only with a module that is not packaged.
#include "volume/dtype_visit.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {
namespace {

constexpr std::size_t mgh_header_size = 284;

// Offsets in the header, which is big-endian like the voxels.
constexpr std::size_t at_version = 0;
constexpr std::size_t at_lengths = 4;  // Width, height, depth and frames.
constexpr std::size_t at_type = 20;
constexpr std::size_t at_has_geometry = 28;
constexpr std::size_t at_spacing = 30;
constexpr std::size_t at_directions = 42;
constexpr std::size_t at_centre = 78;

template <class T>
T field(const std::string& header, std::size_t offset, std::size_t index = 0) {
  return load<T>(reinterpret_cast<const std::byte*>(&header[offset + index * sizeof(T)]),
                 ByteOrder::big);
}

DType mgh_voxel_type(std::int32_t code) {
  switch (code) {
    case 0: return DType::uint8;
    case 1: return DType::int32;
    case 3: return DType::float32;
    case 4: return DType::int16;
    case 10: return DType::uint16;
    default: refuse("MGH type {} is not supported", code);
  }
}

void read_mgh_geometry(const std::string& header, Volume& volume) {
  const auto triple = [&](std::size_t offset) {
    return dvec3{field<float>(header, offset, 0), field<float>(header, offset, 1),
                 field<float>(header, offset, 2)};
  };
  std::array<dvec3, 3> steps{{{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
  dvec3 origin{};
  if (field<std::int16_t>(header, at_has_geometry) > 0) {
    origin = triple(at_centre);
    for (std::size_t i = 0; i < 3; ++i)
      steps[i] = triple(at_directions + 12 * i) * triple(at_spacing)[i];
  } else {
    volume.notices.warn(
        Code::geometry,
        "It has no geometry. As in FreeSurfer, it is taken for coronal slices with voxels of 1 "
        "mm.");
  }
  // The centre is at half of each length, counted as an index.
  for (std::size_t i = 0; i < 3; ++i)
    origin = origin - steps[i] * (static_cast<double>(volume.layout.dims[i]) / 2);
  place_on_grid(volume, steps, origin, Geometry::Kind::anatomical);
  volume.geometry.unit = "mm";
}

}  // namespace

Volume read_mgh(const ReadRequest& request) {
  const auto file = map_file(request.path);
  const std::string header = read_head(*file, mgh_header_size);
  if (header.size() < mgh_header_size)
    refuse("truncated: an MGH header needs {} bytes, but there are {}", mgh_header_size,
           header.size());
  // The bytes above the lowest say what the values are.
  const auto version = field<std::uint32_t>(header, at_version);
  if (version % 256 != 1) refuse("it does not start with an MGH header");
  const auto length = [&](std::size_t axis) {
    return field<std::int32_t>(header, at_lengths, axis);
  };
  if (length(3) < 1) refuse("its header gives {} frames", length(3));

  Volume volume;
  volume.layout = packed_layout({length(0), length(1), length(2)},
                                mgh_voxel_type(field<std::int32_t>(header, at_type)), length(3));
  volume.layout.byte_order = ByteOrder::big;
  if (version / 256 == 1) volume.meaning = Meaning::labels;
  read_mgh_geometry(header, volume);
  Payload payload = payload_at(*file, mgh_header_size);
  payload.may_go_on = true;
  read_payload(volume, {payload}, request);
  return volume;
}

}  // namespace voxscope
