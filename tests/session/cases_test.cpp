// Going through the files of a folder, and back through what was done.
#include "session/cases/cases.hpp"

#include "scene/shading.hpp"
#include "session/cases/name_rule.hpp"
#include "session/history.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

using testing::IsEmpty;

TEST(NameRule, LeadsFromOneCasesNameToItsLabels) {
  const std::vector<std::array<std::string, 4>> examples{
      {"s01", "s01_seg", "s02", "s02_seg"},
      {"liver_9", "liver_9", "liver_10", "liver_10"},
      {"case001_0000", "case001", "case002_0000", "case002"},
      {"volume-3", "segmentation-3", "volume-12", "segmentation-12"},
      {"brain_t1_07", "brain_seg_07", "brain_t1_08", "brain_seg_08"},
      {"ct_07_img", "seg_07", "ct_08_img", "seg_08"},
      {"sub-1_run-1_bold", "sub-1_run-1_mask", "sub-1_run-2_bold", "sub-1_run-2_mask"},
      {"Zoë scan", "Zoë mask", "Åsa Berg scan", "Åsa Berg mask"},
      {"s1_t1", "s1_seg", "s1_t2", "none"},
      {"head", "atlas", "head", "none"}};
  for (const auto& [leader, follower, next, expected] : examples)
    EXPECT_EQ(NameRule(leader, follower).follower_of(next).value_or("none"), expected) << leader;
}

class Stepping : public testing::Test, protected EngineRig {
 protected:
  std::string scan(const std::string& name, double first, const Int3& dims = {6, 6, 6}) {
    return folder.write(name, nifti_of(counting_volume(dims, DType::float32, first), upright));
  }
  /// Returns what the user is told.
  std::string step(int count) {
    std::string told;
    cases.step(count);
    update_until([&] {
      told += refusal([&] {
        for (const Diagnostic& note : cases.update(engine)) told += note.text;
      });
      return !cases.is_busy();
    });
    engine.settle();
    return told;
  }
  [[nodiscard]] double first_value() const { return shown.layers[0].view.real({}); }

  Cases cases;
};

TEST_F(Stepping, KeepsTheViewAndTheContrastInTheOrderOfTheNames) {
  scan("s10.nii", 3000, {12, 12, 12});
  scan("S2.NII", 2000);
  folder.write("s3.txt", "no scan");
  folder.write(".s4.nii", "hidden");
  open({scan("s1.nii", 1000)});
  const Range window = window_of(scene.layer().contrast, *shown.layers[0].statistics);
  scene.view.crosshair = {1.5, 2.5, 4.5};
  scene.view.zoom[2] = 3;
  scene.layer().sampler.filter = Filter::point;
  EXPECT_THAT(step(-1), HasSubstr("no earlier file"));

  EXPECT_THAT(step(1), IsEmpty());
  EXPECT_EQ(first_value(), 2000);
  EXPECT_EQ(cases.place(), "2 of 3");
  EXPECT_EQ(scene.layer().contrast.window, window);
  EXPECT_EQ(scene.view.crosshair, (Double3{1.5, 2.5, 4.5}));
  EXPECT_EQ(scene.view.zoom[2], 3);
  EXPECT_EQ(scene.layer().sampler.filter, Filter::point);

  step(1);
  EXPECT_EQ(scene.view.crosshair, (Double3{3.5, 5.5, 9.5}));
  EXPECT_THAT(step(1), HasSubstr("no later file"));
  step(-5);
  EXPECT_EQ(first_value(), 1000);
}

TEST(CaseList, FindsCasesThatEachHaveAFolder) {
  using Names = std::vector<std::string>;
  // The open files, those of the next case, and others that lie about.
  const std::vector<std::array<Names, 3>> layouts{
      {{{"case_9/ct.nii", "case_9/seg.nii"}, {"case_10/ct.nii", "case_10/seg.nii"}, {}}},
      {{{"case_1/imaging.nii"}, {"case_3/imaging.nii"}, {"case_1/mask.nii", "case_2/notes.txt"}}},
      {{{"B_1/B_1_t1.nii", "B_1/B_1_seg.nii"},
        {"B_2/B_2_t1.nii", "B_2/B_2_seg.nii"},
        {"B_1/B_1_t2.nii"}}},
      {{{"p1/t1.nii", "pred/p1.nii"}, {"p2/t1.nii", "pred/p2.nii"}, {"p1/t2.nii", "p2/t2.nii"}}},
      {{{"sub-01/anat/sub-01_T1w.nii", "derivatives/sub-01/seg_01.nii"},
        {"sub-02/anat/sub-02_T1w.nii", "derivatives/sub-02/seg_02.nii"},
        {}}},
      {{{"left/ct.nii"}, {"right/ct.nii"}, {}}},
      {{{"images/a.nii", "labels/a.nii"}, {"images/b.nii", "labels/b.nii"}, {}}},
      {{{"run1/s1.nii"}, {"run1/s2.nii"}, {"run1/s3.nii", "run2/s1.nii"}}}};
  for (const auto& [present, next, others] : layouts) {
    const Folder folder;
    for (const Names& names : {present, next, others}) {
      for (const std::string& name : names) folder.write("data/" + name, "");
    }
    Names open{folder.write("atlas.nii", "")};
    for (const std::string& name : std::span(present).subspan(1))
      open.push_back(folder / ("data/" + name));
    const CaseList list = list_cases(folder / ("data/" + present[0]), open);
    const CaseList::Case found = list.at(list.present + 1);
    EXPECT_EQ(found.files.size(), present.size()) << present[0];
    for (std::size_t i = 0; i < present.size(); ++i)
      EXPECT_EQ(found.files.at(folder / ("data/" + present[i])).path, folder / ("data/" + next[i]));
  }
}

TEST(CaseList, IsKeptUntilItsFolderChanges) {
  const Folder folder;
  for (const char* name : {"s1.nii", "s1_seg.nii", "s2.nii", "s2_seg.nii", "s4.nii"})
    folder.write(name, "");
  last_write_time(folder.path(), last_write_time(folder.path()) - std::chrono::hours(1));
  const CaseList first = list_cases(folder / "s1.nii", {folder / "s1_seg.nii"});
  const CaseList second = list_cases(folder / "s2.nii", {folder / "s2_seg.nii"}, first);
  EXPECT_EQ(second.paths, first.paths);
  EXPECT_EQ(second.at(second.present + 1).files.at(folder / "s2_seg.nii").path,
            folder / "s4_seg.nii");
  folder.write("s3.nii", "");
  EXPECT_EQ(list_cases(folder / "s2.nii", {folder / "s2_seg.nii"}, second).paths->size(), 4);
}

TEST_F(Stepping, LabelsFollowTheirCaseAndNeverLieOnAnother) {
  for (const char* name : {"s2.nii", "s3.nii", "s3_seg.nii"}) scan(name, 0);
  open({scan("s1.nii", 0), scan("s1_seg.nii", 0), scan("atlas.nii", 0)});
  scene.layers[1].opacity = 0.25;
  EXPECT_THAT(step(1), AllOf(HasSubstr("no s2_seg.nii"), HasSubstr("atlas.nii stays")));
  EXPECT_THAT(names(), ElementsAre("s2.nii", "atlas.nii"));
  EXPECT_THAT(step(1), IsEmpty());
  EXPECT_THAT(names(), ElementsAre("s3.nii", "s3_seg.nii", "atlas.nii"));
  EXPECT_EQ(scene.layers[1].opacity, 0.25);
  EXPECT_EQ(cases.place(), "3 of 3");
}

TEST_F(Stepping, GetsPastADamagedFileAndShowsNoStaleOne) {
  folder.write("2.nii", "damaged");
  scan("3.nii", 3);
  scan("4.nii", 4);
  open({scan("1.nii", 1)});
  EXPECT_THAT(step(1), HasSubstr("2.nii"));
  EXPECT_EQ(first_value(), 1);
  step(1);
  EXPECT_EQ(first_value(), 3);
  update_until([&] { return cases.has_read_ahead(); });
  std::filesystem::remove(folder / "4.nii");
  scan("4.nii", 44, {5, 5, 5});
  step(1);
  EXPECT_EQ(first_value(), 44);
}

TEST_F(Stepping, TheNextCaseIsReadAheadAndEditsMadeMeanwhileStay) {
  scan("2.nii", 2);
  scan("3.nii", 3);
  open({scan("1.nii", 1)});
  {
    const Blockade blockade(engine.scheduler(), Priority::loading);
    cases.step(1);
    cases.update(engine);
    scene.layer().contrast.gamma = 2;
  }
  step(0);
  EXPECT_EQ(first_value(), 2);
  EXPECT_EQ(scene.layer().contrast.gamma, 2);
  update_until([&] { return cases.has_read_ahead(); });
}

class Undoing : public Stepping {
 protected:
  void note() {
    engine.settle();
    history.note(engine);
  }
  void undo() {
    history.undo(engine);
    note();
  }

  History history;
};

TEST_F(Undoing, EachEditIsAStepAndANewOneDropsThoseUndone) {
  open({"builtin:ramp"});
  scene.layer().sampler.border = NAN;
  note();
  note();
  EXPECT_FALSE(history.can_undo());
  scene.layer().contrast.gamma = 2;
  note();
  scene.volume_launch.launch.block = {1, 2, 3};
  note();
  undo();
  EXPECT_EQ(scene.volume_launch, VolumeLaunch{});
  EXPECT_EQ(scene.layer().contrast.gamma, 2);
  history.redo(engine);
  note();
  EXPECT_EQ(scene.volume_launch.launch.block, (Int3{1, 2, 3}));
  undo();
  undo();
  EXPECT_EQ(scene.layer().contrast.gamma, 1);
  scene.view.slab_layers = 3;
  note();
  EXPECT_FALSE(history.can_redo());
}

TEST_F(Undoing, BringsBackARemovedLayerAndAnEarlierFile) {
  open({scan("a.nii", 1), scan("b.nii", 2)});
  scene.layers[1].opacity = 0.3;
  note();
  engine.remove(1);
  note();
  open({scan("c.nii", 3)});
  note();
  undo();
  EXPECT_THAT(names(), ElementsAre("a.nii"));
  undo();
  EXPECT_THAT(names(), ElementsAre("a.nii", "b.nii"));
  EXPECT_EQ(scene.layers[1].opacity, 0.3);
  EXPECT_FALSE(history.can_undo());
  EXPECT_TRUE(history.can_redo());
}

}  // namespace
}  // namespace voxscope::test
