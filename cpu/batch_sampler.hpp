#pragma once

#include <functional>

#include "sampling/slice.hpp"

namespace voxscope {

/// tex3D on SIMD, equal to the model to the bit.
class BatchSampler {
 public:
  /// The view must outlive the sampler.
  BatchSampler(const VoxelView& view, const Descriptor& descriptor);

  /// `count` must be a multiple of batch_size. The results are the bits that tex3D returns.
  void sample(const float* x, const float* y, const float* z, std::size_t count,
              std::uint32_t* results) const {
    kernel_(setup_, {x, y, z}, count, results);
  }

  /// Asks the cache for the rows around a position that will be sampled soon.
  void prefetch(Float3 position) const {
    const auto& [x, y, z] = setup_.axes;
    const auto offset = [](const Axis& axis, float at) {
      return static_cast<std::int64_t>(
                 lesser(static_cast<float>(axis.length - 1), greater(0, at - 0.5F))) *
             axis.stride;
    };
    const std::byte* near =
        setup_.origin + offset(x, position.x) + offset(y, position.y) + offset(z, position.z);
    __builtin_prefetch(near + y.stride);
    __builtin_prefetch(near + y.stride + z.stride);
  }

  /// A result as a float, whatever its type.
  [[nodiscard]] float to_float(std::uint32_t bits) const {
    if (result_type_ == ResultType::float32) return float_of(bits);
    return result_type_ == ResultType::int32 ? static_cast<float>(static_cast<std::int32_t>(bits))
                                             : static_cast<float>(bits);
  }

  /// The Fetch of the code that both back ends share.
  Batch<float> operator()(const Batch<Float3>& coordinates) const {
    Batch<float> x;
    Batch<float> y;
    Batch<float> z;
    for (std::size_t k = 0; k < batch_size; ++k) {
      x[k] = coordinates[k].x;
      y[k] = coordinates[k].y;
      z[k] = coordinates[k].z;
    }
    Batch<std::uint32_t> bits;
    sample(x.data(), y.data(), z.data(), batch_size, bits.data());
    for (std::size_t k = 0; k < batch_size; ++k) x[k] = to_float(bits[k]);
    return x;
  }

  struct Axis {
    std::int32_t length;
    std::int64_t stride;
    Address mode;
    int bits;
    /// How far from a vector's first lane the others may be for offsets to fit in 32 bits.
    std::int32_t reach;
  };

  struct Setup {
    const VoxelView* view;
    const std::byte* origin;
    Descriptor descriptor;
    std::array<Axis, 3> axes;
    std::int32_t border;
    bool has_border;
    bool is_huge;  ///< Offsets from the origin do not fit in 32 bits.
    bool is_swapped;
    bool is_too_wide;
  };

  using Kernel = void (*)(const Setup&, const std::array<const float*, 3>&, std::size_t,
                          std::uint32_t*);

 private:
  Setup setup_;
  Kernel kernel_;
  ResultType result_type_;
};

/// Replaces each offset from `base` by the bits of the wide value there, as a float.
void narrow_to_float(const Layout& layout, const std::byte* base, std::span<std::int32_t> offsets);

/// The instruction set in use, such as "AVX2".
std::string simd_target();

/// Calls `function` once with each instruction set that this machine has in use. For tests.
void for_each_simd_target(const std::function<void()>& function);

}  // namespace voxscope
