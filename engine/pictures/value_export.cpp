#include "engine/pictures/value_export.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "engine/pictures/regions/region_choice.hpp"
#include "sampling/explain/explain.hpp"
#include "volume/chunks/gathering.hpp"
#include "voxscope/texture_unit/texel.hpp"

namespace voxscope {
namespace {

/// Whole scales, as in CT, leave whole numbers that a float32 holds.
DType float_for(const VoxelView& view) {
  const DType stored = view.layout.dtype;
  const auto [slope, intercept] = view.scale;
  if (view.scale == ValueScale{})
    return stored == DType::float32 || size_of(stored) <= 2 ? DType::float32 : DType::float64;
  const bool stays_whole = kind_of(stored) != 'f' && size_of(stored) <= 2 &&
                           slope == std::round(slope) && intercept == std::round(intercept) &&
                           65536 * std::abs(slope) + std::abs(intercept) <= 0x1p24;
  return stays_whole ? DType::float32 : DType::float64;
}

long double exact_fetch(const VoxelView& view, const Sampling& sampling, Float3 position) {
  const bool is_plain_read = sampling.descriptor.filter == Filter::point &&
                             !sampling.descriptor.normalized && sampling.is_faithful();
  if (is_plain_read && sampling.contains(position)) return view.stored(voxel_of(to_vec(position)));
  const texture_unit::Trace steps = trace_fetch(view, sampling.descriptor, sampling.map(position));
  if (!is_too_wide(view.layout.dtype))
    return result_value(result_type(texel_type(view), sampling.descriptor.read_mode), steps.result);
  return unrounded(steps, sampling.descriptor.filter, view.texel_exponent,
                   [&](const Int3& at) { return view.stored(at); });
}

long double exact_pixel(const VoxelView& view, const SliceJob& job, int column, int row) {
  SlabReduction<long double> reduction;
  for (int layer = 0; layer < job.slab.layers; ++layer) {
    const Float3 at = job.slab.layer(job.plane.at(column, row), layer);
    reduction.add(job, layer, at, exact_fetch(view, job.sampling, at));
  }
  return reduction.result(job.slab.mode);
}

}  // namespace

std::string ValueImage::to_npy() const {
  if (!long_integers.empty())
    return encode_npy(std::as_bytes(std::span(long_integers)), dtype, {height, width});
  if (dtype == DType::float64)
    return encode_npy(std::as_bytes(std::span(values)), DType::float64, {height, width});
  const std::vector<float> narrow(values.begin(), values.end());
  return encode_npy(std::as_bytes(std::span(narrow)), DType::float32, {height, width});
}

Picture ValueImage::to_grey(const Range& window) const {
  Picture picture{.width = width, .height = height, .channels = 1};
  for (const double value : values) {
    const double fraction = std::isnan(value) ? 0 : std::clamp(window.fraction_of(value), 0.0, 1.0);
    picture.bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * fraction)));
  }
  return picture;
}

ValueImage real_values(std::span<const std::uint32_t> pixels, int width, const VoxelView& view,
                       const Sampling& sampling) {
  ValueImage image{.width = width,
                   .height = static_cast<int>(std::ssize(pixels) / width),
                   .dtype = float_for(view)};
  for (const std::uint32_t pixel : pixels)
    image.values.push_back(real_value(view, sampling, float_of(pixel)));
  return image;
}

ValueImage real_values(std::span<const std::uint32_t> pixels, const VoxelView& view,
                       const SliceJob& job) {
  if (!job.keeps_integers) return real_values(pixels, job.width, view, job.sampling);
  ValueImage image{.width = job.width, .height = job.height, .dtype = float_for(view)};
  const ResultType type = result_type(texel_type(view), job.sampling.descriptor.read_mode);
  for (std::int64_t i = 0; const std::uint32_t pixel : pixels) {
    const bool is_written =
        i % job.width < job.covered_width() && i / job.width < job.covered_height();
    image.values.push_back(is_written ? view.scale.real(result_value(type, pixel)) : NAN);
    ++i;
  }
  return image;
}

void check_image_size(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t most_pixels = std::int64_t{1} << 28;
  if (width * height > most_pixels || std::max(width, height) > INT32_MAX / 2)
    refuse("an image of {}×{} is over the limit of {} pixels", width, height, most_pixels);
}

bool is_exact_in_part(const SliceJob& job, std::size_t axis) {
  // Other ways to a coordinate round, and do so differently nearer to zero.
  const double index = to_vec(job.plane.origin)[axis] - 0.5;
  return job.sampling.is_faithful() && !job.sampling.descriptor.normalized &&
         job.sampling.interpolation == Interpolation::hardware &&
         (job.slab.layers == 1 || index == std::floor(index));
}

VoxelView read_for_slice(const VoxelView& view, std::size_t axis, SliceJob& job,
                         const Progress& progress) {
  if (!view.storage->is_in_chunks()) return view;
  RegionPlan plan{.level = ChunkedView::levels_of(view)[0], .dims = view.dims()};
  const double index = to_vec(job.plane.origin)[axis] - 0.5;
  const int outer_layers = job.slab.layers / 2;
  const auto inside = [last = static_cast<double>(view.dims()[axis] - 1)](double slice) {
    return static_cast<std::int64_t>(std::clamp(slice, 0.0, last));
  };
  plan.first[axis] = inside(std::floor(index - outer_layers));
  plan.dims[axis] = inside(std::ceil(index + outer_layers)) + 1 - plan.first[axis];
  constexpr std::int64_t most_chunks = 1 << 20;
  if (blocks_of(plan, most_chunks).empty())
    refuse_file(plan.level.array->path, "the slice is over the limit of {} chunks", most_chunks);
  job.plane.origin = job.plane.origin - to_float3(plan.first);
  job.sampling = sampling_in(plan, job.sampling);
  return read_regions(std::array{std::pair(view, plan)}, Urgency::one_pass, progress)[0];
}

bool is_taken_exactly(const VoxelView& view, const SliceJob& job) {
  const DType dtype = view.layout.dtype;
  const bool is_rounded =
      is_too_wide(dtype) || (size_of(dtype) == 4 && kind_of(dtype) != 'f' && job.slab.layers > 1);
  return is_rounded && job.sampling.call.kind == TextureKind::array_3d &&
         job.sampling.interpolation == Interpolation::hardware;
}

ValueImage exact_slice(const VoxelView& view, const SliceJob& job, Progress& progress) {
  const DType stored = view.layout.dtype;
  const auto count = static_cast<std::size_t>(std::int64_t{job.width} * job.height);
  ValueImage image{job.width, job.height, std::vector<double>(count, NAN), DType::float64};
  const bool blends = job.sampling.descriptor.filter == Filter::linear ||
                      (job.slab.layers > 1 && job.slab.mode == SlabMode::mean);
  // Until a border turns out to be none.
  std::atomic<bool> are_integers = !blends && kind_of(stored) != 'f' && is_too_wide(stored) &&
                                   view.scale == ValueScale{} && job.covers_image();
  if (are_integers) image.long_integers.resize(count);
  parallel_for(job.covered_height(), [&](std::int64_t row) {
    progress.check();
    for (int column = 0; column < job.covered_width(); ++column) {
      const long double value = exact_pixel(view, job, column, static_cast<int>(row));
      const auto at = static_cast<std::size_t>(row * job.width + column);
      image.values[at] = view.scale.real(static_cast<double>(value));
      if (!are_integers) continue;
      const bool is_signed = stored == DType::int64;
      if (value != std::round(value) || value < (is_signed ? -0x1p63L : 0) ||
          value >= (is_signed ? 0x1p63L : 0x1p64L)) {
        are_integers = false;
      } else {
        image.long_integers[at] = static_cast<std::uint64_t>(static_cast<Label>(value));
      }
    }
  });
  view.storage->check_intact();
  if (are_integers) image.dtype = stored;
  if (!are_integers) image.long_integers.clear();
  return image;
}

ValueImage sample_slice(const Textures& textures, const VoxelView& view, SliceJob job,
                        Progress& progress) {
  job.keeps_integers =
      job.is_plain() &&
      result_type(texel_type(view), job.sampling.descriptor.read_mode) != ResultType::float32;
  const std::vector<std::uint32_t> pixels = textures.use([&](const Texture& texture) {
    const Image image = texture.backend().make_image(job.width, job.height);
    texture.backend().slice(texture, job, image, progress).wait();
    return texture.backend().download(image);
  });
  view.storage->check_intact();
  return real_values(pixels, view, job);
}

}  // namespace voxscope
