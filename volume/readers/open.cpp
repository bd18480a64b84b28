#include "volume/readers/open.hpp"

#include <algorithm>

#include "volume/builtin.hpp"
#include "volume/readers/payload.hpp"
#include "volume/readers/vector_math.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view head, std::size_t offset, std::string_view magic) {
  return head.size() >= offset && head.substr(offset).starts_with(magic);
}

struct Format {
  bool (*recognizes)(std::string_view head);
  std::string_view endings;
  Reader read;
  bool isolated;  ///< Whether a library that is not ours parses the file.
};

constexpr std::array<Format, 9> formats{{
    {[](std::string_view head) { return head.starts_with("\x93NUMPY"); }, ".npy", read_npy, false},
    {[](std::string_view head) {
       return has_at(head, 344, "n+1\0"sv) || has_at(head, 344, "ni1\0"sv) ||
              has_at(head, 4, "n+2\0"sv) || has_at(head, 4, "ni2\0"sv);
     },
     ".nii .hdr", read_nifti, false},
    {[](std::string_view head) { return head.starts_with("NRRD"); }, ".nrrd .nhdr", read_nrrd,
     true},
    {[](std::string_view head) { return head.starts_with("# vtk "); }, ".vtk", read_vtk, false},
    {[](std::string_view head) { return head.starts_with("\x89HDF"); }, ".h5 .hdf5 .hdf .nxs",
     read_hdf5, true},
    {has_dicom_magic, ".dcm .dicom .ima", read_dicom, true},
    {looks_like_tiff, ".tif .tiff .btf .tf8", read_tiff, true},
    {[](std::string_view head) { return has_at(head, 208, "MAP "); },
     ".mrc .mrcs .map .ccp4 .rec .st .ali", read_mrc, false},
    {[](std::string_view head) {
       return head.starts_with("ObjectType") || head.starts_with("NDims");
     },
     ".mha .mhd", read_metaimage, true},
}};

/// In lower case, and looking through ".gz".
std::string ending_of(const Path& path) {
  const Path name = lower_case(path.filename().native());
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

Volume read_folder(const ReadRequest& request) {
  const std::vector<Path> files = files_in(request.path);
  const bool is_tiff = files_starting_like(files, looks_like_dicom).empty() &&
                       !files_starting_like(files, looks_like_tiff).empty();
  return read_isolated(is_tiff ? read_tiff : read_dicom, request);
}

Volume read_file(ReadRequest request) {
  if (ending_of(request.path) == ".img") {
    if (const auto header = companion_file(request.path, ".hdr")) request.path = *header;
  }
  const std::string head = read_head(*Storage::map_file(request.path), 1024);
  const std::string ending = ending_of(request.path);
  const auto* format = std::ranges::find_if(
      formats, [&](const Format& candidate) { return candidate.recognizes(head); });
  if (format == formats.end()) {
    format = std::ranges::find_if(formats, [&](const Format& candidate) {
      return std::ranges::count(words(candidate.endings), ending) > 0;
    });
  }
  if (format != formats.end()) {
    return format->isolated ? read_isolated(format->read, request) : format->read(request);
  }
  if (ending != ".raw" && looks_like_dicom(head)) return read_isolated(read_dicom, request);
  throw RawLayoutNeeded(
      "it is in no format that voxscope knows. If it is a headerless file, give --dims x,y,z and "
      "--dtype");
}

Volume make_inline(const InlineVolume& given) {
  check_dims(given.dims);
  const std::int64_t count = voxel_count(given.dims);
  if (count > max_inline_voxels) refuse("more than {} voxels are written out", max_inline_voxels);
  std::vector<double> values = given.values;
  while (std::ssize(values) < count) values.push_back(values.empty() ? 0 : values.back() + 1);
  return make_volume(given.dims, given.dtype, values);
}

// A view built on a zero, infinite or flat voxel would show nothing.
void drop_unusable_geometry(Volume& volume) {
  using namespace vector_math;
  const auto usable = [](double size) { return size > 1e-15 && size < 1e15; };
  auto& [spacing, affine] = volume.geometry;
  if (spacing && !std::ranges::all_of(*spacing, usable)) {
    spacing.reset();
    volume.notices.emplace_back("The voxel size in the file is not usable, and is ignored.");
  }
  if (!spacing) volume.unit.clear();
  if (!affine) return;
  const auto column = [&rows = *affine](std::size_t j) {
    return Double3{rows[0][j], rows[1][j], rows[2][j]};
  };
  const Double3 sizes{length(column(0)), length(column(1)), length(column(2))};
  const double content = std::abs(dot(column(0), cross(column(1), column(2))));
  if (!std::ranges::all_of(sizes, usable) || !usable(length(column(3)) + 1) ||
      content < 1e-4 * sizes[0] * sizes[1] * sizes[2]) {
    affine.reset();
    volume.notices.emplace_back("The orientation in the file is not usable, and is ignored.");
  }
}

Volume read_source(const Source& source, Progress& progress) {
  if (source.values) return make_inline(*source.values);
  if (!source.is_file()) return make_builtin(source.path.substr(builtin_prefix.size()));
  if (source.raw) return reinterpret(open_bytes(source.path), *source.raw);

  const ReadRequest request{.path = source.path, .dataset = source.dataset, .progress = &progress};
  std::error_code absent;
  Volume volume = is_directory(request.path, absent) ? read_folder(request) : read_file(request);
  if (!source.dataset.empty() && volume.choices.empty()) {
    refuse("it has no datasets or series to choose from");
  }
  if (is_regular_file(request.path, absent)) volume.files.push_back(request.path);
  drop_unusable_geometry(volume);
  return volume;
}

}  // namespace

bool Source::is_file() const { return !values && !path.starts_with(builtin_prefix); }

Volume open_bytes(const Path& path) {
  return {.name = path.filename(), .storage = Storage::map_file(path), .files = {path}};
}

Volume open_volume(const Source& source, Progress& progress) {
  const auto named = [&](const std::exception& error) {
    return fmt::format("{}: {}", source.path, error.what());
  };
  try {
    Volume volume = read_source(source, progress);
    const Path path(source.path);
    if (volume.name.empty())
      volume.name = (path.has_filename() ? path : path.parent_path()).filename();
    return volume;
  } catch (const ChoiceNeeded& error) {
    throw ChoiceNeeded(named(error), error.choices);
  } catch (const RawLayoutNeeded& error) {
    throw RawLayoutNeeded(named(error));
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(named(error));
  }
}

}  // namespace voxscope
