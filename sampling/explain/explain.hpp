// The model's answer, one fetch at a time. Every faster path must equal it.
#pragma once

#include "sampling/texture_data.hpp"
#include "voxscope/texture_unit/trace.hpp"

namespace voxscope {

/// Of a 3D texture with one channel.
texture_unit::Trace trace_fetch(const VoxelView& view, const Descriptor& descriptor,
                                Float3 coordinate);
texture_unit::FetchTrace trace_fetch(const TextureData& data, const Descriptor& descriptor,
                                     const Arguments& arguments, int channel);
Results model_results(const TextureData& data, const Descriptor& descriptor,
                      const Arguments& arguments);

/// What a fetch would give if texels had all the digits of a type that is too wide for them.
/// `stored_at(index)` gives those.
long double unrounded(const texture_unit::Trace& steps, Filter filter, int texel_exponent,
                      const auto& stored_at) {
  long double sum = 0;
  for (unsigned k = 0; k < 8; ++k) {
    if (!steps.uses(k)) continue;
    const long double value =
        steps.is_border(k)
            ? std::ldexp(static_cast<long double>(float_of(steps.texels[k])), texel_exponent)
            : stored_at(steps.index(k));
    if (filter == Filter::point) return value;
    if (steps.weights[k] != 0 || !std::isfinite(value)) sum += value * (steps.weights[k] / 256.0L);
  }
  return sum;
}

/// All but `results` is about the channel that is shown.
struct Explanation {
  struct Level : texture_unit::FetchTrace::Level {
    /// Of the texels, in the units of the result. Those too large for a float32 are as stored.
    std::array<double, 8> values{};
  };

  Resource resource;
  Arguments arguments;
  int channel = 0;
  Descriptor descriptor;
  ResultType result_type;
  int lod = 0;                ///< In 256ths, after the bias and the clamps.
  std::vector<Level> levels;  ///< One or two.
  std::vector<std::uint32_t> results;
  std::size_t shown = 0;  ///< Which of them is `value`.
  double value = 0;
  double real = 0;   ///< The same in the file's units.
  double exact = 0;  ///< Linear interpolation in double precision, in the units of the result.

  [[nodiscard]] TextureKind kind() const { return resource.kind; }
  [[nodiscard]] const texture_unit::Trace& trace() const { return levels[0].steps; }
  /// Of the fetch from `exact`. It is 0, and not NaN, if both are the same infinity.
  [[nodiscard]] double difference() const { return value == exact ? 0 : value - exact; }
  /// Whether it has weights, and an exact value to be compared with.
  [[nodiscard]] bool can_filter() const {
    return kind() != TextureKind::linear && kind() != TextureKind::gather;
  }
};

/// The descriptor must be one that CUDA accepts.
Explanation explain(const TextureData& data, const Descriptor& descriptor,
                    const Arguments& arguments, int gathered = 0);

}  // namespace voxscope
