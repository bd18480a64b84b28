// Pictures of several layers are the same on each back end and instruction set.
#include <random>

#include "engine/workloads.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

class Pictures : public OnBackend {
 protected:
  static void expect_the_same_everywhere(EngineRig& rig);
};
ON_BOTH_BACKENDS(Pictures);

void shuffle(Scene& scene, std::mt19937& random) {
  const auto pick = [&](auto& value) {
    value = all_values<std::remove_reference_t<decltype(value)>>()
        [random() % names_of<std::remove_reference_t<decltype(value)>>.size()];
  };
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  for (Layer& layer : scene.layers) {
    pick(layer.contrast.map);
    pick(layer.labels.fill);
    pick(layer.blend);
    if (one_in(2)) layer.blend = Blend::over;
    layer.opacity = static_cast<double>(random() % 11) / 10;
    layer.contrast.logarithmic = one_in(3);
    layer.contrast.gamma = one_in(2) ? 1 : 0.6;
    layer.labels.hidden = one_in(3) ? std::vector<Label>{2, 87} : std::vector<Label>();
  }
  scene.chosen = random() % scene.layers.size();
  scene.view.tilt = {static_cast<double>(random() % 40), 0, 10};
  scene.view.zoom.fill(one_in(3) ? 25 : 1);
  scene.view.show_outside = one_in(2);
  scene.slice_outlines = one_in(4);
  scene.slice_launch.grid = one_in(5) ? std::optional(Int3{9, 3, 1}) : std::nullopt;
  scene.volume_launch = {.enabled = one_in(5),
                         .launch = {.block = {5, 7, 9}, .grid = Int3{7, 3, 3}},
                         .guarded = false,
                         .outlines = true};
  pick(scene.rendering.mode);
  pick(scene.rendering.clip);
  pick(scene.rendering.slices);
}

void Pictures::expect_the_same_everywhere(EngineRig& rig) {
  rig.scene.view.arrangement = Arrangement::four;
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    shuffle(rig.scene, random);
    const PictureJob slice = rig.slice_job({300, 70});
    for (const PictureJob& job : {slice, volume_picture(rig.scene, rig.shown, {48, 40})}) {
      ASSERT_EQ(job.is_all_on_gpu(), backend().is_gpu() && !job.parts.empty());
      PictureJob plain = job;
      for (PicturePart& part : plain.parts) {
        part.textures.gpu = nullptr;
        part.bricks = nullptr;
      }
      const std::vector<std::uint32_t> expected = rig.pixels_of(plain);
      on_each_path([&] { EXPECT_TRUE(rig.pixels_of(job) == expected) << "round " << round; });
    }
  }
  EXPECT_EQ(rig.engine.backends().gpu() != nullptr, backend().is_gpu());
}

TEST_P(Pictures, OfThreeLayersAreTheSameEverywhere) {
  EngineRig rig({.backend = GetParam() == "cuda" ? BackendChoice::cuda : BackendChoice::cpu});
  std::vector<std::string> paths;
  for (const Volume& volume : three_layers(30)) {
    const double size = volume.geometry.spacing()[0];
    paths.push_back(rig.folder.write(
        fmt::format("{}.nii", paths.size()),
        nifti_of(volume, {{{size, 0, 0, 0}, {0, size, 0.1, 0}, {0, 0, size, 0}}})));
  }
  rig.open(paths);
  ASSERT_EQ(rig.scene.layers.size(), 3);
  rig.scene.layers[2].is_labels = true;
  rig.scene.layers[2].labels.table =
      rig.folder.write("names.txt", "100 a 1 2 3 0\n130 b 200 100 0 0\n");
  expect_the_same_everywhere(rig);
}

TEST_P(Pictures, OfOverlapsLongLabelsAndHugeValuesAreTheSameEverywhere) {
  EngineRig rig({.backend = GetParam() == "cuda" ? BackendChoice::cuda : BackendChoice::cpu});
  const Path files = source_path("tests/data/ordinary-files");
  const Volume huge = volume_of({12, 10, 6}, DType::float64, [](const Int3& at) {
    return std::ldexp(static_cast<double>(at[0] * at[1] - at[2]), at[0] == 3 ? 1000 : 300);
  });
  rig.open({files / "seg-nrrd-layers/overlapping.seg.nrrd",
            rig.folder.write("huge.npy", npy_of(huge)),
            files / "labels-over-32-bits/ids.ome.zarr"});
  for (Layer& layer : rig.scene.layers) layer.placement.alignment = Alignment::stretch;
  rig.scene.layers[2].is_labels = true;
  for (const std::optional<Label> only : {std::optional<Label>(), std::optional<Label>(1)}) {
    rig.scene.layers[0].labels.only = only;
    expect_the_same_everywhere(rig);
  }
}

}  // namespace
}  // namespace voxscope::test
