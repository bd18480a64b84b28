// What a layer's settings make of its file. Workers prepare it, and then it never changes.
#pragma once

#include "engine/loading/uneven_slices.hpp"
#include "engine/loading/unwritten_voxels.hpp"
#include "sampling/texture_data.hpp"
#include "scene/layer.hpp"
#include "volume/labels/segmentation.hpp"
#include "volume/readers/open.hpp"

namespace voxscope {

/// The settings that it takes work to follow.
struct Recipe {
  Recipe(std::shared_ptr<const Volume> volume, const Layer& layer);

  std::shared_ptr<const Volume> stored;  ///< From read_stored().
  Source source;
  std::optional<RawLayout> reinterpretation;
  std::int64_t component;
  bool is_labels;
  bool are_masks;
  std::string label_table;
  unsigned mipmap_axes;  ///< How many its levels halve; 0 without mipmaps.
  std::vector<std::string> mip_files;

  bool operator==(const Recipe&) const = default;
};

struct LayerData {
  Recipe recipe;
  Volume loaded;                ///< With its axes arranged.
  Volume volume;                ///< And reinterpreted, or with its masks put together.
  std::optional<Volume> parts;  ///< What a magnitude or a phase was made of.
  std::optional<UnevenSlices> uneven;
  /// Of a volume in chunks, which is then judged by this: see middle_of().
  std::optional<Volume> middle;
  std::int64_t component = 0;
  std::optional<Diagnostic> layout_problem;  ///< Why `volume` is not as the recipe says.
  Diagnostics notices;
  std::optional<Segmentation> labels;  ///< Empty unless it is shown as labels.
  std::vector<Volume> mipmaps;         ///< From level 1 on.
  std::optional<UnwrittenVoxels> unwritten;
  std::shared_ptr<const Statistics>
      statistics;  ///< Quick ones of pooled_frames(), if they were asked for.

  [[nodiscard]] bool is_labels() const { return labels.has_value(); }
  /// A view for each component, if there are two or three and they are no complex number.
  [[nodiscard]] std::vector<VoxelView> vector_views(std::int64_t frame) const;
  /// The last frame stands for any later one.
  [[nodiscard]] VoxelView view(std::int64_t frame) const;
  /// The same as the file has it: without repeated slices, and with labels of any size.
  [[nodiscard]] VoxelView file_view(std::int64_t frame) const;
  /// The file's voxel for one that is shown.
  [[nodiscard]] Int3 file_voxel(const Int3& voxel) const;
  [[nodiscard]] const Volume& file_volume() const { return uneven ? uneven->volume : volume; }
  /// For what is opened over it.
  [[nodiscard]] Scan as_scan() const;
  /// The first frame, or what is in memory of it, to judge a component by.
  [[nodiscard]] VoxelView specimen(std::int64_t of_component) const;
  /// Of the sampler's kind, but labels and volumes in chunks are always 3D. Other kinds may take
  /// only a part, through `voxel`.
  [[nodiscard]] TextureData texture(const Sampler& sampler, std::int64_t frame,
                                    const Int3& voxel) const;
  /// A few from all through time, so that the contrast does not depend on the frame.
  [[nodiscard]] std::vector<VoxelView> pooled_frames() const;
  /// Every file that was read.
  [[nodiscard]] std::vector<Path> files() const;
};

/// What the layer of one channel is called until the user names it.
std::string channel_name(const Volume& volume, std::int64_t component);

using LayerDataPtr = std::shared_ptr<const LayerData>;

/// The first that was read from the same place as `source`. Null if there is none.
LayerDataPtr data_read_from(const Source& source, std::span<const LayerDataPtr> known);

/// Takes over what it can from `known`. If the recipe's layout does not fit, it keeps that of the
/// first one there that has the same source. The automatic contrast follows that of earlier values
/// of that source. Throws InputError if the axes cannot be arranged.
LayerDataPtr prepare(const Recipe& recipe, std::span<const LayerDataPtr> known,
                     bool wants_statistics, Progress& progress);

}  // namespace voxscope
