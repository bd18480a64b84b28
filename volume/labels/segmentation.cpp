#include "volume/labels/segmentation.hpp"

#include "volume/chunks/whole.hpp"
#include "volume/labels/masks.hpp"
#include "volume/labels/numbers.hpp"
#include "volume/labels/painter.hpp"

namespace voxscope {

std::string Segments::title_of(Label label) const {
  const std::string name = name_of(label);
  return fmt::format("{}{}{}", label, name.empty() ? "" : " ", name);
}

std::vector<Label> Segmentation::labels_at(std::int64_t frame, const Int3& voxel) const {
  return segments.labels_in(label_at(numbers[index_of(frame)], voxel));
}

Volume with_masks_joined(Volume volume, bool are_masks, Progress& progress) {
  if (are_masks && volume.segments.masks.empty()) {
    volume = read_whole(std::move(volume), progress);
    const std::optional<MaskStack> stack = find_mask_stack(volume, progress);
    if (!stack) refuse("it does not have several frames or components that are masks of 0 and 1");
    volume.segments.masks = masks_of(volume, *stack);
  }
  if (volume.segments.masks.empty()) return volume;
  return paint_masks(read_whole(std::move(volume), progress), progress);
}

Segmentation segmentation_of(const Volume& volume, std::int64_t component, Progress& progress) {
  Segmentation made{.segments = volume.segments};
  for (std::int64_t frame = 0; frame < volume.layout.frames; ++frame) {
    const VoxelView view = volume.view(frame, component);
    const bool stays = view.storage->is_in_chunks();
    made.numbers.push_back(stays ? view : as_integers(view, progress));
    made.texels.push_back(stays ? view : as_label_texels(made.numbers.back(), progress));
  }
  return made;
}

}  // namespace voxscope
