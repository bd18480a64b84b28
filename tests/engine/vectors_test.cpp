#include "scene/vectors.hpp"

#include <glm/geometric.hpp>

#include "engine/pictures/vector_strokes.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

class Vectors : public testing::Test, public EngineRig {
 protected:
  /// `vector_at` takes a voxel.
  void show(const Geometry& geometry, VectorStyle style,
            const std::function<dvec3(const dvec3&)>& vector_at,
            const dmat3& vector_axes = dmat3(1)) {
    Volume volume = volume_of({3 * 21, 21, 21}, DType::float64, [&](const Int3& at) {
      return vector_at(to_vec(Int3{at[0] / 3, at[1], at[2]}))[static_cast<std::size_t>(at[0] % 3)];
    });
    volume.layout = packed_layout({21, 21, 21}, DType::float64, 1, 3);
    volume.geometry = geometry;
    volume.vector_axes = vector_axes;
    const auto feed = std::make_shared<Feed>();
    feed->replace(std::make_shared<Volume>(volume));
    Scene wanted = scene_for({.path = "v", .feed = feed});
    show_vectors(wanted.layer(), volume, style);
    engine.loader().open({.scene = wanted});
    engine.settle();
  }

  std::vector<Stroke> strokes(std::size_t axis) {
    Progress unwatched;
    const PlacedSlice slice(scene, shown, {.axis = axis, .size = {300, 200}});
    return trace_strokes(stroke_job(scene, shown, slice), unwatched);
  }
};

TEST_F(Vectors, ArrowsPointAlongTheWorldInAnyViewOfAnyGrid) {
  const dvec3 wind(1, -2, 0.5);
  const Geometry turned{.kind = Geometry::Kind::anatomical,
                        .affine = {{{0, -0.6, 2.4, 5}, {-2, 0, 0, 1}, {0, 0.8, 1.8, 0}}}};
  for (const Geometry& geometry : {Geometry::of_spacing({1, 3, 0.5}), turned}) {
    // The second is as a file in left, posterior and superior has it.
    for (const dmat3& axes : {dmat3(1), dmat3(-1, 0, 0, 0, -1, 0, 0, 0, 1)}) {
      show(
          geometry, VectorStyle::arrows, [&](const dvec3& /*voxel*/) { return axes * wind; }, axes);
      for (const Orientation orientation : all_values<Orientation>()) {
        for (const std::size_t axis : {0U, 1U, 2U}) {
          scene.view.orientation = orientation;
          scene.view.tilt = {axis == 1 ? 25.0 : 0, 0, 10};
          const Space space = shown.space(scene);
          const dmat3 to_world = geometry.axes() * space.to_positions();
          const dvec3 normal = normalize(to_world * space.stack(axis).normal);
          const std::vector<Stroke> arrows = strokes(axis);
          ASSERT_GT(arrows.size(), 3);
          for (const Stroke& arrow : arrows) {
            const dvec3 way = geometry.axes() * (arrow.points[1] - arrow.points[0]);
            ASSERT_NEAR(dot(normalize(way), normalize(wind - normal * dot(wind, normal))), 1, 1e-9);
          }
        }
      }
    }
  }
}

TEST_F(Vectors, ComponentsMayRunAlongTheArraysAxesFromTheSlowest) {
  show(Geometry::of_spacing({1, 2, 1}), VectorStyle::arrows,
       [](const dvec3& /*voxel*/) { return dvec3(0, 2, 1); });
  scene.layer().vectors.axes = VectorAxes::zyx;
  const Stroke arrow = strokes(2).at(0);
  EXPECT_NEAR(dot(normalize(arrow.points[1] - arrow.points[0]), normalize(dvec3(1, 1, 0))), 1,
              1e-9);
}

TEST_F(Vectors, TheStreamlinesOfAVortexAreCirclesThatEndAtANan) {
  show({}, VectorStyle::streamlines,
       [](const dvec3& at) { return dvec3(10 - at.y, at.x - 10, at.x < 1 ? NAN : 0); });
  const std::vector<Stroke> lines = strokes(2);
  ASSERT_GT(lines.size(), 3);
  EXPECT_TRUE(std::ranges::any_of(
      lines, [](const Stroke& it) { return it.points[0] == it.points.back(); }));
  for (const Stroke& line : lines) {
    const dvec3 centre(10.5);
    EXPECT_GT(cross(line.points[0] - centre, line.points[1] - centre).z, 0);
    for (const dvec3& point : line.points) {
      ASSERT_NEAR(distance(point, centre), distance(line.points[0], centre), 0.05);
      ASSERT_GE(point.x, 1.5);
    }
  }
}

}  // namespace
}  // namespace voxscope::test
