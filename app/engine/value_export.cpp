#include "app/engine/value_export.hpp"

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
                       const Descriptor& descriptor) {
  ValueImage image{.width = width, .height = static_cast<int>(std::ssize(pixels) / width)};
  for (const std::uint32_t pixel : pixels)
    image.values.push_back(real_value(view, descriptor, float_of(pixel)));
  return image;
}

ValueImage sample_slice(Resident& resident, const SliceJob& job) {
  const Descriptor& descriptor = job.sampling.descriptor;
  std::vector<std::uint32_t> pixels(static_cast<std::size_t>(job.width) *
                                    static_cast<std::size_t>(job.height));
  resident.use([&](Texture& texture) { return texture.slice(job, {.host = pixels}); });
  ValueImage image = real_values(pixels, job.width, resident.view(), descriptor);

  // An image holds floats, which round 32-bit integers, so those are fetched again as they are.
  const TexelType type = texel_type(resident.view());
  image.needs_doubles = job.is_plain() && (type == TexelType::int32 || type == TexelType::uint32);
  for (int row = 0; image.needs_doubles && row < job.covered_height(); ++row) {
    std::vector<Float3> coordinates;
    coordinates.reserve(static_cast<std::size_t>(job.covered_width()));
    for (int column = 0; column < job.covered_width(); ++column)
      coordinates.push_back(job.sampling.map(job.plane.at(column, row)));
    auto value = image.values.begin() + std::int64_t{row} * job.width;
    for (const std::uint32_t bits :
         resident.use([&](Texture& texture) { return texture.sample(descriptor, coordinates); })) {
      *value++ =
          resident.view().scale.real(result_value(result_type(type, descriptor.read_mode), bits));
    }
  }
  resident.view().storage->check_intact();
  return image;
}

}  // namespace voxscope
