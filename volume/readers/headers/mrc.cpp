// MRC and CCP4. ITK's reader is passed over: it takes signed bytes for unsigned ones, lacks
// float16, and ignores which cell axis the columns, rows and sections are.
#include <algorithm>
#include <numbers>

#include "volume/dtype_visit.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {
namespace {

constexpr std::size_t mrc_header_size = 1024;
constexpr std::int32_t imod_stamp = 1146047817;
constexpr std::int16_t priism_stamp = -16224;

// The header is a run of 32-bit words.
constexpr std::size_t word_lengths = 0;
constexpr std::size_t word_mode = 3;
constexpr std::size_t word_starts = 4;
constexpr std::size_t word_cell_samples = 7;
constexpr std::size_t word_cell_size = 10;
constexpr std::size_t word_cell_angles = 13;
constexpr std::size_t word_cell_axes = 16;
constexpr std::size_t word_least = 19;
constexpr std::size_t word_greatest = 20;
constexpr std::size_t word_space_group = 22;
constexpr std::size_t word_extended_size = 23;
constexpr std::size_t word_priism_stamp = 24;
constexpr std::size_t word_version = 27;
constexpr std::size_t word_imod_stamp = 38;
constexpr std::size_t word_imod_flags = 39;
constexpr std::size_t word_origin = 49;

struct MrcHeader {
  std::string bytes;
  ByteOrder order = ByteOrder::little;

  template <class T = std::int32_t>
  [[nodiscard]] T word(std::size_t index) const {
    return load<T>(reinterpret_cast<const std::byte*>(&bytes[4 * index]), order);
  }

  // The machine stamp is often blank or wrong, but small numbers are small one way round only.
  [[nodiscard]] std::uint32_t largest_count() const {
    return std::max({word<std::uint32_t>(word_lengths), word<std::uint32_t>(word_lengths + 1),
                     word<std::uint32_t>(word_lengths + 2), word<std::uint32_t>(word_mode)});
  }
};

/// The standard of 2014 made bytes signed. Before it, most programs wrote them unsigned.
DType byte_type(const MrcHeader& header, Volume& volume) {
  if (header.word(word_imod_stamp) == imod_stamp)
    return (header.word(word_imod_flags) & 1) == 0 ? DType::uint8 : DType::int8;
  const auto least = header.word<float>(word_least);
  const auto greatest = header.word<float>(word_greatest);
  const bool is_standard =
      header.word(word_version) / 10 >= 2014 && header.word(word_version) < 22000;
  if (least >= 0 && least <= greatest && greatest > 127 && greatest <= 255) {
    if (is_standard) {
      volume.notices.warn(
          Code::values,
          "Its bytes should be signed, but are read as unsigned: its header says they reach {}.",
          greatest);
    }
    return DType::uint8;
  }
  if (!is_standard && !(least < greatest && least >= -128 && greatest <= 127)) {
    volume.notices.warn(
        Code::values,
        "Its header does not say whether its bytes are signed. They are read as signed, so any "
        "value over 127 shows as negative.");
  }
  return DType::int8;
}

std::pair<DType, std::int64_t> mrc_voxel_type(const MrcHeader& header, Volume& volume) {
  switch (header.word(word_mode)) {
    case 0: return {byte_type(header, volume), 1};
    case 1: return {DType::int16, 1};
    case 2: return {DType::float32, 1};
    case 3: return {DType::int16, 2};
    case 4: return {DType::float32, 2};
    case 6: return {DType::uint16, 1};
    case 12: return {DType::float16, 1};
    case 16: return {DType::uint8, 3};
    default: refuse("MRC mode {} is not supported", header.word(word_mode));
  }
}

/// Unit vectors along the cell's edges, as crystallographers lay them: the first along X, and the
/// second in the XY plane.
std::array<dvec3, 3> cell_directions(const MrcHeader& header) {
  dvec3 cosines{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double angle = header.word<float>(word_cell_angles + i);
    if (angle > 0 && angle < 180 && std::abs(angle - 90) > 1e-3)
      cosines[i] = std::cos(angle * std::numbers::pi / 180);
  }
  const auto [alpha, beta, gamma] = to_array(cosines);
  const double sine = std::sqrt(1 - gamma * gamma);
  const double lean = (alpha - beta * gamma) / sine;
  return {{{1, 0, 0}, {gamma, sine, 0}, {beta, lean, std::sqrt(1 - beta * beta - lean * lean)}}};
}

void read_mrc_geometry(const MrcHeader& header, Volume& volume) {
  std::array<std::int32_t, 3> axes{header.word(word_cell_axes), header.word(word_cell_axes + 1),
                                   header.word(word_cell_axes + 2)};
  if (axes[1] == -2)
    volume.notices.warn(Code::geometry,
                        "Its rows are stored from the top down, against the MRC custom.");
  constexpr std::array<std::int32_t, 3> usual{1, 2, 3};
  if (!std::ranges::is_permutation(axes, usual)) axes = usual;

  dvec3 spacing{};
  dvec3 origin{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int32_t samples = header.word(word_cell_samples + axis);
    spacing[axis] = samples == 0 ? 0 : double{header.word<float>(word_cell_size + axis)} / samples;
    origin[axis] = header.word<float>(word_origin + axis);
  }
  // The cell of an image, or of a stack of images, may be flat.
  const auto flat = static_cast<std::size_t>(axes[2] - 1);
  if (spacing[flat] == 0) spacing[flat] = spacing[static_cast<std::size_t>(axes[0] - 1)];
  if (std::ranges::count(to_array(spacing), 0) > 0) return;
  std::array<dvec3, 3> steps{};
  dvec3 start{};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto axis = static_cast<std::size_t>(axes[i] - 1);
    steps[i] = cell_directions(header)[axis] * spacing[axis];
    start += steps[i] * static_cast<double>(header.word(word_starts + i));
  }
  // Files from before 2000 keep other things where the origin is, and IMOD gives it another sign.
  const bool has_origin = header.bytes.compare(208, 4, "MAP ") == 0 && origin != dvec3{};
  if (header.word(word_imod_stamp) == imod_stamp && (header.word(word_imod_flags) & 4) == 0)
    origin = 0.0 - origin;
  place_on_grid(volume, steps, has_origin ? origin : start);
}

}  // namespace

Volume read_mrc(const ReadRequest& request) {
  const auto file = map_file(request.path);
  MrcHeader header{.bytes = read_head(*file, mrc_header_size)};
  if (header.bytes.size() < mrc_header_size) {
    refuse("truncated: an MRC header needs {} bytes, but there are {}", mrc_header_size,
           header.bytes.size());
  }
  const MrcHeader swapped{.bytes = header.bytes, .order = ByteOrder::big};
  if (swapped.largest_count() < header.largest_count()) header = swapped;

  Int3 dims{header.word(word_lengths), header.word(word_lengths + 1),
            header.word(word_lengths + 2)};
  std::int64_t frames = 1;
  const bool is_volume_stack =
      header.word(word_space_group) >= 401 && header.word(word_space_group) <= 630;
  const std::int64_t sections = header.word(word_cell_samples + 2);
  if (is_volume_stack && sections > 0 && dims[2] % sections == 0) {
    frames = std::exchange(dims[2], sections) / sections;
  }
  const std::int64_t extended = header.word(word_extended_size);
  if (extended < 0) refuse("its extended header has the size {}", extended);

  Volume volume;
  const auto [dtype, components] = mrc_voxel_type(header, volume);
  volume.is_complex = components == 2;
  volume.layout = packed_layout(dims, dtype, frames, components);
  volume.layout.byte_order = header.order;
  read_mrc_geometry(header, volume);
  volume.geometry.unit = "angstrom";
  if (header.word<std::int16_t>(word_priism_stamp) == priism_stamp) {
    volume.geometry = {};
    volume.notices.warn(
        Code::axes,
        "It is a DeltaVision file. Its wavelengths and time points are run together along z.");
  }
  read_payload(volume, {payload_at(*file, std::int64_t{mrc_header_size} + extended)}, request);
  return volume;
}

}  // namespace voxscope
