// How a volume looks before the user has set anything.
#pragma once

#include "engine/layer_data.hpp"

namespace voxscope {

/// Which of a layer's settings are only defaults, and may be fitted to its volume.
struct Defaults {
  enum class Channels : std::uint8_t { one, by_their_look, together };

  bool sampler = false;
  bool look = false;
  Channels channels = Channels::one;  ///< Together, they each get a layer.
};

inline constexpr Defaults all_defaults{true, true, Defaults::Channels::by_their_look};

/// Whether the file says so, or it looks so. With layers below it, a mask of two values counts too.
bool looks_like_labels(const LayerData& data, bool is_overlay, Progress& progress);

/// The layer or layers that show a new volume best on top of `below`. `data` has statistics.
std::vector<Layer> first_look(Layer layer, const LayerData& data, std::span<const Layer> below,
                              const Defaults& defaults, Progress& progress);

}  // namespace voxscope
