#include "engine/pictures/regions/view_regions.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "engine/pictures/volume_picture.hpp"
#include "scene/layer_edits.hpp"
#include "volume/chunks/cache.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t all_there = -1;
// How often a picture is drawn again while chunks come.
constexpr double slice_milliseconds = 80;
constexpr double ray_milliseconds = 400;
// In pixels.
constexpr double largest_slice_voxel = 1.5;
constexpr double largest_ray_voxel = 2;

/// Each view may hold three copies of a region for each layer.
std::int64_t most_bytes_a_region(const Scene& scene, const Shown& shown) {
  const auto layers = std::ranges::count_if(shown.layers, &ShownLayer::is_in_chunks);
  const Arrangement arrangement = scene.view.arrangement;
  const int views = arrangement == Arrangement::montage   ? std::max(scene.view.montage_tiles, 4)
                    : arrangement == Arrangement::gallery ? 8
                                                          : 4;
  return std::clamp<std::int64_t>(cache::budget() / 4 / views / layers, (4 << 20) / views,
                                  64 << 20);
}

double reach_of(const Sampling& sampling) {
  return (sampling.interpolation == Interpolation::cubic ? 1 : 0) +
         (sampling.map.shift == Float3{} ? 0 : 0.5);
}

Sight sight_of(const PlacedSlice& slice, const SliceJob& job, const Mapping& from_reference) {
  const Viewport& viewport = slice.viewport;
  Sight sight{
      .low = dvec3(farthest),
      .high = dvec3(-farthest),
      .detail = largest_slice_voxel * viewport.pixel_size / slice.space.voxel_size(from_reference),
      .depth_axis = slice.space.depth_axis(slice.request.axis, from_reference),
      .reach = reach_of(job.sampling)};
  sight.detail[sight.depth_axis] = farthest;
  const int outer_layers = job.slab.layers / 2;
  const dvec3 half_slab = to_vec(job.slab.step) * static_cast<double>(outer_layers);
  for (const dvec2& corner : {dvec2(0, 0), dvec2(1, 0), dvec2(0, 1), dvec2(1, 1)}) {
    const dvec3 position = from_reference(viewport.position_at(corner * slice.request.size));
    sight.low = min(sight.low, position - abs(half_slab));
    sight.high = max(sight.high, position + abs(half_slab));
  }
  const dvec3 normal = normalize(
      cross(from_reference.linear * viewport.right, from_reference.linear * viewport.down));
  if (std::abs(normal[sight.depth_axis]) < 1 - 1e-12) {
    sight.band = {.normal = to_array(normal),
                  .distance = dot(normal, from_reference(viewport.corner)),
                  .reach = std::abs(dot(normal, half_slab))};
  }
  return sight;
}

/// Takes the rays from a picture that was made for the regions which the parts already have.
void aim_at_regions(PictureJob& picture, const PictureJob& aimed) {
  picture.rays = aimed.rays;
  for (std::size_t i = 0; PicturePart& part : picture.parts) {
    part.job = aimed.parts[i++].job;
    Sampling& sampling = get<RayLayer>(part.job).look.sampling;
    if (part.region) sampling = sampling_in(part.region->gathering().plan(), sampling);
  }
}

}  // namespace

const RegionTextures& ViewRegions::place(PicturePart& part, const Scene& scene, const Shown& shown,
                                         const Sight& sight) {
  const std::size_t index = index_of(scene, part.layer).value();
  const ShownLayer& layer = shown.layers[index];
  const bool has_rays = holds_alternative<RayLayer>(part.job);
  Entry& entry = entries_[part.layer];
  const std::tuple choice(layer.view, sight, most_bytes_a_region(scene, shown));
  const RegionPlan plan = entry.textures && choice == entry.choice
                              ? entry.textures->gathering().plan()
                              : std::apply(choose_region, choice);
  const double lowest = layer.view.scale.stored(layer.statistics->full_range().low);
  const RegionTextures::Settings settings{
      .from_reference = layer.from_reference.then(to_region(plan)),
      .blank = layer.is_labels ? 0 : lowest,
      .is_labels = layer.is_labels,
      .wants_bricks = has_rays,
      .gpu = shown.gpu};
  const auto key = [](const RegionTextures::Settings& it) {
    return std::tie(it.from_reference.linear, it.from_reference.offset, it.is_labels, it.gpu);
  };
  if (!entry.textures || layer.view != get<0>(entry.choice) ||
      plan != entry.textures->gathering().plan() ||
      key(settings) != key(entry.textures->settings())) {
    const auto gathering = std::make_shared<Gathering>(layer.view, plan);
    // The old wishes go after the new ones are made, so that chunks that both want keep coming.
    entry = {.textures = scheduler_->freed_in_background(
                 std::make_shared<RegionTextures>(gathering, settings, *scheduler_)),
             .wishes = gathering->wish(Urgency::view)};
  }
  const Gathering& gathering = entry.textures->gathering();
  if (gathering.fraction() == 1) {
    entry.arrivals = all_there;
  } else if (entry.since_arrivals.milliseconds() >
                 (has_rays ? ray_milliseconds : slice_milliseconds) &&
             gathering.arrivals() != entry.arrivals) {
    entry.arrivals = gathering.arrivals();
    entry.since_arrivals = {};
  }
  entry.choice = choice;
  entry.is_wanted = true;
  part.region = entry.textures;
  part.arrivals = entry.arrivals;
  if (detail_.empty() || index == scene.chosen)
    detail_ = detail_text(plan, scene.layers[index].source.level);
  return *entry.textures;
}

void ViewRegions::end_round() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.is_wanted; });
  for (auto& [id, entry] : entries_) entry.is_wanted = false;
}

PictureJob ViewRegions::for_slice(const Scene& scene, const Shown& shown,
                                  const PlacedSlice& slice) {
  PictureJob picture = slice_picture(scene, shown, slice);
  detail_.clear();
  for (std::size_t i = 0; i < picture.parts.size(); ++i) {
    PicturePart& part = picture.parts[i];
    if (!part.view.storage->is_in_chunks()) continue;
    auto& job = get<SliceJob>(part.job);
    const RegionTextures& region = place(
        part, scene, shown,
        sight_of(slice, job, shown.layers[index_of(scene, part.layer).value()].from_reference));
    const RegionPlan& plan = region.gathering().plan();
    job.plane = slice.viewport.plane(region.settings().from_reference);
    job.sampling = sampling_in(plan, job.sampling);
    job.slab.step = to_float3(to_region(plan).linear * to_vec(job.slab.step));
    picture.blend.layers[i].shows_outside = false;
  }
  end_round();
  return picture;
}

PictureJob ViewRegions::for_volume(const Scene& scene, const Shown& shown, const dvec2& size) {
  PictureJob picture = volume_picture(scene, shown, size);
  const Space space = shown.space(scene);
  const Projection projection(space, scene.rendering.camera, size);
  detail_.clear();
  bool is_cut = false;
  std::map<std::size_t, LayerValues> regions;
  for (PicturePart& part : picture.parts) {
    if (!part.view.storage->is_in_chunks()) continue;
    const std::size_t index = index_of(scene, part.layer).value();
    const ShownLayer& layer = shown.layers[index];
    const dvec3 pixel = projection.pixel_size() / space.voxel_size(layer.from_reference);
    const dvec3 extent = to_vec(layer.view.dims());
    Sight sight{.low = dvec3(0), .high = extent, .detail = largest_ray_voxel * pixel};
    // Zoomed in, a cube as wide as the view can have more detail than all of it.
    if (voxel_count(layer.view.dims()) >
        most_bytes_a_region(scene, shown) / size_of(layer.view.layout.dtype)) {
      const dvec3 centre = layer.from_reference(projection.target());
      const dvec3 reach = pixel * std::max(size.x, size.y) / 2.0;
      sight.low = max(sight.low, centre - reach);
      sight.high = min(sight.high, centre + reach);
      is_cut |= sight.low != dvec3(0) || sight.high != extent;
    }
    const RegionTextures& region = place(part, scene, shown, sight);
    LayerValues& values = regions[index] = static_cast<const LayerValues&>(layer);
    values.texture = values.view = region.gathering().shape();
    values.from_reference = region.settings().from_reference;
  }
  if (!regions.empty()) aim_at_regions(picture, volume_picture(scene, shown, size, regions));
  if (is_cut) detail_ += detail_.empty() ? "the middle only" : ", the middle only";
  end_round();
  return picture;
}

void ViewRegions::wait(const Progress& progress) const {
  for (const auto& [id, entry] : entries_) {
    for (const ChunkWish& wish : entry.wishes) wish.wait_until_done(progress);
  }
}

std::optional<double> ViewRegions::loading() const {
  std::optional<double> least;
  for (const auto& [id, entry] : entries_) {
    if (entry.arrivals != all_there)
      least = std::min(least.value_or(1), entry.textures->gathering().fraction());
  }
  return least;
}

}  // namespace voxscope
