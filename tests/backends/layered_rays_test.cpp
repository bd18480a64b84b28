// Several layers on one ray, the crop box, and the surfaces of labels.
#include <glm/geometric.hpp>

#include "engine/workloads.hpp"
#include "sampling/rays/bricks.hpp"
#include "scene/label_colours.hpp"
#include "scene/ray_setup.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using ValueAt = std::function<double(const Int3&)>;

constexpr Int3 cube_dims{32, 32, 32};
constexpr std::size_t centre = 32 * 64 + 32;
constexpr Colour red{1, 0, 0};
constexpr Colour green{0, 1, 0};

LayerInView layer_of(const Volume& volume, const Layer& layer) {
  const VoxelView view = volume.view();
  return {layer,
          {.view = view, .statistics = std::make_shared<Statistics>(Statistics::quick(view))}};
}

/// Solid where it is 1.
LayerInView cloud(const ValueAt& value_at, const Colour& colour, double opacity = 1) {
  return layer_of(volume_of(cube_dims, DType::float32, value_at),
                  {.contrast = {.window = Range{}, .map = ColourMap::tint, .tint = colour},
                   .material = {.transfer = TransferFunction{{0, 0, colour}, {1, opacity, colour}},
                                .iso_value = 0.5}});
}

LayerInView labels(const ValueAt& value_at, const Colour& colour_of_1,
                   LabelSettings settings = {}) {
  settings.colours = {{1, colour_of_1}};
  LayerInView made = layer_of(volume_of(cube_dims, DType::uint8, value_at), {.labels = settings});
  made.values.is_labels = true;
  made.values.label_colours = colours_of({}, settings, 0);
  return made;
}

ValueAt slab(std::int64_t first, std::int64_t last) {
  return [=](const Int3& at) { return at[2] >= first && at[2] <= last ? 1 : 0; };
}

class LayeredRays : public OnBackend {
 protected:
  [[nodiscard]] RayJob job_for(const std::vector<LayerInView>& layers,
                               const dvec2& size = {64, 64}) const {
    return make_ray_job(scene, layers, Space({.dims = layers[0].values.view.dims()}, scene.view),
                        size);
  }
  static RayImages cast(Backend& on, const std::vector<LayerInView>& layers, const RayJob& job) {
    std::vector<std::unique_ptr<Texture>> owners;
    std::vector<const Texture*> textures;
    textures.reserve(layers.size());
    Progress unwatched;
    for (const LayerInView& it : layers)
      textures.push_back(owners.emplace_back(on.upload(it.values.texture, unwatched)).get());
    return ray_images(textures, job);
  }
  [[nodiscard]] std::vector<std::uint32_t> render(const std::vector<LayerInView>& layers) const {
    return cast(backend(), layers, job_for(layers)).pixels;
  }

  /// It looks along z.
  Scene scene{.rendering = {.camera = {.yaw = 0, .pitch = 0, .perspective = false},
                            .shaded = false,
                            .shadows = false}};
};
ON_BOTH_BACKENDS(LayeredRays);

TEST_P(LayeredRays, WhatIsInFrontHidesWhatIsBehindWhateverItsKindAndItsPlaceInTheList) {
  for (const RayMode mode : {RayMode::composite, RayMode::iso}) {
    for (unsigned kinds = 0; kinds < 16; ++kinds) {
      scene.rendering.mode = mode;
      scene.rendering.camera.yaw = (kinds & 8U) != 0 ? 180 : 0;
      std::vector layers{
          (kinds & 1U) != 0 ? labels(slab(4, 9), red) : cloud(slab(4, 9), red),
          (kinds & 2U) != 0 ? labels(slab(14, 20), green) : cloud(slab(14, 20), green)};
      if ((kinds & 4U) != 0) std::swap(layers[0], layers[1]);
      const Rgba seen = unpacked(render(layers)[centre]);
      const auto [near, far] =
          (kinds & 8U) != 0 ? std::pair(seen.g, seen.r) : std::pair(seen.r, seen.g);
      EXPECT_GT(near, 0.9) << kinds;
      // An isosurface has a white highlight.
      EXPECT_EQ(far, seen.b) << kinds;
    }
  }
}

TEST_P(LayeredRays, FogDimsASurfaceByAsMuchOfItAsLiesInFront) {
  const Rgba seen =
      unpacked(render({cloud(slab(0, 31), red, 0.05), labels(slab(11, 20), green)})[centre]);
  // The label is brought forward by a voxel.
  EXPECT_NEAR(seen.g, std::pow(0.95, 10), 0.004);
  EXPECT_NEAR(seen.r, 1 - std::pow(0.95, 10), 0.004);
}

TEST_P(LayeredRays, TwoFogsInOnePlaceShareItAndTwoChannelsAddUp) {
  std::vector layers{cloud(slab(0, 31), red, 0.02), cloud(slab(0, 31), green, 0.02)};
  const Rgba mixed = unpacked(render(layers)[centre]);
  EXPECT_NEAR(mixed.a, 1 - std::pow(0.98, 64), 0.004);
  EXPECT_NEAR(mixed.r, mixed.a / 2, 0.004);
  EXPECT_EQ(mixed.r, mixed.g);
  for (LayerInView& it : layers) it.layer.blend = Blend::add;
  const Rgba added = unpacked(render(layers)[centre]);
  EXPECT_NEAR(added.a, 1 - std::pow(0.98, 32), 0.004);
  EXPECT_THAT((std::array{added.r, added.g}), testing::Each(added.a));
}

TEST_P(LayeredRays, ALayerHidesNoMoreThanItsOpacity) {
  for (LayerInView front : {cloud(slab(4, 9), red, 0.9), labels(slab(4, 9), red)}) {
    front.opacity = 0.4;
    const std::vector layers{front, cloud(slab(20, 25), green)};
    const RayJob job = job_for(layers);
    const RayImages seen = cast(backend(), layers, job);
    EXPECT_NEAR(unpacked(seen.pixels[centre]).r, 0.4, 0.004);
    EXPECT_NEAR(unpacked(seen.pixels[centre]).g, 0.6, 0.004);
    // A click goes through it.
    EXPECT_NEAR(job.rays.start.origin.z + float_of(seen.depths[centre]), 20 - 16, 0.6);
  }
}

TEST_P(LayeredRays, OneLayerCastsAShadowOnAnother) {
  scene.rendering.shaded = scene.rendering.shadows = true;
  const ValueAt wall = [](const Int3& at) { return at[0] >= 17 && at[2] >= 8 ? 1 : 0; };
  for (const LayerInView& ground : {cloud(slab(20, 31), red), labels(slab(20, 31), red)}) {
    const std::vector<std::uint32_t> alone = render({ground});
    for (const LayerInView& caster : {cloud(wall, green), labels(wall, green)}) {
      const std::vector<std::uint32_t> beside = render({ground, caster});
      EXPECT_LT(unpacked(beside[centre - 1]).r, 0.8 * unpacked(alone[centre - 1]).r);
      EXPECT_EQ(beside[centre - 12], alone[centre - 12]);
    }
  }
}

TEST_P(LayeredRays, NeitherSkippingNorStoppingEarlyNorTheBackEndChangesThePicture) {
  const std::vector<Volume> volumes = three_layers(36);
  std::vector<LayerInView> all{layer_of(vessel_volume(36), {})};
  for (const Volume& volume : volumes) {
    all.push_back(layer_of(volume, {}));
    all.back().values.from_reference = {dmat3(static_cast<double>(volume.layout.dims[0]) / 40),
                                        dvec3(-1, 2, 0.5)};
  }
  all[3].values.is_labels = true;
  all.push_back(cloud(slab(3, 6), red, 0.1));
  all.push_back(
      labels([](const Int3& at) { return std::floor(to_vec(at).x / 9) * slab(22, 27)(at); }, green,
             {.hidden = {2}}));
  for (int round = 0; round < 30; ++round) {
    std::vector<LayerInView> layers;
    for (int i = 0; i < 2 + round % 5; ++i) {
      LayerInView& it = layers.emplace_back(all[static_cast<std::size_t>(i + round) % all.size()]);
      it.layer.sampler.filter = (round + i) % 3 == 0 ? Filter::point : Filter::linear;
      it.layer.blend = round % 4 == 1 ? Blend::add : Blend::over;
      it.layer.material.edges = round % 6 == i ? 0.3 : 0;
      it.opacity = i == 0 && round % 2 == 0 ? 0.5 : 1;
    }
    scene.rendering = {
        .mode = round % 4 == 3 ? RayMode::iso : RayMode::composite,
        .camera = {.yaw = 37.0 * round, .pitch = 50.0 - 3 * round, .perspective = round % 2 == 0},
        .shaded = round % 7 != 0,
        .crop = round % 3 == 1 ? std::optional(Box{{2, 1, 1}, {20, 9, 30}}) : std::nullopt,
        .slices = round % 8 == 5 ? SlicesIn3d::images : SlicesIn3d::none};
    RayJob plain = job_for(layers, {56, 40});
    RayJob fast = plain;
    Progress unwatched;
    for (std::size_t i = 0; RayLayer& layer : fast.layers) {
      const VoxelView& view = layers[i++].values.view;
      layer.skip = make_skip_grid(measure_bricks(view, unwatched), layer, texel_type(view));
    }
    plain.rays.stop_early = false;
    const std::vector<std::uint32_t> pixels = cast(backend(), layers, fast).pixels;
    ASSERT_EQ(pixels, cast(cpu(), layers, plain).pixels) << "round " << round;
    ASSERT_GT(std::ranges::count_if(pixels, [](std::uint32_t it) { return it != 0; }), 20);
  }
}

TEST_P(LayeredRays, ACroppedMaximumIsThatOfTheBox) {
  const LayerInView counting = layer_of(counting_volume({6, 5, 9}), {});
  const RayJob job = axis_ray_job({.mode = RayMode::mip, .crop = Box{{1, 2, 3}, {4, 3, 6}}},
                                  counting.layer, counting.values, 2);
  for (int i = 0; const std::uint32_t pixel : cast(backend(), {counting}, job).pixels) {
    const auto [y, x] = std::div(i, 6);
    const bool is_inside = x >= 1 && x <= 4 && y >= 2 && y <= 3;
    EXPECT_EQ(pixel, is_inside ? bits_of(static_cast<float>(6 * 30 + i)) : unwritten_pixel) << i;
    ++i;
  }
}

TEST_P(LayeredRays, AProjectionInCentredColoursTakesTheValueFarthestFromZero) {
  const LayerInView map = layer_of(
      make_volume({3, 1, 2}, DType::float32, std::vector<double>{2, -7, 0.5, -5, 9, -0.25}),
      {.contrast = {.map = ColourMap::cold_hot, .threshold = 1}});
  scene.rendering.mode = RayMode::mip;
  RayJob job = job_for({map});
  Progress unwatched;
  job.layers[0].skip =
      make_skip_grid(measure_bricks(map.values.view, unwatched), job.layers[0], TexelType::float32);
  const std::vector<std::uint32_t> pixels = cast(backend(), {map}, job).pixels;
  EXPECT_THAT((std::array{pixels[centre - 17], pixels[centre], pixels[centre + 17]}),
              ElementsAre(bits_of(-5.0F), bits_of(9.0F), bits_of(0.0F)));
}

TEST_P(LayeredRays, OpacityThatFollowsTheGradientLeavesOnlyBoundaries) {
  LayerInView even = cloud(slab(0, 31), red, 0.2);
  LayerInView stepped = cloud(slab(10, 31), red, 0.2);
  even.layer.material.edges = stepped.layer.material.edges = 1;
  EXPECT_EQ(render({even})[centre], 0);
  // One voxel of it has a neighbour that differs.
  EXPECT_NEAR(unpacked(render({stepped})[centre]).a, 0.2, 0.004);
}

TEST_P(LayeredRays, ABallOfLabelsIsLitAsASmoothOneIs) {
  scene.rendering.shaded = true;
  const std::vector ball{
      labels([](const Int3& at) { return length(to_vec(at) - 15.5) < 13 ? 1 : 0; }, red)};
  const RayJob job = job_for(ball, {128, 128});
  const std::vector<std::uint32_t> pixels = cast(backend(), ball, job).pixels;
  for (int i = 0; i < 128 * 128; ++i) {
    const Float3 start = job.rays.start.at(i % 128, i / 128);
    const double off_axis = std::hypot(start.x, start.y) / 13;
    const Rgba seen = unpacked(pixels[static_cast<std::size_t>(i)]);
    if (off_axis < 0.9)
      ASSERT_NEAR(seen.r - seen.g, 0.22 + 0.72 * std::sqrt(1 - off_axis * off_axis), 0.09) << i;
    if (off_axis > 1.06) ASSERT_EQ(seen.a, 0);
  }
}

TEST_P(LayeredRays, OneVoxelOfALabelShowsAndAHiddenLabelHidesNothing) {
  const ValueAt speck_behind_a_wall = [](const Int3& at) {
    return at == Int3{16, 16, 20} ? 1 : 2 * slab(4, 6)(at);
  };
  scene.rendering.camera.zoom = 8;
  EXPECT_THAT(render({labels(speck_behind_a_wall, red)}), testing::Each(automatic_colour(2)));
  const std::vector<std::uint32_t> pixels =
      render({labels(speck_behind_a_wall, red, {.hidden = {2}})});
  EXPECT_EQ(std::set(pixels.begin(), pixels.end()), (std::set{0U, solid(0xFF0000)}));
}

}  // namespace
}  // namespace voxscope::test
