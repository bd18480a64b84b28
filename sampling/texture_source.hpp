// From a volume to the data of a texture.
#pragma once

#include "sampling/texture_data.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct TextureSource {
  const Volume* volume;
  std::span<const Volume> mipmaps;  ///< From level 1 on.
  std::int64_t frame = 0;
  std::int64_t component = 0;  ///< It and its neighbours become the channels.
  Int3 voxel{};  ///< A kind with fewer axes than the volume takes the slice or row through this.
};

TextureData texture_data(const Sampler& sampler, const TextureSource& source);

}  // namespace voxscope
