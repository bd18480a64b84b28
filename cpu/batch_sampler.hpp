#pragma once

#include <functional>

#include "sampling/slices/slice.hpp"

namespace voxscope {

/// Samples go through each step in runs of this many.
inline constexpr std::size_t run_length = 128;

/// The pixels from `left` and `top` up to, but without, `right` and `bottom`.
struct Tile {
  int left, top, right, bottom;
};

/// tex3D on SIMD, equal to the model to the bit.
class BatchSampler {
 public:
  /// The view must outlive the sampler.
  BatchSampler(const VoxelView& view, const Descriptor& descriptor);

  /// `count` must be a multiple of batch_size. The results are the bits that tex3D returns.
  void sample(const float* x, const float* y, const float* z, std::size_t count,
              std::uint32_t* results) const {
    kernels_.sample(setup_, {x, y, z}, count, results);
  }

  /// Fills a tile of `image`, at most run_length wide, for a plain job with this descriptor.
  void slice(const SliceJob& job, const Tile& tile, std::uint32_t* image) const {
    kernels_.slice(setup_, job, tile, image);
  }

  [[nodiscard]] Batch<std::uint32_t> bits(const Batch<Float3>& coordinates) const {
    Batch<float> x;
    Batch<float> y;
    Batch<float> z;
    for (std::size_t k = 0; k < batch_size; ++k) {
      x[k] = coordinates[k].x;
      y[k] = coordinates[k].y;
      z[k] = coordinates[k].z;
    }
    Batch<std::uint32_t> results;
    sample(x.data(), y.data(), z.data(), batch_size, results.data());
    return results;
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
    ResultType result_type;
    std::array<Axis, 3> axes;
    std::int32_t border;
    bool has_border;
    bool is_huge;  ///< Offsets from the origin do not fit in 32 bits.
    bool is_swapped;
    bool is_too_wide;
    bool has_pairs;  ///< Two texels along x can be loaded as one word.
  };

  struct Kernels {
    void (*sample)(const Setup&, const std::array<const float*, 3>&, std::size_t, std::uint32_t*);
    void (*slice)(const Setup&, const SliceJob&, const Tile&, std::uint32_t*);
  };

 private:
  Setup setup_;
  Kernels kernels_;
};

/// Replaces each offset from `base` by the bits of the wide value there, as a float.
void narrow_to_float(const VoxelView& view, const std::byte* base, std::span<std::int32_t> offsets);

/// The instruction set in use, such as "AVX2".
std::string simd_target();

/// Calls `function` once with each instruction set that this machine has in use. For tests.
void for_each_simd_target(const std::function<void()>& function);

}  // namespace voxscope
