// Views of volumes that stay in chunks.
#include <random>
#include <thread>

#include "engine/measuring/landmarks.hpp"
#include "engine/measuring/measurement.hpp"
#include "engine/pictures/regions/view_regions.hpp"
#include "tests/support/engine_rig.hpp"
#include "volume/chunks/cache.hpp"

namespace voxscope::test {
namespace {

using Pixels = std::vector<std::uint32_t>;
using ValueAt = std::function<double(const Int3&)>;

constexpr Int3 dims{96, 80, 72};
constexpr std::int64_t side = 16;
constexpr dvec2 view_size{160, 120};

double scattered(const Int3& at) {
  return static_cast<double>(linear_index(dims, at) * 7919 % 251);
}

/// Serves chunks of float32 from a function, but for those that are held back or are to fail.
class Gate {
 public:
  enum class Fate : std::uint8_t { served, held, failed };
  using FateOf = std::function<Fate(int level, const Int3& cell)>;

  void set(FateOf fate_of) {
    const std::scoped_lock lock(mutex_);
    fate_of_ = std::move(fate_of);
  }

  void pass(int level, const Int3& cell, const Progress& progress) {
    ++started;
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      const std::scoped_lock lock(mutex_);
      const Fate fate = fate_of_ ? fate_of_(level, cell) : Fate::served;
      if (fate == Fate::served) return;
      if (fate == Fate::failed) refuse("chunk {}: rotten", dims_text(cell));
      cancelled += progress.cancelled() ? 1 : 0;
      progress.check();
    }
  }

  std::atomic<int> started = 0;
  std::atomic<int> cancelled = 0;

 private:
  std::mutex mutex_;
  FateOf fate_of_;
};

class GatedReader final : public ChunkReader {
 public:
  GatedReader(ChunkGrid grid, int level, ValueAt value_at, std::shared_ptr<Gate> gate)
      : grid_(std::move(grid)),
        level_(level),
        value_at_(std::move(value_at)),
        gate_(std::move(gate)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  Chunk read(std::int64_t number, const Progress& progress) override {
    const PerAxis place = grid_.position_of(number);
    gate_->pass(level_, {place[2], place[1], place[0]}, progress);
    const Volume values = volume_of({side, side, side}, DType::float32, [&](const Int3& at) {
      return value_at_({place[2] * side + at[0], place[1] * side + at[1], place[0] * side + at[2]});
    });
    const auto bytes = values.storage->bytes();
    return Chunk::of({bytes.begin(), bytes.end()}, packed_strides(grid_.chunk, 4));
  }

 private:
  ChunkGrid grid_;
  int level_;
  ValueAt value_at_;
  std::shared_ptr<Gate> gate_;
};

class Regions : public OnBackend {
 protected:
  // The volume then never fits.
  Regions() { cache::set_budget(2 << 20); }
  ~Regions() override { cache::set_budget(usual_budget_); }

  static EngineOptions options() {
    return {.backend = GetParam() == "cuda" && gpu() ? BackendChoice::cuda : BackendChoice::cpu};
  }

  static void open(EngineRig& into, Volume volume) {
    const auto feed = std::make_shared<Feed>();
    feed->replace(std::make_shared<Volume>(std::move(volume)));
    into.engine.loader().open(
        {.scene = {.layers = {{.source = {.path = "u", .feed = feed},
                               .contrast = {.window = Range{.low = 0, .high = 255}}}}}});
    into.engine.settle();
  }

  /// Level n of the pyramid is 1000 × n everywhere, so that it shows which was read.
  void open_in_chunks(int levels) {
    const auto array_of = [&](int level) {
      const ChunkGrid grid{
          {dims[2] >> level, dims[1] >> level, dims[0] >> level}, {side, side, side}, 4};
      const ValueAt constant = [level](const Int3& /*at*/) { return 1000.0 * level; };
      return std::make_shared<ChunkedArray>(
          grid,
          std::make_unique<GatedReader>(grid, level, level == 0 ? scattered : constant, gate));
    };
    const std::shared_ptr<ChunkedArray> array = array_of(0);
    for (int level = 1; level < levels; ++level)
      array->coarser.push_back({array_of(level), std::vector(3, 1.0 * (1 << level)), {0, 0, 0}});
    open(rig, {.storage = storage_of(array), .layout = packed_layout(dims, DType::float32)});
    ASSERT_TRUE(rig.shown.layers.at(0).is_in_chunks());
  }

  static Drawn draw(EngineRig& in, const PictureJob& job) {
    Progress unwatched;
    Drawn drawn = draw_picture(job, in.engine.backends().cpu(), {}, unwatched);
    EXPECT_EQ(drawn.backend->is_gpu(), GetParam() == "cuda");
    return drawn;
  }

  PictureJob slice(const dvec2& size = view_size) {
    return regions.for_slice(rig.scene, rig.shown,
                             {rig.scene, rig.shown, {.axis = rig.scene.view.axis, .size = size}});
  }

  Drawn finished(const std::function<PictureJob()>& job) {
    rig.update_until([&] { return job(), !regions.loading(); });
    return draw(rig, job());
  }

  static float middle_value(const Drawn& drawn) {
    const Image& image = drawn.images[0].pixels;
    return float_of(drawn.backend->download(image.pixel(image.width / 2, image.height / 2))[0]);
  }

  static std::uint32_t middle_colour(const Drawn& drawn) {
    const Image& image = drawn.colours;
    return drawn.backend->download(image.pixel(image.width / 2, image.height / 2))[0];
  }

  std::shared_ptr<Gate> gate = std::make_shared<Gate>();
  EngineRig rig{options()};
  ViewRegions regions{rig.engine.scheduler()};

 private:
  std::int64_t usual_budget_ = cache::budget();
};
ON_BOTH_BACKENDS(Regions);

TEST_P(Regions, AnyViewIsThatOfTheWholeVolume) {
  open_in_chunks(1);
  EngineRig whole(options());
  open(whole, volume_of(dims, DType::float32, scattered));
  std::mt19937 random(3);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int round = 0; round < 24; ++round) {
    SCOPED_TRACE(round);
    ViewSettings& view = rig.scene.view;
    view = {.axis = random() % 3,
            .crosshair = Double3{between(20, 70), between(20, 60), between(20, 50)},
            .zoom = {6, 6, 6},
            .tilt = round % 2 == 0 ? Double3{} : Double3{between(-50, 50), between(-50, 50), 9},
            .between_slices = round % 3 == 0,
            .slab_layers = round % 5 == 0 ? 4 : 1};
    view.pan[view.axis] = {between(-42, 42), between(-36, 36)};
    rig.scene.layer().sampler = {
        .filter = Filter::linear,
        .normalized = round % 4 == 1,
        .half_texel_offset = round % 7 != 0,
        .interpolation = round % 6 == 2 ? Interpolation::cubic : Interpolation::hardware};
    whole.scene.view = view;
    whole.scene.layer().sampler = rig.scene.layer().sampler;
    const Drawn ours = finished([&] { return slice(); });
    ASSERT_EQ(regions.detail(), "");
    EXPECT_FALSE(ours.has_gaps);
    const Drawn wanted = draw(
        whole, slice_picture(whole.scene, whole.shown,
                             {whole.scene, whole.shown, {.axis = view.axis, .size = view_size}}));
    const Pixels a = ours.backend->download(ours.colours);
    const Pixels b = wanted.backend->download(wanted.colours);
    // A coordinate nearer to zero may round to the next 256th, along each axis.
    for (std::size_t i = 0; i < a.size(); ++i) ASSERT_NEAR(a[i] & 255, b[i] & 255, 3) << i;
  }
}

TEST_P(Regions, AViewPicksItsLevelAndShowsACoarserOneMeanwhile) {
  open_in_chunks(3);
  EXPECT_EQ(middle_value(finished([&] { return slice({24, 20}); })), 2000);
  EXPECT_EQ(regions.detail(), "level 2");
  EXPECT_EQ(middle_value(finished([&] { return slice({48, 40}); })), 1000);

  gate->set([](int level, const Int3& /*cell*/) {
    return level == 0 ? Gate::Fate::held : Gate::Fate::served;
  });
  rig.scene.view = {.crosshair = Double3{0.5, 0.5, 3.5}, .zoom = {20, 20, 20}};
  rig.scene.view.pan[2] = {0.5, 0.5};
  rig.update_until([&] { return !draw(rig, slice()).has_gaps; });
  EXPECT_GE(middle_value(draw(rig, slice())), 1000);
  EXPECT_TRUE(regions.loading());
  gate->set(nullptr);
  EXPECT_EQ(middle_value(finished([&] { return slice(); })), scattered({48, 40, 3}));
}

TEST_P(Regions, WhatIsPendingOrHasFailedLooksLikeNoValue) {
  open_in_chunks(1);
  const auto is_grey = [](std::uint32_t colour) { return (colour & 255) == (colour >> 16 & 255); };
  // The survey has read other slices.
  rig.scene.view = {.crosshair = Double3{0.5, 0.5, 20.5}, .zoom = {20, 20, 20}};
  gate->set([](int /*level*/, const Int3& /*cell*/) { return Gate::Fate::held; });
  const Drawn pending = draw(rig, slice());
  EXPECT_TRUE(pending.has_gaps && !is_grey(middle_colour(pending)));

  gate->set([](int /*level*/, const Int3& cell) {
    return cell == Int3{3, 2, 1} ? Gate::Fate::failed : Gate::Fate::served;
  });
  const Drawn failed = finished([&] { return slice(); });
  EXPECT_TRUE(failed.has_gaps && !is_grey(middle_colour(failed)));
  EXPECT_NE(middle_colour(failed), middle_colour(pending));
  EXPECT_TRUE(is_grey(failed.backend->download(failed.colours)[0]));
  rig.engine.update();
  EXPECT_THAT(rig.notices(), HasSubstr("chunk 3×2×1: rotten"));
}

TEST_P(Regions, RequestsOutliveASmallMoveAndEndWithALargeOne) {
  open_in_chunks(1);
  gate->set([](int /*level*/, const Int3& /*cell*/) { return Gate::Fate::held; });
  gate->started = 0;
  rig.scene.view = {.crosshair = Double3{0.5, 0.5, 20.5}, .zoom = {20, 20, 20}};
  slice();
  // Its region is 32 voxels wide and high.
  rig.update_until([&] { return gate->started == 4; });
  rig.scene.view.crosshair = {0.5, 0.5, 21.5};
  slice();
  rig.scene.view.crosshair = {0.5, 0.5, 70.5};
  slice();
  rig.update_until([&] { return gate->cancelled == 4 && gate->started >= 8; });
  EXPECT_EQ(gate->started, 8);
}

TEST(RegionChoice, WithoutAPyramidItSkipsNoMoreVoxelsThanItMust) {
  const ChunkGrid grid{{100'000, 100'000, 100'000}, {side, side, side}, 4};
  const auto array = std::make_shared<ChunkedArray>(
      grid, std::make_unique<GatedReader>(grid, 0, scattered, std::make_shared<Gate>()));
  const VoxelView view{storage_of(array),
                       packed_layout({100'000, 100'000, 100'000}, DType::float32)};
  for (const double width : {100.0, 700.0, 3000.0, 40'000.0}) {
    const RegionPlan plan = choose_region(view,
                                          {.low = {50'010, 50'010, 7.5},
                                           .high = {50'010 + width, 50'010 + width, 7.5},
                                           .detail = dvec3(1)},
                                          64 << 20);
    EXPECT_LE(blocks_of(plan).size(), 1024) << width;
    EXPECT_LE(static_cast<double>(std::ranges::max(plan.step)), width < 500 ? 1 : width / 12)
        << width;
  }
}

TEST_P(Regions, The3dViewRefinesWhenItIsZoomedIn) {
  open_in_chunks(3);
  rig.scene.rendering.mode = RayMode::mip;
  const auto rays = [&] { return regions.for_volume(rig.scene, rig.shown, view_size); };
  EXPECT_EQ(middle_value(finished(rays)), 1000);
  EXPECT_EQ(regions.detail(), "level 1");
  rig.scene.rendering.camera.zoom = 6;
  EXPECT_THAT(middle_value(finished(rays)), AllOf(testing::Gt(100), testing::Lt(251)));
  EXPECT_EQ(regions.detail(), "the middle only");
}

TEST_P(Regions, AVolumeBecomesOneTextureOnceThereIsRoom) {
  open_in_chunks(2);
  EXPECT_TRUE(rig.shown.layers[0].statistics->is_of_parts());
  cache::set_budget(64 << 20);
  rig.engine.settle();
  const ShownLayer& layer = rig.shown.layers[0];
  ASSERT_FALSE(layer.is_in_chunks());
  EXPECT_TRUE(layer.statistics->exact());
  EXPECT_EQ(layer.textures.gpu != nullptr, GetParam() == "cuda");
  EXPECT_EQ(values_of(layer.view), values_of(volume_of(dims, DType::float32, scattered).view()));
}

TEST_P(Regions, TheSearchGoesThroughAVolumeThatIsNotInMemory) {
  static constexpr Int3 hole{dims[0] - 2, 3, dims[2] - 1};
  const ChunkGrid grid{{dims[2], dims[1], dims[0]}, {side, side, side}, 4};
  const ValueAt values = [](const Int3& at) {
    return at == hole ? NAN : (at[2] == 1 ? INFINITY : 0);
  };
  open(rig, {.storage = storage_of(std::make_shared<ChunkedArray>(
                 grid, std::make_unique<GatedReader>(grid, 0, values, gate))),
             .layout = packed_layout(dims, DType::float32)});
  ASSERT_TRUE(rig.shown.layers[0].is_in_chunks());
  Progress unwatched;
  EXPECT_EQ(find_landmark(Landmark::first_nan, rig.shown.layers[0], {}, false, unwatched).position,
            to_vec(hole) + 0.5);
}

TEST_P(Regions, TheTableOfLabelsIsTheSameAsOfVolumesInMemory) {
  const auto figures_in = [](EngineRig& in) {
    Progress unwatched;
    const MeasuredLayer values(in.scene.layer(), in.shown.layers[0]);
    in.scene.layer().is_labels = true;
    in.engine.settle();
    MeasureRequest request = measure_request({Measure::labels}, in.scene, in.shown);
    // The same voxels, moved, stand for a scan.
    request.layers[0] = values;
    request.layers[0].from_reference.offset = {3, -2, 5};
    request.layers[0].data = prepare({values.data->recipe.stored, {}}, {}, false, unwatched);
    std::vector<std::array<double, 4>> figures;
    const Measurement table = measure(request, unwatched);
    figures.reserve(table.rows.size());
    for (const MeasuredRow& row : table.rows)
      figures.push_back({static_cast<double>(row.voxels()), row.median, row.values.summary().min,
                         std::round(1e6 * row.values.summary().mean)});
    return figures;
  };
  open_in_chunks(1);
  EngineRig whole(options());
  open(whole, volume_of(dims, DType::float32, scattered));
  const auto figures = figures_in(rig);
  ASSERT_TRUE(rig.shown.layers[0].is_in_chunks());
  EXPECT_EQ(figures.size(), 250);
  EXPECT_EQ(figures, figures_in(whole));
}

}  // namespace
}  // namespace voxscope::test
