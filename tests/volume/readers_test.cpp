// tests/data/make wrote the fixtures with each format's usual Python library.
#include <nlohmann/json.hpp>

#include <random>

#include "tests/support/support.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/reader.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;

std::string triple(const json& values) {
  return fmt::format("{},{},{}", values[0].dump(), values[1].dump(), values[2].dump());
}

void expect_close(const json& found, const json& expected, double tolerance) {
  if (expected.is_number() && found.is_number()) {
    EXPECT_NEAR(found.get<double>(), expected.get<double>(),
                tolerance * std::abs(expected.get<double>()) + (tolerance > 1e-4 ? 1e-3 : 0));
  } else if (expected.is_array() && found.is_array() && found.size() == expected.size()) {
    for (std::size_t i = 0; i < expected.size(); ++i)
      expect_close(found[i], expected[i], tolerance);
  } else {
    EXPECT_EQ(found, expected);
  }
}

std::vector<std::string> info_command(const Path& folder, const json& entry) {
  const Path path = folder / entry["path"].get<std::string>();
  std::vector<std::string> command{
      "info", entry.contains("open") ? path / entry["open"].get<std::string>() : path, "--json"};
  if (entry.contains("dataset")) command.insert(command.end(), {"--dataset", entry["dataset"]});
  for (const json& option : entry.value("options", json::array())) command.push_back(option);
  if (const json raw = entry.value("raw_options", json()); !raw.is_null()) {
    command.insert(command.end(),
                   {"--dims", triple(raw["dims"]), "--dtype", raw["dtype"], "--byte-order",
                    raw["byte_order"], "--offset", raw["offset"].dump()});
  }
  return command;
}

/// Returns what `voxscope info` says, having checked the probes and the notices.
json expect_probes(std::vector<std::string> command, const json& probes, const json& notices) {
  for (const json& probe : probes) command.insert(command.end(), {"--voxel", triple(probe["ijk"])});
  if (!probes.empty() && probes[0].contains("frame")) {
    command.insert(command.end(), {"--frame", probes[0]["frame"].dump(), "--component",
                                   probes[0]["component"].dump()});
  }
  const Finished finished = run_voxscope(command);
  EXPECT_EQ(std::ranges::count(finished.error, '\n'), notices.size()) << finished.error;
  for (const json& notice : notices)
    EXPECT_THAT(finished.error, HasSubstr(notice.get<std::string>()));
  json found = json::parse(finished.out.empty() ? "{}" : finished.out);
  for (std::size_t i = 0; i < probes.size(); ++i)
    expect_close(found["voxels"][i], probes[i]["value"], 1e-5);
  return found;
}

/// One case of an expected.json, whose keys tests/data/README.md describes.
void expect_case(const Path& folder, const json& entry) {
  const std::vector<std::string> command = info_command(folder, entry);
  SCOPED_TRACE(testing::PrintToString(command));
  if (entry.contains("refused")) {
    EXPECT_THAT(run_voxscope(command),
                testing::FieldsAre(1, "", HasSubstr(entry["refused"].get<std::string>())));
    return;
  }
  const json notices = entry.value("notices", json::array());
  json found = expect_probes(command, entry.value("probes", json::array()), notices);
  for (const char* key : {"dims", "frames", "components", "dtype", "spacing", "spacing_unit",
                          "origin", "min", "max", "mean", "nan_count"}) {
    SCOPED_TRACE(key);
    if (entry.contains(key)) expect_close(found[key], entry[key], 1e-5);
  }
  for (const char* key : {"affine", "ras_affine"}) {
    if (entry.contains(key)) expect_close(found[key], entry[key], 1.1e-4);
  }
  if (entry.contains("extra_probe"))
    expect_probes(command, json::array({entry["extra_probe"]}), notices);
}

json cases_in(const Path& folder) { return json::parse(read_file(folder / "expected.json")); }

Path fixtures() { return source_path("tests/data/volumes"); }

TEST(Readers, OurFixturesHaveTheirValuesAndGeometry) {
  for (const json& entry : cases_in(fixtures())) expect_case(fixtures(), entry);
}

TEST(Readers, OddFilesHaveTheirValuesAndGeometry) {
  const Folder unpacked;
  const Path folder = source_path("tests/data/odd-files");
  for (json entry : cases_in(folder)) {
    if (entry.contains("unpacked_size")) {
      const Path path = entry["path"].get<std::string>();
      std::string content(entry["unpacked_size"].get<std::size_t>(), '\0');
      decompress_block(Codec::lzma, MappedFile(folder / path).bytes(),
                       std::as_writable_bytes(std::span(content)));
      entry["path"] = unpacked.write(path.stem(), content);
    }
    expect_case(folder, entry);
  }
}

TEST(Readers, RealFilesHaveTheirValuesAndGeometry) {
  const char* given = std::getenv("VOXSCOPE_SAMPLE_VOLUMES");
  const Path folder = given != nullptr ? Path(given) : source_path("../shared/volumes");
  if (!exists(folder / "expected.json"))
    GTEST_SKIP() << "set VOXSCOPE_SAMPLE_VOLUMES to a folder with an expected.json";
  for (const json& entry : cases_in(folder)) expect_case(folder, entry);
}

TEST(Readers, ZarrStoresHaveTheirValuesAndGeometry) {
  const Path folder = source_path("tests/data/zarr");
  for (const json& entry : cases_in(folder)) expect_case(folder, entry);
}

TEST(Readers, ConventionsAreReadAsTheirOwnLibrariesWriteThem) {
  const Path folder = source_path("tests/data/conventions");
  for (const json& entry : cases_in(folder)) expect_case(folder, entry);
}

TEST(Readers, OthersZarrStoresHaveTheirValuesAndGeometry) {
  const Path folder = source_path("../shared/zarr");
  if (!exists(folder / "expected.json")) GTEST_SKIP() << "needs " << folder;
  for (const json& entry : cases_in(folder)) expect_case(folder, entry);
}

/// Each takes a share of the fixtures, so that they can run side by side.
class DamagedFiles : public testing::TestWithParam<std::size_t> {
 public:
  static constexpr std::size_t shares = 4;

 protected:
  void SetUp() override {
    const std::vector<Path> all = files_in(fixtures());
    for (std::size_t i = GetParam(); i < all.size(); i += shares) originals.push_back(all[i]);
  }
  [[nodiscard]] std::string write_as(const Path& original, std::string_view content) const {
    return folder.write(original.filename() / original.filename(), content);
  }

  Folder folder;
  std::vector<Path> originals;
};
INSTANTIATE_TEST_SUITE_P(Readers, DamagedFiles,
                         testing::Range<std::size_t>(0, DamagedFiles::shares));

TEST_P(DamagedFiles, ATruncatedOneIsRefusedByNameOrIsWhole) {
  int refused = 0;
  for (const Path& original : originals) {
    const std::string content = read_file(original);
    Volume intact;
    if (!refusal([&] { intact = snapshot(open({.path = write_as(original, content)})); }).empty())
      continue;
    for (const std::size_t size : {std::size_t{0}, std::size_t{9}, content.size() / 3,
                                   content.size() * 2 / 3, content.size() - 20}) {
      const std::string path = write_as(original, content.substr(0, size));
      // Some formats end in bytes that the voxels do not need, or in another array.
      const std::string message = refusal([&] {
        const Volume volume = open({.path = path});
        if (volume.choices.size() < intact.choices.size() &&
            values_of(volume.view()) != values_of(intact.view())) {
          EXPECT_THAT(texts_of(volume.notices), testing::Contains(HasSubstr("truncated")))
              << path << size;
        } else {
          EXPECT_EQ(values_of(volume.view()), values_of(intact.view())) << path << size;
        }
      });
      if (!message.empty()) EXPECT_THAT(message, HasSubstr(path));
      refused += message.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 50);
}

TEST_P(DamagedFiles, ACorruptOneGivesAnErrorOrAVolumeThatCanBeRead) {
  std::mt19937 random(5);
  int refused = 0;
  for (const Path& original : originals) {
    for (int round = 0; round < 12; ++round) {
      std::string content = read_file(original);
      for (int flips = 0; flips < 4; ++flips)
        content[random() % std::min<std::size_t>(content.size(), 900)] =
            static_cast<char>(random());
      const std::string path = write_as(original, content);
      const std::string message = refusal([&] {
        const Volume volume = open({.path = path});
        const Layout& layout = volume.layout;
        ASSERT_LE(layout.offset + span_bytes(layout), volume.storage->size()) << path;
        // Every voxel of the last frame is read, and the last of them lies within their range.
        const VoxelView last = volume.view(layout.frames - 1, layout.components - 1);
        Progress unwatched;
        const Summary summary = summarize(last, unwatched);
        const double value =
            last.real({layout.dims[0] - 1, layout.dims[1] - 1, layout.dims[2] - 1});
        EXPECT_TRUE(!std::isfinite(value) || (summary.min <= value && value <= summary.max))
            << path;
      });
      refused += message.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 50);
}

TEST(Readers, AHeaderThatClaimsTooMuchIsRefusedUnderAMemoryCap) {
  const Folder folder;
  std::string nifti =
      nifti_of(counting_volume({2, 2, 2}), {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
  nifti.replace(42, 6, bytes_of<std::int16_t>({2000, 2000, 2000}));
  const std::string nrrd =
      "NRRD0004\ntype: float\ndimension: 3\nsizes: 2000 2000 2000\nendian: little\nencoding: ";
  for (const std::string& path :
       {folder.write("a.nii", nifti), folder.write("a.nii.gz", gzipped(nifti)),
        folder.write("a.nrrd", nrrd + "gzip\n\n" + gzipped("1234")),
        folder.write("b.nrrd", nrrd + "ascii\n\n1 2 3"),
        folder.write("a.mha",
                     "NDims = 3\nDimSize = 2000 2000 2000\nElementType = "
                     "MET_FLOAT\nElementDataFile = LOCAL\n1234"),
        folder.write(
            "a.vtk",
            "# vtk DataFile Version 3.0\n\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2000 2000 "
            "2000\nPOINT_DATA 8000000000\nSCALARS s float\nLOOKUP_TABLE default\n1234")}) {
    const Finished finished =
        run({"sh", "-c", R"(ulimit -v 4000000 && exec "$0" info "$1")", voxscope_binary(), path});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.error, AllOf(HasSubstr(path), HasSubstr("2000×2000×2000 float32 needs")));
  }
}

TEST(Readers, NamesAndLineEndingsDoNotMatter) {
  const Folder folder;
  const Volume counting = counting_volume({3, 2, 2}, DType::int16);
  folder.write("däta 1.raw", counting.storage->text());
  for (const std::string& path :
       {folder.write("Größe {0} %s.NPY", npy_of(counting)),
        folder.write("no-ending", npy_of(counting)),
        folder.write("packed.npy.gz", gzipped(npy_of(counting))),
        folder.write("a.MHD",
                     "NDims = 3\r\nDimSize = 3 2 2\r\nElementType = MET_SHORT\r\nElementDataFile = "
                     "däta 1.raw\r\n"),
        folder.write("a.NHDR",
                     "NRRD0004\r\ntype: short\r\ndimension: 3\r\nsizes: 3 2 2\r\nendian: "
                     "little\r\nencoding: raw\r\ndata file: däta 1.raw")}) {
    EXPECT_EQ(values_of(open({.path = path}).view()), values_of(counting.view())) << path;
  }
}

TEST(Readers, NumberedDataFilesAreNotAFormatString) {
  const Folder folder;
  folder.write("%s%n01.raw", "ab");
  folder.write("%s%n02.raw", "cd");
  const std::string header = folder.write("a.nhdr",
                                          "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 1 "
                                          "2\nencoding: raw\ndata file: %s%n%02d.raw 1 2 1\n");
  EXPECT_THAT(values_of(open({.path = header}).view()), ElementsAre('a', 'b', 'c', 'd'));
}

TEST(Readers, AWrongChecksumIsCaught) {
  const Folder folder;
  std::string packed = gzipped(npy_of(counting_volume({64, 64, 64})));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(refusal([&] { open({.path = folder.write("a.npy.gz", packed)}); }),
              HasSubstr("checksum"));
}

TEST(Readers, ADeflateStreamInSmallReadsEndsWhereItsInputDoes) {
  const std::string content = npy_of(counting_volume({7, 6, 5}));
  const std::string gzip = gzipped(content);
  constexpr std::size_t header = 10;
  constexpr std::int64_t trailer = 8;
  const auto stream =
      Decompressor::bare_deflate(std::as_bytes(std::span(gzip)).subspan(header), {});
  std::string unpacked;
  for (char letter = 0; stream->read(std::as_writable_bytes(std::span(&letter, 1))) > 0;)
    unpacked += letter;
  EXPECT_EQ(unpacked, content);
  EXPECT_EQ(stream->input_left(), trailer);
}

class Series : public testing::Test {
 protected:
  void SetUp() override { copy(fixtures() / "tilted", folder.path()); }
  Folder folder;
};

TEST_F(Series, StrayFilesAndCopiesAreIgnored) {
  folder.write("notes.txt", "hello");
  folder.write("._IM1", std::string(300, '\0'));
  folder.write("IM1 (copy)", read_file(folder / "IM1"));
  EXPECT_EQ(values_of(open({.path = folder / "IM2"}).view()),
            values_of(open({.path = fixtures() / "tilted"}).view()));
}

TEST_F(Series, AMissingSliceIsPointedOut) {
  std::filesystem::remove(folder / "IM2");
  EXPECT_THAT(texts_of(open({.path = folder.path()}).notices),
              ElementsAre(HasSubstr("a slice may be missing")));
}

TEST_F(Series, ATruncatedSliceIsNamed) {
  std::filesystem::resize_file(folder / "IM3", std::filesystem::file_size(folder / "IM3") - 10);
  EXPECT_THAT(refusal([&] { open({.path = folder.path()}); }), HasSubstr("IM3: truncated"));
}

TEST_F(Series, ASliceThatIsCutAnywhereStopsIt) {
  const std::string whole = read_file(folder / "IM3");
  for (std::size_t size = 132; size < whole.size(); size += 14) {
    folder.write("IM3", whole.substr(0, size));
    EXPECT_THAT(refusal([&] { open({.path = folder.path()}); }), HasSubstr("IM3: ")) << size;
  }
}

TEST_F(Series, ADamagedFileOfAnotherSeriesOrOfNoneIsOnlyNamed) {
  const std::string other = read_file(fixtures() / "rescaled/x0.DCM");
  for (const std::size_t size : {std::size_t{0}, std::size_t{150}, other.size() - 10}) {
    folder.write("other.dcm", other.substr(0, size));
    EXPECT_THAT(texts_of(open({.path = folder.path()}).notices),
                ElementsAre(HasSubstr("other.dcm")))
        << size;
  }
}

TEST_F(Series, SeveralAreAChoice) {
  copy(fixtures() / "rescaled", folder.path());
  EXPECT_THAT(refusal([&] { open({.path = folder.path()}); }), HasSubstr("2 series"));
  const Volume own = open({.path = folder / "IM1"});
  EXPECT_EQ(own.layout.dtype, DType::int16);
  EXPECT_EQ(open({.path = folder.path(), .dataset = own.choices.at(1).key}).layout.dtype,
            DType::float32);
}

}  // namespace
}  // namespace voxscope::test
