#include "cpu/texture_sampler.hpp"

#include "sampling/explain/explain.hpp"

namespace voxscope {
namespace {

bool is_tex3d_in_disguise(const TextureData& data, const Descriptor& descriptor) {
  const TextureKind kind = data.kind;
  if (kind == TextureKind::array_3d) return true;
  if (kind == TextureKind::linear || kind == TextureKind::gather || is_mipmapped(kind))
    return false;
  const Int3& dims = data.shown().dims();
  return !descriptor.normalized ||
         texture_unit::coordinate_bits(dims)[0] == coordinate_bits(kind, dims)[0];
}

}  // namespace

TextureSampler::TextureSampler(const TextureData& data, const Descriptor& descriptor,
                               const Call& call, int channel)
    : data_(&data),
      descriptor_(descriptor),
      call_(call),
      channel_(channel),
      result_type_(result_type(texel_type(data.shown()), descriptor.read_mode)) {
  if (channel < std::ssize(data.levels[0]) && is_tex3d_in_disguise(data, descriptor)) {
    simd_.emplace(data.levels[0][static_cast<std::size_t>(channel)],
                  as_volume(data.resource(), of_channel(descriptor, channel), {}).descriptor);
  }
}

void TextureSampler::sample(std::span<const Arguments> calls, std::uint32_t* results) const {
  if (!simd_) {
    for (const Arguments& call : calls) {
      *results++ = trace_fetch(*data_, descriptor_, call, channel_)
                       .results[static_cast<std::size_t>(call_.gathered)];
    }
    return;
  }
  const TextureKind kind = data_->kind;
  const std::int64_t layers = data_->shown().dims()[2];
  const float layer_size = descriptor_.normalized ? 1 / static_cast<float>(layers) : 1;
  std::array<std::array<float, run_length>, 3> at;
  const auto padded =
      static_cast<std::size_t>(divide_up(std::ssize(calls), batch_size) * batch_size);
  for (std::size_t i = 0; i < padded; ++i) {
    const Arguments& call = calls[std::min(i, calls.size() - 1)];
    const auto [x, y, z] = as_volume({kind}, {}, call).coordinate;
    at[0][i] = x;
    at[1][i] = y;
    at[2][i] =
        is_layered(kind)
            ? (static_cast<float>(texture_unit::layer_read(call.index, layers)) + 0.5F) * layer_size
            : z;
  }
  std::array<std::uint32_t, run_length> run;
  simd_->sample(at[0].data(), at[1].data(), at[2].data(), padded, run.data());
  std::copy_n(run.begin(), calls.size(), results);
}

void TextureSampler::slice(const SliceJob& job, const Tile& tile, std::uint32_t* image) const {
  if (call_.kind == TextureKind::array_3d) return simd_->slice(job, tile, image);
  const auto width = static_cast<std::size_t>(tile.right - tile.left);
  std::array<Arguments, run_length> calls;
  for (int row = tile.top; row < tile.bottom; ++row) {
    for (std::size_t i = 0; i < width; ++i)
      calls[i] = call_(job.sampling.map(job.plane.at(tile.left + static_cast<int>(i), row)));
    const std::span pixels(image + std::int64_t{row} * job.width + tile.left, width);
    sample(std::span(calls).first(width), pixels.data());
    if (job.keeps_integers) continue;
    for (std::uint32_t& pixel : pixels) pixel = pixel_of(to_float(pixel));
  }
}

Batch<std::uint32_t> TextureSampler::bits_of_calls(const Batch<Float3>& coordinates) const {
  Batch<Arguments> calls;
  std::ranges::transform(coordinates, calls.begin(), call_);
  Batch<std::uint32_t> results;
  sample(calls, results.data());
  return results;
}

}  // namespace voxscope
