#include "volume/readers/open.hpp"

#include <algorithm>

#include "base/net/url.hpp"
#include "base/net/web.hpp"
#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/remade.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/labels/tables.hpp"
#include "volume/readers/builtin.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/series/read_step.hpp"
#include "volume/series/step_files.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view head, std::size_t offset, std::string_view magic) {
  return head.size() >= offset && head.substr(offset).starts_with(magic);
}

using Reader = std::function<Volume(const ReadRequest&)>;

Reader in_workers(const std::string& format) {
  return [format](ReadRequest request) {
    // Only a DICOM segmentation has a use for the scan, which may have to be waited for.
    if (format != "dicom") request.scan = ReadRequest{}.scan;
    return read_in_workers(format, request);
  };
}

struct FileFormat {
  bool (*recognizes)(std::string_view head);
  std::string_view endings;
  Reader read;
};

constexpr std::string_view hdf5_magic = "\x89HDF\r\n\x1A\n";

const std::array<FileFormat, 14> formats{{
    {[](std::string_view head) { return head.starts_with("\x93NUMPY"); }, ".npy", read_npy},
    {[](std::string_view head) {
       return head.starts_with("PK\3\4") && head.find(".npy") != std::string_view::npos;
     },
     ".npz", in_workers("npz")},
    {[](std::string_view head) {
       return has_at(head, 344, "n+1\0"sv) || has_at(head, 344, "ni1\0"sv) ||
              has_at(head, 4, "n+2\0"sv) || has_at(head, 4, "ni2\0"sv);
     },
     ".nii .hdr", read_nifti},
    {[](std::string_view head) { return head.starts_with("NRRD"); }, ".nrrd .nhdr",
     in_workers("nrrd")},
    {[](std::string_view head) { return head.starts_with("# vtk "); }, ".vtk", read_vtk},
    {[](std::string_view head) {
       return head.starts_with('<') && head.find("<VTKFile") != std::string_view::npos;
     },
     ".vti .pvti", read_vti},
    {[](std::string_view head) { return head.starts_with(hdf5_magic); },
     ".h5 .hdf5 .hdf .nxs .ims .vtkhdf", in_workers("hdf5")},
    {[](std::string_view head) { return holds_any(head, {"<SpimData"}); }, "", in_workers("hdf5")},
    {[](std::string_view head) {
       return head.size() > 3 && head.starts_with("CDF") && head[3] < 8;
     },
     ".nc", read_netcdf},
    {[](std::string_view /*head*/) { return false; }, ".mgh .mgz", read_mgh},
    {has_dicom_magic, ".dcm .dicom .ima", in_workers("dicom")},
    {looks_like_tiff, ".tif .tiff .btf .tf8 .stk .lsm", in_workers("tiff")},
    {[](std::string_view head) { return has_at(head, 208, "MAP "); },
     ".mrc .mrcs .map .ccp4 .rec .st .ali", read_mrc},
    {[](std::string_view head) {
       return head.starts_with("ObjectType") || head.starts_with("NDims");
     },
     ".mha .mhd", in_workers("metaimage")},
}};

/// Any bytes may come before an HDF5 file's own: 512 of them, or twice that, and so on.
bool has_hdf5_user_block(const MappedFile& file) {
  for (std::size_t offset = 512; offset < file.text().size(); offset *= 2) {
    if (has_at(file.text(), offset, hdf5_magic)) return true;
  }
  return false;
}

Volume read_folder(const ReadRequest& request) {
  if (std::optional<Volume> zarr = read_zarr(request)) return std::move(*zarr);
  const std::vector<Path> files = files_in(request.path);
  const bool is_tiff = files_starting_like(files, looks_like_dicom).empty() &&
                       !files_starting_like(files, looks_like_tiff).empty();
  return in_workers(is_tiff ? "tiff" : "dicom")(request);
}

Volume read_zipped_zarr(const ReadRequest& request) {
  if (std::optional<Volume> zarr = read_zarr(request)) return std::move(*zarr);
  refuse("it is a zip file with neither a Zarr store nor NumPy arrays in it; unpack it first");
}

/// Null if it is in no format.
Reader reader_for(const MappedFile& file) {
  const std::string head = read_head(file, 1024);
  const std::string ending = ending_of(file.path());
  for (const FileFormat& format : formats) {
    if (format.recognizes(head)) return format.read;
  }
  if (head.starts_with("PK\3\4") && ending != ".npz") return read_zipped_zarr;
  if (has_hdf5_user_block(file)) return in_workers("hdf5");
  for (const FileFormat& format : formats) {
    if (std::ranges::count(words(format.endings), ending) > 0) return format.read;
  }
  if (head.starts_with("MATLAB 5"))
    refuse("it is in MATLAB's format from before 7.3. Save it again with the option -v7.3");
  return ending != ".raw" && looks_like_dicom(head) ? in_workers("dicom") : nullptr;
}

Path header_of(const Path& path) {
  return ending_of(path) == ".img" ? companion_file(path, ".hdr").value_or(path) : path;
}

Volume read_file(ReadRequest request) {
  request.path = header_of(request.path);
  if (const Reader read = reader_for(MappedFile(request.path))) return read(request);
  throw InputError(
      "it is in no format that voxscope knows. If it is a headerless file, give --dims x,y,z and "
      "--dtype",
      Code::layout_needed);
}

Volume make_inline(const InlineVolume& given) {
  check_dims(given.dims);
  if (checked_product({given.dims[0], given.dims[1], given.dims[2]}) > max_inline_voxels)
    refuse("more than {} voxels are written out", max_inline_voxels);
  const auto [width, height, depth] = given.dims;
  const Int3 of_values{width * given.components, height, depth};
  std::vector<double> values = given.values;
  while (std::ssize(values) < voxel_count(of_values))
    values.push_back(values.empty() ? 0 : values.back() + 1);
  Volume volume = make_volume(of_values, given.dtype, values);
  volume.layout = packed_layout(given.dims, given.dtype, 1, given.components);
  return volume;
}

Volume read_local(const Source& source, const ReadRequest& request) {
  if (source.raw) return reinterpret(open_bytes(request.path), *source.raw);
  std::error_code absent;
  Volume volume = is_directory(request.path, absent) ? read_folder(request) : read_file(request);
  if (is_regular_file(request.path, absent)) volume.files.push_back(request.path);
  read_bids_table(request.path, volume);
  return volume;
}

/// A Zarr store stays on its server, and any other file is fetched first.
Volume read_url(const Source& source, ReadRequest request) {
  const Path name = file_name_in(source.path);
  if (ending_of(name) == ".pvd") refuse("it lists other files, so download it with those");
  const bool may_be_store = !source.raw && !has_known_ending(name) && ending_of(name) != ".zip";
  const bool must_be_store = ending_of(name) == ".zarr" || ending_of(name) == ".n5";
  // What a server says of the paths below a file means nothing, unless there is no such file.
  std::exception_ptr below;
  try {
    if (auto zarr = may_be_store ? read_zarr(request) : std::nullopt) return std::move(*zarr);
  } catch (const AccessDenied&) {
    // A signed URL of a file gives no access to what would lie below it.
    if (must_be_store) throw;
  } catch (const NoStore&) {
    if (must_be_store) throw;
    below = std::current_exception();
  }
  const auto folder = std::make_shared<TemporaryFolder>();
  request.path = folder->path() / ("copy" + ending_of(name));
  const bool is_there = WebFolder(source.path).download(request.path, *request.progress);
  if (below && (!is_there || is_headerless(request.path))) std::rethrow_exception(below);
  if (!is_there)
    refuse("the server has no such file{} (HTTP 404)", may_be_store ? " or Zarr store" : "");
  if (!source.raw && is_headerless(request.path))
    refuse(
        "it is in no format that voxscope knows. For a headerless file, give --dims and --dtype");
  Volume volume = read_local(source, request);
  volume.name.clear();
  volume.files.clear();
  // A mapped file stays readable once it is removed, but a worker must still find it.
  if (const auto array = chunks_of(*volume.storage)) array->copy = folder;
  return volume;
}

Volume read_source(const Source& source, Progress& progress, const FindScan& scan) {
  if (source.values) return make_inline(*source.values);
  ReadRequest request{
      .path = source.path, .dataset = source.dataset, .level = source.level, .progress = &progress};
  if (scan) request.scan = scan;
  Volume volume = !source.is_file()     ? make_builtin(source.path.substr(builtin_prefix.size()))
                  : is_url(source.path) ? read_url(source, request)
                                        : read_local(source, request);
  if (source.level > 0 && volume.pyramid.empty())
    refuse("it is no pyramid, so it has no level {}", source.level);
  if (!source.is_file() || source.raw) return volume;
  if (!source.dataset.empty() && volume.choices.empty()) {
    refuse("it has no datasets or series to choose from");
  }
  drop_unusable_geometry(volume);
  if (std::ssize(volume.times.values) != volume.layout.frames ||
      !std::ranges::all_of(volume.times.values, [](double time) { return std::isfinite(time); }))
    volume.times = {};
  return blank_missing_values(std::move(volume));
}

/// Puts the source's path before any error.
auto naming(const Source& source, const auto& work) {
  try {
    return work();
  } catch (InputError& error) {
    error.blame(source.path);
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    refuse_file(source.path, "{}", error.what());
  }
}

}  // namespace

std::string ending_of(const Path& path) {
  const Path name = lower_case(path.filename().native());
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

bool has_known_ending(const Path& path) {
  return std::ranges::any_of(formats, [ending = ending_of(path)](const FileFormat& format) {
    return std::ranges::count(words(format.endings), ending) > 0;
  });
}

bool has_dicom_magic(std::string_view head) {
  return head.size() >= 132 && head.substr(128, 4) == "DICM";
}

bool looks_like_dicom(std::string_view head) {
  if (head.size() < 132) return false;
  // Old files have no preamble, and start with an early element of group 2 or 8.
  const bool starts_with_element = (head.starts_with("\x02\0"sv) || head.starts_with("\x08\0"sv)) &&
                                   head[3] == 0 && static_cast<std::uint8_t>(head[2]) <= 0x16;
  return has_dicom_magic(head) ||
         (starts_with_element && head.find("1.2.840.10008") != std::string_view::npos);
}

bool looks_like_tiff(std::string_view head) {
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [head](std::string_view magic) { return head.starts_with(magic); });
}

bool Source::is_file() const { return !values && !feed && !path.starts_with(builtin_prefix); }

bool Source::is_local_file() const { return is_file() && !is_url(path); }

std::string source_path_for(const std::string& typed) {
  std::string path = typed;
  const std::size_t end = is_url(path) ? std::min(path.find('?'), path.size()) : path.size();
  for (const std::string_view name :
       {"zarr.json", ".zarray", ".zattrs", ".zgroup", "attributes.json"}) {
    if (path == name) return ".";
    if (path.substr(0, end).ends_with(fmt::format("/{}", name))) {
      path.erase(end - name.size() - 1, name.size() + 1);
      break;
    }
  }
  return is_url(path) ? name_for_url(path) : path;
}

Volume open_bytes(const Path& path) {
  return {.name = path.filename(), .storage = map_file(path), .files = {path}};
}

Volume read_one_volume(const Source& source, Progress& progress, const FindScan& scan) {
  Volume volume = naming(source, [&] { return read_source(source, progress, scan); });
  const Path path(source.path);
  if (volume.name.empty() && is_url(source.path)) volume.name = file_name_in(source.path);
  if (volume.name.empty())
    volume.name = (path.has_filename() ? path : path.parent_path()).filename();
  if (const auto array = chunks_of(*volume.storage)) array->path = source.path;
  return volume;
}

Volume read_stored(const Source& source, Progress& progress, const FindScan& scan) {
  std::optional<Series> series = naming(source, [&] { return list_steps(source); });
  try {
    if (!series) return read_one_volume(source, progress, scan);
  } catch (const InputError& error) {
    if (error.diagnostic.code == Code::not_slices)
      series = naming(source, [&] { return list_tiff_stacks(source.path); });
    if (!series) throw;
  }
  return read_first_step(std::move(*series), source, progress, scan);
}

Volume arrange(const Volume& stored, const Source& source, Progress& progress) {
  return naming(source, [&] {
    return derive(arrange_axes(stored, source.axes, progress), source.derived, progress);
  });
}

bool is_headerless(const Path& path) try {
  return reader_for(MappedFile(header_of(path))) == nullptr;
} catch (const std::runtime_error&) {
  return false;
}

Volume open_volume(const Source& source, Progress& progress) {
  return arrange(read_whole(read_stored(source, progress), progress), source, progress);
}

}  // namespace voxscope
