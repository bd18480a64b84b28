#include "volume/analysis/derived.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/volume.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t derived_run_length = 4096;

/// `sofar` starts as the first component.
void combine(Derived what, std::span<double> sofar, std::span<const double> next) {
  for (std::size_t i = 0; i < sofar.size(); ++i) {
    sofar[i] =
        what == Derived::phase ? std::atan2(next[i], sofar[i]) : std::hypot(sofar[i], next[i]);
  }
}

void derive_row(Derived what, const std::vector<VoxelView>& parts, Int3 at, DType dtype,
                std::byte* out) {
  std::array<double, derived_run_length> result;
  std::array<double, derived_run_length> next;
  for (const std::int64_t width = parts[0].dims()[0]; at[0] < width; at[0] += derived_run_length) {
    const auto count = static_cast<std::size_t>(std::min(derived_run_length, width - at[0]));
    parts[0].read_real(at, {result.data(), count});
    for (const VoxelView& part : std::span(parts).subspan(1)) {
      part.read_real(at, {next.data(), count});
      combine(what, {result.data(), count}, {next.data(), count});
    }
    for (std::size_t i = 0; i < count; ++i, out += size_of(dtype)) store(out, dtype, result[i]);
  }
}

}  // namespace

std::int64_t vector_length(const Volume& volume) {
  return volume.is_complex ? 2 : volume.layout.components;
}

Volume derive(Volume volume, Derived what, Progress& progress) {
  if (what == Derived::none) return volume;
  const std::int64_t length = vector_length(volume);
  if (length == 1 || (what == Derived::phase && length != 2)) {
    refuse("a {} needs {} components, and it has {}. --axes can make an axis the components",
           name_of(what), what == Derived::phase ? "two" : "several", length);
  }
  volume = read_whole(std::move(volume), progress);
  const Layout& from = volume.layout;
  const DType dtype = size_of(from.dtype) > 4 ? DType::float64 : DType::float32;
  const Layout layout = planar_layout(from.dims, dtype, from.frames, from.components / length);
  const auto storage = allocate(span_bytes(layout));
  const std::int64_t height = layout.dims[1];
  const std::int64_t count = layout.frames * layout.components;
  for (std::int64_t i = 0; i < count; ++i) {
    std::vector<VoxelView> parts;
    parts.reserve(static_cast<std::size_t>(length));
    for (std::int64_t part = 0; part < length; ++part)
      parts.push_back(volume.view(i % layout.frames, i / layout.frames * length + part));
    std::byte* out = storage->data() + i * layout.frame_stride;
    parallel_for(layout.dims[2], [&](std::int64_t z) {
      for (std::int64_t y = 0; y < height; ++y) {
        progress.check();
        derive_row(what, parts, {0, y, z}, dtype, out + (z * height + y) * layout.stride[1]);
      }
    });
    progress.report(i + 1, count);
  }
  volume.storage->check_intact();
  volume.storage = storage;
  volume.layout = layout;
  volume.scale = {};
  volume.meaning = Meaning::parts;
  volume.derived_from = length;
  return volume;
}

}  // namespace voxscope
