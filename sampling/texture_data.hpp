// The voxels that a texture of any kind is made of.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "sampling/sampler.hpp"

namespace voxscope {

/// The bits that a fetch returns: a value for each channel and then zeros, or tex2Dgather's four.
using Results = std::array<std::uint32_t, 4>;

struct TextureData {
  TextureData() = default;
  /// A 3D texture of one channel.
  TextureData(VoxelView view) : levels{{std::move(view)}} {}

  TextureKind kind = TextureKind::array_3d;
  /// By level, and then by channel. Layers lie along z. Channels past the end of a list are 0.
  std::vector<std::vector<VoxelView>> levels;
  int channels = 1;
  int channel = 0;                    ///< The one that images show, and that tex2Dgather gathers.
  std::optional<std::int64_t> pitch;  ///< Of pitched memory. Empty: the back end's choice.
  Int3 origin{};                      ///< The voxel that its first texel came from.
  bool has_rows_as_layers = false;

  [[nodiscard]] const VoxelView& shown() const {
    return levels[0][static_cast<std::size_t>(channel)];
  }
  [[nodiscard]] Resource resource() const;
  [[nodiscard]] int result_count() const { return kind == TextureKind::gather ? 4 : channels; }
  /// Of the results, the one that images show.
  [[nodiscard]] std::size_t shown_result(const Call& call) const {
    return static_cast<std::size_t>(kind == TextureKind::gather ? call.gathered : channel);
  }
  [[nodiscard]] std::uint32_t texel(int level, int of_channel, const Int3& at) const;
  /// The value that a texel was made from, with all its digits.
  [[nodiscard]] long double stored(int level, int of_channel, const Int3& at) const;
  /// Where in the volume a texel of level 0 came from. It may lie outside both.
  [[nodiscard]] Int3 voxel_of(const Int3& at) const;

  bool operator==(const TextureData&) const = default;
};

/// Whether the kind takes all of a volume of this size, and not only a slice or a row of it.
bool takes_all(TextureKind kind, const Int3& dims);

/// What it takes otherwise: "slice z = 20", or "row y = 3, z = 20". Empty if it takes all.
std::string part_taken(const TextureData& data, const Int3& dims);

/// What to tell the user if it has more channels than the volume fills.
std::optional<Diagnostic> padding_notice(const TextureData& data);

/// Why CUDA would refuse to make it.
std::optional<std::string> resource_problem(const Resource& resource);

}  // namespace voxscope
