// How a volume looks before the user has set anything.
#pragma once

#include "engine/loading/layer_data.hpp"

namespace voxscope {

/// Which of a layer's settings are only defaults, and may be fitted to its volume.
struct Defaults {
  enum class Channels : std::uint8_t { one, by_their_look, together };
  /// When a short last axis, which the kind of texture has no use for, holds the channels.
  enum class LastAxis : std::uint8_t { as_read, channels_if_in_doubt, channels };
  enum class Labels : std::uint8_t { by_their_look, no, yes };

  bool sampler = false;
  bool look = false;
  Channels channels = Channels::one;  ///< Together, they each get a layer.
  LastAxis last_axis = LastAxis::as_read;
  bool texture_channels = false;  ///< A texel has as many channels as the volume has components.
  Labels labels = Labels::by_their_look;
  bool fits_axes = false;  ///< To the scan below it.
};

inline constexpr Defaults all_defaults{.sampler = true,
                                       .look = true,
                                       .channels = Defaults::Channels::by_their_look,
                                       .fits_axes = true};

/// Whether the file says so, or it looks so. With layers below it, a mask of two values counts too.
bool looks_like_labels(const LayerData& data, bool is_overlay, Progress& progress);

/// The roles for an array that has one short last axis more than the kind takes. Otherwise empty.
std::string axes_with_channels(const Volume& stored, TextureKind kind, Defaults::LastAxis rule);
/// 1, 2 or 4.
int channels_for(std::int64_t components);

/// The layer or layers that show a new volume best on top of `below`. `data` has statistics.
std::vector<Layer> first_look(Layer layer, const LayerData& data, std::span<const Layer> below,
                              const std::optional<Scan>& scan, const Defaults& defaults,
                              Progress& progress);

}  // namespace voxscope
