// MRC and CCP4. ITK's reader is passed over: it takes signed bytes for unsigned ones, lacks
// float16, and ignores which cell axis the columns, rows and sections are.
#include <algorithm>

#include "volume/dtype_visit.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {
namespace {

constexpr std::size_t header_size = 1024;
constexpr std::int32_t imod_stamp = 1146047817;

// The header is a run of 32-bit words.
constexpr std::size_t word_lengths = 0;
constexpr std::size_t word_mode = 3;
constexpr std::size_t word_cell_samples = 7;
constexpr std::size_t word_cell_size = 10;
constexpr std::size_t word_cell_axes = 16;
constexpr std::size_t word_space_group = 22;
constexpr std::size_t word_extended_size = 23;
constexpr std::size_t word_imod_stamp = 38;
constexpr std::size_t word_imod_flags = 39;

struct Header {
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

std::pair<DType, std::int64_t> voxel_type(const Header& header) {
  const bool unsigned_bytes =
      header.word(word_imod_stamp) == imod_stamp && (header.word(word_imod_flags) & 1) == 0;
  switch (header.word(word_mode)) {
    case 0: return {unsigned_bytes ? DType::uint8 : DType::int8, 1};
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

std::optional<Double3> read_spacing(const Header& header) {
  std::array<std::int32_t, 3> axes{header.word(word_cell_axes), header.word(word_cell_axes + 1),
                                   header.word(word_cell_axes + 2)};
  constexpr std::array<std::int32_t, 3> usual{1, 2, 3};
  if (!std::ranges::is_permutation(axes, usual)) axes = usual;
  Double3 spacing{};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto axis = static_cast<std::size_t>(axes[i] - 1);
    const double size = header.word<float>(word_cell_size + axis);
    const std::int32_t samples = header.word(word_cell_samples + axis);
    if (size == 0 || samples == 0) return std::nullopt;
    spacing[i] = size / samples;
  }
  return spacing;
}

}  // namespace

Volume read_mrc(const ReadRequest& request) {
  const std::shared_ptr<Storage> file = Storage::map_file(request.path);
  Header header{.bytes = read_head(*file, header_size)};
  if (header.bytes.size() < header_size) {
    refuse("truncated: an MRC header needs {} bytes, but there are {}", header_size,
           header.bytes.size());
  }
  const Header swapped{.bytes = header.bytes, .order = ByteOrder::big};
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

  const auto [dtype, components] = voxel_type(header);
  Volume volume;
  volume.layout = packed_layout(dims, dtype, frames, components);
  volume.layout.byte_order = header.order;
  volume.geometry.spacing = read_spacing(header);
  volume.unit = "angstrom";
  read_payload(volume, {payload_at(*file, std::int64_t{header_size} + extended)}, request);
  return volume;
}

}  // namespace voxscope
