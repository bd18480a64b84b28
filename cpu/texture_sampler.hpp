#pragma once

#include "cpu/batch_sampler.hpp"
#include "sampling/texture_data.hpp"

namespace voxscope {

/// One channel of a texture of any kind. A fetch that is a tex3D in disguise goes to the SIMD code,
/// and any other to the model.
class TextureSampler {
 public:
  /// The data must outlive the sampler.
  TextureSampler(const TextureData& data, const Descriptor& descriptor, const Call& call,
                 int channel);
  TextureSampler(const TextureData& data, const Sampling& sampling)
      : TextureSampler(data, sampling.descriptor, sampling.call, data.channel) {}

  /// At most run_length at a time.
  void sample(std::span<const Arguments> calls, std::uint32_t* results) const;
  /// Fills a tile of `image`, at most run_length wide, for a plain job with this sampling.
  void slice(const SliceJob& job, const Tile& tile, std::uint32_t* image) const;

  /// A result as a float, whatever its type.
  [[nodiscard]] float to_float(std::uint32_t bits) const {
    if (result_type_ == ResultType::float32) return float_of(bits);
    return result_type_ == ResultType::int32 ? static_cast<float>(static_cast<std::int32_t>(bits))
                                             : static_cast<float>(bits);
  }

  /// These two make it the Fetch of the code that both back ends share.
  [[nodiscard]] Batch<std::uint32_t> bits(const Batch<Float3>& coordinates) const {
    return call_.kind == TextureKind::array_3d ? simd_->bits(coordinates)
                                               : bits_of_calls(coordinates);
  }

  Batch<float> operator()(const Batch<Float3>& coordinates) const {
    const Batch<std::uint32_t> results = bits(coordinates);
    Batch<float> values;
    for (std::size_t k = 0; k < batch_size; ++k) values[k] = to_float(results[k]);
    return values;
  }

 private:
  [[nodiscard]] Batch<std::uint32_t> bits_of_calls(const Batch<Float3>& coordinates) const;

  const TextureData* data_;
  Descriptor descriptor_;
  Call call_;
  int channel_;
  ResultType result_type_;
  std::optional<BatchSampler> simd_;
};

}  // namespace voxscope
