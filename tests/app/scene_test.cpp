#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include <set>

#include "scene/comparison.hpp"
#include "scene/navigation.hpp"
#include "session/lesson_facts.hpp"
#include "tests/fuzz/mutations.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;

TEST(SceneFile, Version1OpensWhole) {
  const std::string text = read_file(source_path("tests/data/scene-1.json"));
  const Scene scene = scene_from_json(text);
  const Layer& first = scene.layers.at(0);
  EXPECT_EQ(first.source.raw.value().row_pitch, 1024);
  EXPECT_EQ(first.sampler.address[2], Address::border);
  EXPECT_EQ(first.sampler.border, -INFINITY);
  EXPECT_EQ(first.material.transfer.value().size(), 2);
  EXPECT_EQ(scene_from_json(scene_to_json(scene)), scene);

  // Each value of the old file is in the new one, under its new key.
  const json old = json::parse(text).flatten();
  const json now = json::parse(scene_to_json(scene)).flatten();
  const std::vector<std::pair<std::string, std::string>> moves{
      {"/source", "/layers/0/source"},
      {"/reinterpretation", "/layers/0/reinterpretation"},
      {"/component", "/layers/0/component"},
      {"/sampler", "/layers/0/sampler"},
      {"/contrast", "/layers/0/contrast"},
      {"/rendering/preset", "/layers/0/material/preset"},
      {"/rendering/transfer", "/layers/0/material/transfer"},
      {"/rendering/iso_value", "/layers/0/material/iso_value"},
      {"/comparison/mode", "/layers/1/blend"},
      {"/comparison/second", "/layers/1/source"},
      {"/comparison/sampler", "/layers/2/sampler"},
      {"/comparison/split", "/view/split"},
      {"/view/ruler", "/markups/0/ruler"}};
  for (const auto& [key, value] : old.items()) {
    std::string moved = key;
    for (const auto& [from, to] : moves) {
      if (key.starts_with(from)) moved = to + key.substr(from.size());
    }
    if (key != "/voxscope_scene") EXPECT_EQ(now.value(moved, json("absent")), value) << key;
  }
}

TEST(SceneFile, EachComparisonOfVersion1BecomesLayers) {
  for (const CompareMode mode : all_values<CompareMode>()) {
    for (const std::string second : {"null", R"({"path": "b.npy"})"}) {
      const Scene scene = scene_from_json(
          fmt::format(R"({{"voxscope_scene": 1, "comparison": {{"mode": "{}", "second": {}}}}})",
                      name_of(mode), second));
      EXPECT_EQ(compare_mode(scene), mode);
      EXPECT_EQ(scene.layers.size(), mode == CompareMode::off && second == "null" ? 1 : 2);
      EXPECT_EQ(scene.layers.back().source.path == "b.npy", second != "null");
    }
  }
}

TEST(SceneFile, Version2OpensWhole) {
  const std::string text = read_file(source_path("tests/data/scene-2.json"));
  const json now = json::parse(scene_to_json(scene_from_json(text))).flatten();
  const json old = json::parse(text).flatten();
  for (const auto& [key, value] : old.items())
    EXPECT_EQ(now.value(key, json("absent")), key == "/voxscope_scene" ? json(3) : value) << key;
}

TEST(SceneFile, TheRulerBoxAndSphereOfVersion2BecomeMarkups) {
  const Scene scene = scene_from_json(R"({"voxscope_scene": 2, "view": {"axis": 1,
      "ruler": [[1, 2, 3], [4, 5, 6]], "box": {"first": [1, 1, 1], "last": [2, 3, 4]},
      "sphere": {"centre": [7, 8, 9], "radius": 2.5}}})");
  EXPECT_THAT(scene.markups,
              ElementsAre(Markup{.name = "Ruler 1", .ruler = Ruler{{{1, 2, 3}, {4, 5, 6}}}},
                          Markup{.name = "Box 1", .box = Box{{1, 1, 1}, {2, 3, 4}}},
                          Markup{.name = "Sphere 1", .sphere = Sphere{{7, 8, 9}, 2.5}}));
  EXPECT_EQ(scene_from_json(scene_to_json(scene)), scene);
  EXPECT_TRUE(scene_from_json(R"({"voxscope_scene": 2, "view": {"ruler": null}})").markups.empty());
}

TEST(SceneFile, MovesWithItsFolder) {
  const Folder folder;
  save_scene(scene_for({.path = folder.write("old/data/a.npy", "x")}), folder / "old/scene.json",
             {});
  std::filesystem::rename(folder / "old", folder / "new");
  EXPECT_EQ(read_file(load_scene(folder / "new/scene.json").layer().source.path), "x");
}

TEST(SceneFile, MistakesAreNamed) {
  const auto problem = [](const std::string& text) {
    return refusal([&] { scene_from_json(text); });
  };
  EXPECT_THAT(problem(R"({"voxscope_scene": 4})"), HasSubstr("version \"4\""));
  EXPECT_THAT(problem(R"({"voxscope_scene": 3, "markups": [{}]})"), HasSubstr("one of ruler"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 2, "layers": []})"), HasSubstr("1 to 16 layers"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 2, "chosen": 1})"), HasSubstr("chosen"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 2, "layers": [{}, {"opacity": 2}]})"),
              HasSubstr("layers[1].opacity"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 1, "view": {"axis": 3}})"),
              HasSubstr("view.axis must be from 0 to 2"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 1, "sampler": {"filtre": 1}})"),
              HasSubstr("sampler.filtre"));
  EXPECT_THAT(problem(R"({"voxscope_scene": 1, "sampler": {"filter": "cubic"}})"),
              HasSubstr("point, linear"));
  EXPECT_THAT(problem(std::string(100000, '[')), HasSubstr("nests"));
  EXPECT_EQ(problem("\xEF\xBB\xBF{\"voxscope_scene\": 1}\r\n"), "");
}

TEST(Parsers, SurviveSeededMutations) { EXPECT_GT(fuzz_parsers(1500, 1), 300); }

/// Where on the screen a step in right, anterior and superior goes.
dvec2 screen_step(const Affine& affine, Orientation orientation, std::size_t axis,
                  const dvec3& ras) {
  Volume volume = counting_volume({5, 6, 7});
  volume.geometry = {.kind = Geometry::Kind::anatomical, .affine = affine};
  const ViewSettings view{.orientation = orientation};
  const Viewport viewport(Space(grid_of(volume), view), view, axis, 2, {400, 400});
  const auto at = [&](double x, double y) {
    return grid_of(volume).world(viewport.position_at({x, y}));
  };
  return {dot(normalize(at(1, 0) - at(0, 0)), ras), dot(normalize(at(0, 1) - at(0, 0)), ras)};
}

TEST(Anatomy, LeftAndRightHoldForAnyAffine) {
  const std::vector<Affine> affines{{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                    {{{-2, 0, 0, 9}, {0, 1, 0, 0}, {0, 0, 3, 0}}},
                                    {{{0, 0, -1, 0}, {-1, 0, 0, 0}, {0, -4, 0, 5}}},
                                    {{{0.8, -0.6, 0.4, 0}, {0.6, 0.8, 0, 0}, {0, 0.5, -2, 0}}}};
  const auto is = [](const dvec2& step, double x, double y) {
    return length(step - dvec2(x, y)) < 1e-9;
  };
  for (const Affine& affine : affines) {
    for (const std::size_t axis : {1UL, 2UL}) {
      EXPECT_TRUE(is(screen_step(affine, Orientation::radiological, axis, {1, 0, 0}), -1, 0));
      EXPECT_TRUE(is(screen_step(affine, Orientation::neurological, axis, {1, 0, 0}), 1, 0));
    }
    EXPECT_TRUE(is(screen_step(affine, Orientation::radiological, 2, {0, 1, 0}), 0, -1));
    EXPECT_TRUE(is(screen_step(affine, Orientation::radiological, 1, {0, 0, 1}), 0, -1));
    EXPECT_TRUE(is(screen_step(affine, Orientation::radiological, 0, {0, 1, 0}), -1, 0));
  }
}

TEST(Anatomy, StorageOrderIsLabelledByWhereItsAxesPoint) {
  Volume volume = counting_volume({5, 6, 7});
  volume.geometry = {.kind = Geometry::Kind::anatomical,
                     .affine = {{{0, 0.7, 0.7, 0}, {-1, 0, 0, 0}, {0, -0.8, 0.8, 0}}}};
  const Space space(grid_of(volume), {.orientation = Orientation::storage});
  EXPECT_EQ(space.direction_label(space.stack(2).right), "P");
  EXPECT_EQ(space.direction_label(space.stack(2).down), "IR");
}

TEST(Navigation, ScrubbingLeavesTheVolumeOnlyWhenTheOutsideShows) {
  const Volume volume = counting_volume({5, 6, 7});
  Scene scene;
  const auto scrubbed = [&](double slices) {
    scrub(scene, Space(grid_of(volume), scene.view), 2, slices);
    return Space(grid_of(volume), scene.view).shown_index(2);
  };
  EXPECT_EQ(scrubbed(100), 6);
  scene.set_address({Address::wrap, Address::wrap, Address::wrap});
  EXPECT_EQ(scrubbed(2), 8);
  EXPECT_EQ(scrubbed(-9.25), -1.25);
}

TEST(Lessons, BothStatesGiveTheRightAnswer) {
  // The lesson, the fact, and its value when broken and when fixed.
  const std::vector<std::array<std::string, 4>> answers{
      {"wrap-needs-normalized", "texel", "(71, 11, 20)", "(11, 11, 20)"},
      {"all-ones", "value", "0.25", "1"},
      {"output-equals-input", "value", "83", "83.25"},
      {"half-texel", "value", "0.85", "1.5"},
      {"eight-bit-weights", "value", "1.1015625", "1.1015625"},
      {"eight-bit-weights", "exact", "1.1", "1.1"},
      {"sixteen-bit-results", "real", "12", "11.5"},
      {"filtering-integers", "status", "cudaErrorInvalidFilterSetting", "cudaSuccess"},
      {"third-address-mode", "texel", "(2, 3, 0)", "(2, 3, 3)"},
      {"coordinate-units", "texel", "(71, 55, 39)", "(36, 28, 20)"},
      {"comma-operator", "written", "4", "24"},
      {"block-too-large", "written", "0", "24"},
      {"huge-grid", "threads", "28,991,029,248", "216"},
      {"loop-and-block", "writes_each", "8", "1"},
      {"truncating-division", "written", "0", "3,200"},
      {"no-guard", "strays_a_row", "28", "0"},
      {"axis-order", "value", "1", "6"},
      {"struct-fields", "missed", "1", "0"},
      {"struct-fields", "spilled", "3", "0"},
      {"struct-fields", "overrun", "1", "0"},
      {"pitch", "pitch", "640", "1024"},
      {"layers-do-not-blend", "value", "21", "13"},
      {"mipmaps", "level", "0", "2"},
      {"pitch2d", "status", "cudaErrorInvalidValue", "cudaSuccess"},
      {"tex1d-border", "value", "2", "4"},
      {"race", "writes_each", "4", "1"},
      {"out-of-bounds", "strays", "24", "0"},
      {"uninitialized-read", "written", "768", "1,000"}};
  std::set<std::string> checked;
  for (const auto& [name, fact, broken, fixed] : answers) {
    const Lesson& lesson = lesson_named(name);
    const LessonText text(lesson);
    EXPECT_EQ(text.facts("broken").at(fact), broken) << name;
    EXPECT_EQ(text.facts("fixed").at(fact), fixed) << name;
    EXPECT_NE(lesson.states.at("broken").scene, lesson.states.at("fixed").scene) << name;
    for (const auto& [state, content] : lesson.states) {
      EXPECT_THAT(text.fill(lesson.symptom + content.outcome + content.code, text.facts(state)),
                  testing::Not(HasSubstr("$")));
    }
    checked.insert(name);
  }
  EXPECT_EQ(checked.size(), lessons().size());
  EXPECT_EQ(LessonText(lesson_named("all-ones")).facts("asked").at("value"), "1");
  EXPECT_EQ(LessonText(lesson_named("all-ones")).facts("broken").at("call"), "tex2D(0, 0)");
  const auto& records = lesson_named("struct-fields").states;
  EXPECT_NE(records.at("broken").scene.layer().source, records.at("fixed").scene.layer().source);
}

TEST(SceneFiles, NullMeansAutomaticForEveryKey) {
  EXPECT_EQ(scene_from_json(R"({"voxscope_scene": 3, "view": null, "frame": null,
                                "layers": [{"name": null, "opacity": null, "contrast": {"map": null}}]})"),
            Scene{});
}

}  // namespace
}  // namespace voxscope::test
