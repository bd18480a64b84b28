#include <glm/geometric.hpp>

#include <set>

#include "engine/workloads.hpp"
#include "sampling/explain/verify.hpp"
#include "sampling/rays/bricks.hpp"
#include "scene/ray_setup.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

class Rays : public OnBackend {
 protected:
  static LayerValues values_for(const VoxelView& view) {
    return {.view = view, .statistics = std::make_shared<Statistics>(Statistics::quick(view))};
  }
  static RayJob along_z(const Rendering& rendering, const Layer& layer, const VoxelView& view) {
    return axis_ray_job(rendering, layer, values_for(view), 2);
  }
  static std::vector<std::uint32_t> render(const VoxelView& view, const RayJob& job) {
    return ray_images(*upload(backend(), view), job).pixels;
  }
};
ON_BOTH_BACKENDS(Rays);

RayJob with_skipping(RayJob job, const VoxelView& view) {
  Progress unwatched;
  job.layers[0].skip =
      make_skip_grid(measure_bricks(view, unwatched), job.layers[0], texel_type(view));
  return job;
}

TEST_P(Rays, AMaximumAlongAnAxisIsTheArraysOwn) {
  Random random(1);
  for (const TexelType type : {TexelType::uint8, TexelType::int16, TexelType::float32}) {
    VoxelView view = random_volume({19, 33, 27}, type, 0, random).view();
    if (type == TexelType::int16) view.scale = {.slope = -2, .intercept = 5};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Layer layer{.sampler = {.filter = axis == 0 ? Filter::point : Filter::linear}};
      const RayJob job =
          with_skipping(axis_ray_job({.mode = RayMode::mip}, layer, values_for(view), axis), view);
      const auto pixels = render(view, job);
      const auto [across, down] = slice_axes(axis);
      std::vector<double> expected(pixels.size(), -HUGE_VAL);
      for (std::int64_t i = 0; i < voxel_count(view.dims()); ++i) {
        const Int3 at = voxel_at(view.dims(), i);
        double& highest =
            expected[static_cast<std::size_t>(at[down] * job.rays.width + at[across])];
        highest = std::max(highest, view.real(at));
      }
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        const double found =
            real_value(view, job.layers[0].look.sampling.descriptor, float_of(pixels[i]));
        // Filtering reads -32768 as -32767.
        if (expected[i] != view.scale.real(-32768)) ASSERT_EQ(found, expected[i]);
      }
    }
  }
}

TEST_P(Rays, AUniformSlabHasTheAnalyticOpacityAtAnyStep) {
  const VoxelView view =
      volume_of({6, 5, 23}, DType::float32, [](const Int3&) { return 1; }).view();
  for (const double step : {0.13, 0.5, 1.0, 1.9}) {
    const Layer layer{.material = {.transfer = TransferFunction{{0, 0.05}, {2, 0.05}}}};
    for (const std::uint32_t pixel :
         render(view, along_z({.shaded = false, .step = step}, layer, view)))
      ASSERT_NEAR(pixel >> 24, 255 * (1 - std::pow(0.95, 23)), 0.51) << step;
  }
}

TEST_P(Rays, TheSizeOfTheValuesChangesNoLight) {
  for (const RayMode mode : {RayMode::composite, RayMode::iso}) {
    const auto picture = [mode](int exponent) {
      const VoxelView view = volume_of({20, 20, 20}, DType::float32, [=](const Int3& at) {
                               return std::ldexp(20 - length(to_vec(at) - 9.5), exponent);
                             }).view();
      const Layer layer{.sampler = {.filter = Filter::linear},
                        .contrast = {.window = Range{0, std::ldexp(20, exponent)}},
                        .material = {.iso_value = std::ldexp(12, exponent)}};
      RayJob job = along_z({.mode = mode}, layer, view);
      job.rays.shadow_reach = 5;
      return render(view, job);
    };
    const auto usual = picture(0);
    EXPECT_GT(std::set(usual.begin(), usual.end()).size(), 8);
    EXPECT_EQ(picture(120), usual);
    EXPECT_EQ(picture(-100), usual);
  }
}

TEST_P(Rays, ASphereHasTheRightDepth) {
  const VoxelView view = volume_of({40, 36, 44}, DType::float32, [](const Int3& at) {
                           return 100 - length(to_vec(at) + 0.5 - dvec3(20, 18, 23));
                         }).view();
  const RayJob job =
      along_z({.mode = RayMode::iso},
              {.sampler = {.filter = Filter::linear}, .material = {.iso_value = 86}}, view);
  const auto pixels = ray_images(*upload(backend(), view), job).depths;
  for (std::int64_t i = 0; i < std::ssize(pixels); ++i) {
    const auto [x, y, z] = voxel_at(view.dims(), i);
    const double off_axis = length(to_vec(Int3{x, y, 0}) - dvec3(19.5, 17.5, 0));
    const std::uint32_t pixel = pixels[static_cast<std::size_t>(i)];
    if (off_axis < 12)
      ASSERT_NEAR(float_of(pixel), 23 - std::sqrt(196 - off_axis * off_axis), 0.03);
    if (off_axis > 14.1) ASSERT_EQ(pixel, unwritten_pixel);
  }
}

TEST_P(Rays, ASurfaceThatTheBoxCutsHasAStraightEdge) {
  // Wedges that thin out to nothing at x = 4, on the faces where rays enter and leave.
  for (const double face : {0.5, 7.5}) {
    const VoxelView view = volume_of({8, 8, 8}, DType::float32, [face](const Int3& at) {
                             return to_vec(at).x - 3.5 - 8 * std::abs(to_vec(at).z + 0.5 - face);
                           }).view();
    RayJob job =
        along_z({.mode = RayMode::iso, .step = 1.5},
                {.sampler = {.filter = Filter::linear}, .material = {.iso_value = 0}}, view);
    job.rays.jitter = true;
    const auto pixels = render(view, job);
    for (std::size_t i = 0; i < pixels.size(); ++i) ASSERT_EQ(pixels[i] != 0, i % 8 >= 4) << i;
  }
}

TEST_P(Rays, ShadowsDarkenTheFloorOfAPitAndLeaveOpenGroundAlone) {
  const VoxelView view = volume_of({48, 24, 24}, DType::uint8, [](const Int3& at) {
                           const bool is_pit = at[0] / 6 == 1 && at[1] / 6 == 1;
                           return at[2] >= (is_pit ? 16 : 8) ? 200 : 0;
                         }).view();
  const Layer solid{.material = {.transfer = TransferFunction{{0, 0}, {200, 1}}, .iso_value = 100}};
  for (const RayMode mode : {RayMode::iso, RayMode::composite, RayMode::labels}) {
    LayerValues values = values_for(view);
    values.is_labels = mode == RayMode::labels;
    RayJob job = axis_ray_job({.mode = mode}, solid, values, 2);
    job.layers[0].look.label_fill = 1;
    const auto plain = render(view, job);
    job.rays.shadow_reach = 10;
    const auto shadowed = render(view, job);
    constexpr std::size_t pit = 9 * 48 + 9;
    constexpr std::size_t ground = 12 * 48 + 36;
    EXPECT_LT(unpacked(shadowed[pit]).g, 0.8 * unpacked(plain[pit]).g);
    EXPECT_EQ(shadowed[ground], plain[ground]);
    EXPECT_EQ(shadowed[pit] >> 24, 255);
  }
}

TEST_P(Rays, FaintSamplesThatShareAGradientAreLitAsDenseOnesAre) {
  const VoxelView view =
      volume_of({9, 4, 40}, DType::float32, [](const Int3& at) { return at[0] + at[2]; }).view();
  for (const double opacity : {0.02, 0.1, 0.9}) {
    const Layer layer{
        .sampler = {.filter = Filter::linear},
        .material = {.transfer = TransferFunction{
                         {0, 0}, {8, 0}, {9, opacity}, {38, opacity}, {39, 0}, {50, 0}}}};
    const Rgba seen = unpacked(render(view, along_z({}, layer, view))[4]);
    // The gradient is at 45 degrees to the ray.
    EXPECT_NEAR(seen.r, seen.a * (0.22 + 0.72 * std::sqrt(0.5)), 0.006) << opacity;
    EXPECT_GT(seen.a, 0.4);
  }
}

TEST_P(Rays, NaNIsTransparent) {
  const VoxelView view =
      make_volume({2, 1, 2}, DType::float32, std::vector<double>{NAN, NAN, 4, NAN}).view();
  const Layer solid{.material = {.transfer = TransferFunction{{0, 1}, {9, 1}}, .iso_value = -5}};
  EXPECT_THAT(render(view, along_z({.shaded = false}, solid, view)), ElementsAre(0xFFFFFFFF, 0));
  EXPECT_THAT(render(view, along_z({.mode = RayMode::mip}, solid, view)),
              ElementsAre(bits_of(4.0F), unwritten_pixel));
  EXPECT_EQ(render(view, along_z({.mode = RayMode::iso}, solid, view))[1], 0);
}

TEST_P(Rays, NeitherSkippingNorStoppingEarlyNorTheBackEndChangesThePicture) {
  const Volume volume = vessel_volume(90);
  const VoxelView view = volume.view();
  const LayerValues values = values_for(view);
  for (int round = 0; round < 36; ++round) {
    const auto address = static_cast<Address>(round % 4);
    Scene scene;
    const Layer layer{.sampler = {.filter = round % 5 == 0 ? Filter::point : Filter::linear,
                                  .address = {address, address, address},
                                  .normalized = true,
                                  .border = 0.8}};
    scene.rendering = {.mode = static_cast<RayMode>(round % 3),
                       .camera = {.yaw = round < 6 ? 0.0 : 37.0 * round,
                                  .pitch = round < 6 ? 0.0 : 50.0 - 3 * round,
                                  .perspective = round % 2 == 0},
                       .shaded = round % 2 == 0,
                       .clip = round % 7 == 6 ? Clip::above : Clip::off,
                       .slices = round % 11 == 10 ? SlicesIn3d::images : SlicesIn3d::none};
    RayJob plain = make_ray_job(scene, std::array{LayerInView{layer, values}},
                                Space(grid_of(volume), scene.view), {96, 64});
    const RayJob fast = with_skipping(plain, view);
    ASSERT_NE(fast.layers[0].skip, nullptr);
    plain.rays.stop_early = false;
    const auto pixels = render(view, fast);
    ASSERT_EQ(pixels, ray_images(*upload(cpu(), view), plain).pixels) << "round " << round;
    ASSERT_GT(
        std::ranges::count_if(pixels, [&](std::uint32_t pixel) { return pixel != pixels[0]; }), 10);
  }
}

}  // namespace
}  // namespace voxscope::test
