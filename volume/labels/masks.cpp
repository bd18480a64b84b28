#include "volume/labels/masks.hpp"

#include <algorithm>
#include <cmath>

namespace voxscope {

std::optional<MaskStack> find_mask_stack(const Volume& volume, Progress& progress) {
  const Layout& layout = volume.layout;
  if ((layout.frames > 1) == (layout.components > 1) || volume.is_complex) return std::nullopt;
  MaskStack stack{.value = 0, .cover_all = true};
  const auto width = static_cast<std::size_t>(layout.dims[0]);
  std::vector<double> row(width);
  std::vector<double> sums(width);
  for (std::int64_t at = 0; at < layout.dims[1] * layout.dims[2]; ++at) {
    progress.check();
    std::ranges::fill(sums, 0);
    for (std::int64_t i = 0; i < layout.frames * layout.components; ++i) {
      volume.view(i % layout.frames, i % layout.components)
          .read_real({0, at % layout.dims[1], at / layout.dims[1]}, row);
      for (std::size_t x = 0; x < width; ++x) {
        if (row[x] == 0) continue;
        // A scale in a header is a float32, and so is slightly off.
        if (stack.value == 0) stack.value = row[x] > 1.5 ? 255 : 1;
        if (!(std::abs(row[x] - stack.value) < 1e-4)) return std::nullopt;
        ++sums[x];
      }
    }
    stack.overlap |= std::ranges::max(sums) > 1;
    stack.cover_all &= std::ranges::min(sums) > 0;
  }
  return stack.value == 0 ? std::nullopt : std::optional(stack);
}

bool looks_like_class_masks(const Volume& volume, const std::optional<Scan>& scan,
                            Progress& progress) {
  const bool says_otherwise = volume.meaning == Meaning::rgb ||
                              volume.meaning == Meaning::statistic ||
                              !volume.segments.masks.empty() || volume.storage->is_in_chunks();
  const std::optional<MaskStack> stack =
      says_otherwise ? std::nullopt : find_mask_stack(volume, progress);
  if (!stack || stack->is_one_hot() || !scan) return stack && stack->is_one_hot();
  if (volume.layout.components > 1) return volume.layout.components != scan->layout.components;
  // A thing that moves overlaps itself from frame to frame.
  return !stack->overlap && volume.layout.frames != scan->layout.frames;
}

std::vector<Mask> masks_of(const Volume& volume, const MaskStack& stack) {
  const Layout& layout = volume.layout;
  const std::int64_t background = stack.is_one_hot() ? 1 : 0;
  std::vector<Mask> masks;
  for (std::int64_t i = background; i < layout.frames * layout.components; ++i) {
    masks.push_back({static_cast<std::uint32_t>(i + 1 - background), i % layout.frames,
                     i % layout.components, stack.value});
  }
  return masks;
}

}  // namespace voxscope
