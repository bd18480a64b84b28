// A view's picture as a plain value, and drawing it: an image for each layer, then their blend.
#pragma once

#include <variant>

#include "engine/pictures/regions/region_textures.hpp"
#include "engine/resident.hpp"
#include "volume/analysis/difference.hpp"

namespace voxscope {

/// One layer's part in an image.
struct PicturePart {
  int layer = 0;  ///< Its id.
  VoxelView view;
  Textures textures;
  std::variant<SliceJob, RayLayer> job;
  std::shared_ptr<const BrickRanges> bricks;
  std::shared_ptr<const LabelColours> label_colours;
  /// If it is set, the job is in its positions, and drawing takes the view and textures from it.
  std::shared_ptr<RegionTextures> region;
  std::int64_t arrivals = 0;  ///< Changes when that has more to show.

  bool operator==(const PicturePart&) const = default;
};

struct PictureJob {
  /// One for each layer of the blend, unless rays pass through them all and give one image.
  std::vector<PicturePart> parts;
  std::optional<RayParameters> rays;
  BlendJob blend;
  /// A part whose blend is a difference, which is to be measured over these pixels,
  std::optional<std::size_t> measured;
  bool measure_sets_colours =
      false;  ///< and whether the largest one found is the end of its colours.
  bool may_be_coarse = true;

  [[nodiscard]] std::size_t image_count() const { return blend.layers.size(); }
  /// The first of the parts that make an image, and their number.
  [[nodiscard]] std::pair<std::size_t, std::size_t> parts_in(std::size_t image) const;
  [[nodiscard]] bool is_all_on_gpu() const;
  /// If it is all there.
  [[nodiscard]] Backend& gpu() const;
  [[nodiscard]] bool has_regions() const;
  [[nodiscard]] bool awaits_upload() const;
  bool operator==(const PictureJob&) const = default;
};

/// It never changes, so any thread may read it.
struct Drawn {
  PictureJob job;
  std::shared_ptr<Backend> backend;  ///< That holds the images.
  std::vector<LayerImages> images;
  std::vector<double> milliseconds;  ///< Of each image's kernel.
  Image colours;
  double blend_milliseconds = 0;
  std::optional<Difference> difference;  ///< In real units.
  std::string gpu_failure;
  bool has_gaps = false;  ///< Some of a region is pending, or has failed.

  /// The index of a layer's first part.
  [[nodiscard]] std::optional<std::size_t> part_of(int layer) const;
};

using DrawnPtr = std::shared_ptr<const Drawn>;

/// The same picture with fewer pixels, by `coarseness` along each side.
PictureJob coarsened(PictureJob job, double coarseness);

/// The earlier picture, and the index of its image, that would serve for one of the job's.
std::optional<std::pair<const Drawn*, std::size_t>> find_image(const PictureJob& job,
                                                               std::size_t image, bool on_gpu,
                                                               std::span<const DrawnPtr> earlier);

/// Images that an earlier picture has are not made again. For any thread.
Drawn draw_on(Backend& backend, const PictureJob& job, std::span<const DrawnPtr> earlier,
              Progress& progress);

/// The same on the GPU if all the layers are there, and else or after a failure on the CPU.
Drawn draw_picture(const PictureJob& job, Backend& cpu, std::span<const DrawnPtr> earlier,
                   Progress& progress);

/// The colours of differences up to `reach`. `scale` is from the lower layer's image to real
/// values.
Shading difference_shading(double reach, const ValueScale& scale);

}  // namespace voxscope
