#include "engine/value_export.hpp"

#include <algorithm>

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
