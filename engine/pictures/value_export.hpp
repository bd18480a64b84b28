// Images as the real values that they stand for.
#pragma once

#include "engine/resident.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/writers.hpp"

namespace voxscope {

struct ValueImage {
  int width = 0;
  int height = 0;
  std::vector<double> values;    ///< NaN where no thread wrote.
  DType dtype = DType::float32;  ///< One that keeps every digit of them.
  std::vector<std::uint64_t>
      long_integers;  ///< The same values' bits, if that has 64-bit integers.

  [[nodiscard]] std::string to_npy() const;
  [[nodiscard]] Picture to_grey(const Range& window) const;
};

ValueImage real_values(std::span<const std::uint32_t> pixels, int width, const VoxelView& view,
                       const Sampling& sampling);

/// The same for the pixels of a slice, which may be integers.
ValueImage real_values(std::span<const std::uint32_t> pixels, const VoxelView& view,
                       const SliceJob& job);

/// Whether a texture would round its values, and they can be taken from the view instead.
bool is_taken_exactly(const VoxelView& view, const SliceJob& job);
/// For such a job, on a view in memory. It reads the texels that the texture unit would, with the
/// same weights.
ValueImage exact_slice(const VoxelView& view, const SliceJob& job, Progress& progress);

/// For any other job. Integers stay exact.
ValueImage sample_slice(const Textures& textures, const VoxelView& view, SliceJob job,
                        Progress& progress);

/// For a storage_slice() of a volume in chunks: waits for the slices that it samples, and moves the
/// job onto them. It gives the same bits if is_exact_in_part(). Any other view is returned as it
/// is.
VoxelView read_for_slice(const VoxelView& view, std::size_t axis, SliceJob& job,
                         const Progress& progress);
bool is_exact_in_part(const SliceJob& job, std::size_t axis);

/// Throws InputError for an image that is too large to ask for.
void check_image_size(std::int64_t width, std::int64_t height);

}  // namespace voxscope
