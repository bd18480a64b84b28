#include "engine/value_export.hpp"

#include <algorithm>

#include "engine/regions/region_choice.hpp"
#include "volume/chunks/gathering.hpp"
#include "volume/chunks/whole.hpp"
#include "voxscope/texture_unit/texel.hpp"

namespace voxscope {

std::string ValueImage::to_npy() const {
  if (needs_doubles)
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
  ValueImage image{.width = width, .height = static_cast<int>(std::ssize(pixels) / width)};
  for (const std::uint32_t pixel : pixels)
    image.values.push_back(real_value(view, sampling, float_of(pixel)));
  return image;
}

ValueImage real_values(std::span<const std::uint32_t> pixels, const VoxelView& view,
                       const SliceJob& job) {
  if (!job.keeps_integers) return real_values(pixels, job.width, view, job.sampling);
  ValueImage image{
      .width = job.width, .height = job.height, .needs_doubles = size_of(texel_type(view)) == 4};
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
  const double index = component(to_vec(job.plane.origin), axis) - 0.5;
  return job.sampling.is_faithful() && !job.sampling.descriptor.normalized &&
         job.sampling.interpolation == Interpolation::hardware &&
         (job.slab.layers == 1 || index == std::floor(index));
}

VoxelView read_for_slice(const VoxelView& view, std::size_t axis, SliceJob& job,
                         const Progress& progress) {
  if (!is_in_chunks(*view.storage)) return view;
  RegionPlan plan{.level = ChunkedView::levels_of(view)[0], .dims = view.dims()};
  const double index = component(to_vec(job.plane.origin), axis) - 0.5;
  const int outer_layers = job.slab.layers / 2;
  const auto inside = [last = static_cast<double>(view.dims()[axis] - 1)](double slice) {
    return static_cast<std::int64_t>(std::clamp(slice, 0.0, last));
  };
  plan.first[axis] = inside(std::floor(index - outer_layers));
  plan.dims[axis] = inside(std::ceil(index + outer_layers)) + 1 - plan.first[axis];
  constexpr std::int64_t most_chunks = 1 << 20;
  if (blocks_of(plan, most_chunks).empty())
    refuse("{}: the slice is over the limit of {} chunks", plan.level.array->path, most_chunks);
  job.plane.origin = job.plane.origin - to_float3(plan.first);
  job.sampling = sampling_in(plan, job.sampling);
  return read_regions(std::array{std::pair(view, plan)}, Urgency::one_pass, progress)[0];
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
