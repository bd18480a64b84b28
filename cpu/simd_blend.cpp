#include "cpu/simd_blend.hpp"

#include "cpu/simd_targets.hpp"
#include "sampling/slices/blend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_blend.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {
namespace {

// Flattened, so that all of the kernel is compiled for this instruction set.
HWY_FLATTEN void blend_runs(const BlendSettings& settings, std::span<const BoundLayer> layers,
                            int row, std::uint32_t* picture) {
  constexpr int length = 256;
  for (int left = 0; left < settings.width; left += length) {
    BlendRun<length>(settings, layers.data(), static_cast<int>(layers.size()), left, row,
                     std::min(length, settings.width - left))
        .write(picture);
  }
}

}  // namespace
}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope {

HWY_EXPORT(blend_runs);

void blend_row(const BlendSettings& settings, std::span<const BoundLayer> layers, int row,
               std::uint32_t* picture) {
  HWY_DYNAMIC_DISPATCH(blend_runs)(settings, layers, row, picture);
}

}  // namespace voxscope
#endif
