// The ways in which a ray can be given its layers. The fewer they may be, the quicker its code.
#pragma once

#include "sampling/rays/layer_reader.hpp"

namespace voxscope {

/// Its mode is known when compiling.
template <RayMode Mode, class LayerFetch>
struct OneLayer {
  using Fetch = LayerFetch;
  static constexpr int capacity = 1;
  static constexpr bool is_maximum = Mode == RayMode::mip;

  FetchedLayer<Fetch> only;

  template <class Use>
  VOXSCOPE_SHARED static void for_each(const Use& use) {
    use(0);
  }
  VOXSCOPE_SHARED static constexpr RayMode mode(int /*index*/) { return Mode; }
  VOXSCOPE_SHARED LayerReader<Fetch> operator[](int /*index*/) const {
    return {only.layer, only.fetch};
  }
};

/// Each has code of its own, so that a GPU holds their settings as constants and the ray in
/// registers.
template <int Capacity, class LayerFetch>
struct FewLayers {
  using Fetch = LayerFetch;
  static constexpr int capacity = Capacity;
  static constexpr bool is_maximum = false;

  FetchedLayer<Fetch> all[Capacity];
  int count;

  template <class Use>
  VOXSCOPE_SHARED void for_each(const Use& use) const {
    VOXSCOPE_UNROLL
    for (int i = 0; i < Capacity; ++i) {
      if (i < count) use(i);
    }
  }
  [[nodiscard]] VOXSCOPE_SHARED RayMode mode(int index) const { return all[index].layer.look.mode; }
  VOXSCOPE_SHARED LayerReader<Fetch> operator[](int index) const {
    return {all[index].layer, all[index].fetch};
  }
};

template <class LayerFetch>
struct ManyLayers {
  using Fetch = LayerFetch;
  static constexpr int capacity = max_ray_layers;
  static constexpr bool is_maximum = false;

  const FetchedLayer<Fetch>* all;
  int count;

  template <class Use>
  VOXSCOPE_SHARED void for_each(const Use& use) const {
    VOXSCOPE_KEEP_LOOP
    for (int i = 0; i < count; ++i) use(i);
  }
  [[nodiscard]] VOXSCOPE_SHARED RayMode mode(int index) const { return all[index].layer.look.mode; }
  VOXSCOPE_SHARED LayerReader<Fetch> operator[](int index) const {
    return {all[index].layer, all[index].fetch};
  }
};

/// Passes the mode as a compile-time constant, so that each mode has code of its own.
template <class Function>
void visit_mode(RayMode mode, const Function& function) {
  if (mode == RayMode::mip) function(std::integral_constant<RayMode, RayMode::mip>{});
  if (mode == RayMode::composite) function(std::integral_constant<RayMode, RayMode::composite>{});
  if (mode == RayMode::labels) function(std::integral_constant<RayMode, RayMode::labels>{});
  if (mode == RayMode::iso) function(std::integral_constant<RayMode, RayMode::iso>{});
}

}  // namespace voxscope
