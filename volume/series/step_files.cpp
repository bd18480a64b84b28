#include "volume/series/step_files.hpp"

#include <dirent.h>
#include <fmt/ranges.h>
#include <glob.h>

#include <map>

#include "base/text.hpp"
#include "volume/readers/open.hpp"
#include "volume/readers/reader.hpp"
#include "volume/readers/vtk/pvd.hpp"
#include "volume/series/step_names.hpp"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

bool is_among(const std::string& ending, std::string_view endings) {
  return std::ranges::count(words(endings), ending) > 0;
}

/// Such files are slices, which their readers put together.
bool is_of_slices(const std::string& file) {
  return is_among(ending_of(file), ".dcm .dicom .ima .tif .tiff .btf .tf8 .stk .lsm");
}

/// How likely files with this name are the steps; 0 if they cannot be. A header or a list goes
/// before the files that it names.
int rank_of(const std::string& file, bool has_layout) {
  const std::string ending = ending_of(file);
  if (is_of_slices(file) || is_among(ending, ".txt .log .csv .json .xml .xmf .xdmf .png .jpg"))
    return 0;
  if (has_known_ending(file) || ending == ".zarr")
    return has_layout ? 1 : (ending == ".pvti" ? 4 : 3);
  return has_layout || is_among(ending, ".raw .bin .dat") ? 2 : 0;
}

struct Listing {
  std::vector<std::string> names;  ///< Hidden ones are left out.
  std::vector<std::string> folders;
};

/// The standard library's iterator would take most of the time to the first slice.
Listing list_folder(const Path& folder) {
  Listing listing;
  const Owned<DIR, closedir> entries(opendir(folder.c_str()));
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    if (entry->d_name[0] == '.') continue;
    std::error_code error;
    const bool is_folder = entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN &&
                                                       is_directory(folder / entry->d_name, error));
    const bool is_store = is_folder && ending_of(entry->d_name) == ".zarr";
    (is_folder && !is_store ? listing.folders : listing.names).emplace_back(entry->d_name);
  }
  return listing;
}

/// One file of each pattern of names is looked into.
bool holds_slices(const Path& folder, const Listing& listing, const std::vector<Series>& families,
                  int depth = 0) {
  constexpr int deepest_subfolder = 6;
  std::vector<Path> samples;
  samples.reserve(families.size());
  for (const Series& family : families) samples.push_back(folder / family.steps[0].file);
  for (const std::string& name : listing.names) {
    if (std::ranges::none_of(name, is_digit)) samples.push_back(folder / name);
  }
  if (!files_starting_like(samples, looks_like_dicom).empty() ||
      (depth == 0 && !files_starting_like(samples, looks_like_tiff).empty()))
    return true;
  // Folders whose names differ in a number hold alike files.
  std::map<std::string, std::string> subfolders;
  for (const std::string& name : listing.folders) subfolders[name_pattern(name)] = name;
  return depth < deepest_subfolder &&
         std::ranges::any_of(
             subfolders,
             [&](const auto& entry) {
               const Listing below = list_folder(folder / entry.second);
               return holds_slices(folder / entry.second, below, families_of(below.names),
                                   depth + 1);
             });
}

/// The part before the first wildcard.
Path fixed_folder_of(const Path& glob) {
  Path folder;
  for (const Path& part : glob.parent_path()) {
    if (holds_any(part.native(), {"*", "?"})) break;
    folder /= part;
  }
  return folder;
}

/// From its fixed folder on.
std::vector<std::string> matches_of(const Path& pattern) {
  const std::string folder = fixed_folder_of(pattern) / "";
  std::string escaped;
  for (const char letter : folder)
    escaped.append(letter == '[' || letter == '\\' ? "\\" : "") += letter;
  escaped += (folder.empty() ? pattern : pattern.lexically_relative(folder)).native();
  glob_t found{};
  const Owned<glob_t, globfree> owner(&found);
  std::vector<std::string> names;
  if (glob(escaped.c_str(), GLOB_NOSORT, nullptr, &found) != 0) return names;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc))
    names.emplace_back(path + folder.size());
  return names;
}

std::optional<Series> chosen_among(std::vector<Series> families, const std::string& pattern,
                                   const Path& folder, const auto& rank) {
  const auto rank_of_family = [&](const Series& it) { return rank(it.steps[0].file); };
  std::erase_if(families, [&](const Series& it) { return rank_of_family(it) == 0; });
  if (families.empty()) return std::nullopt;
  const auto best = std::ranges::max_element(families, {}, [&](const Series& it) {
    return std::tuple(it.pattern == pattern, it.steps.size() > 1, rank_of_family(it),
                      it.steps.size());
  });
  std::vector<std::string> others;
  for (const Series& other : families) {
    if (&other == &*best || rank_of_family(other) != rank_of_family(*best) || others.size() == 4)
      continue;
    std::ranges::replace(others.emplace_back(other.pattern), '#', '*');
  }
  Series series = std::move(*best);
  number_steps(series);
  if (!others.empty())
    series.notices.warn(Code::dataset,
                        "These are the files {}. For others, open their names in quotes: {}.",
                        series.name, fmt::join(others, ", "));
  const std::string prefix = folder / "";
  for (Step& step : series.steps) step.file.insert(0, prefix);
  return series;
}

/// A list that lies with the files may give their times.
void take_times(const Path& list, Series& series) try {
  std::map<std::string, std::optional<double>> times;
  for (const Step& step : read_pvd(list).steps)
    times[step.file.substr(step.file.rfind('/') + 1)] = step.time;
  for (Step& step : series.steps) {
    const auto found = times.find(step.file.substr(step.file.rfind('/') + 1));
    if (found != times.end()) step.time = found->second;
  }
} catch (const InputError& error) {
  series.notices.warn(Code::left_out, "The times in {} are not used: {}.", list.filename().string(),
                      error.what());
}

std::optional<Series> steps_in_folder(const Source& source, const std::string& pattern) {
  const Path folder = source.path;
  std::error_code absent;
  for (const char* name : {"zarr.json", ".zarray", ".zgroup", "attributes.json"}) {
    if (exists(folder / name, absent)) return std::nullopt;
  }
  const Listing listing = list_folder(folder);
  std::vector<Series> families = families_of(listing.names);
  if (pattern.empty() && !source.raw && holds_slices(folder, listing, families))
    return std::nullopt;
  std::optional<Series> series =
      chosen_among(std::move(families), pattern, folder, [&](const std::string& file) {
        return is_of_slices(file) && !pattern.empty() ? 1 : rank_of(file, source.raw.has_value());
      });
  // One name with a number among other volumes is chance.
  const auto is_a_volume = [&](const std::string& name) {
    return rank_of(name, source.raw.has_value()) > 0;
  };
  if (!series || (series->steps.size() == 1 && pattern.empty() &&
                  std::ranges::count_if(listing.names, is_a_volume) > 1))
    return std::nullopt;
  series->awaited = {folder};
  for (const std::string& name : listing.names) {
    if (name.ends_with(".pvd")) take_times(series->awaited.emplace_back(folder / name), *series);
  }
  return series;
}

std::vector<Path> folders_of_glob(const Path& glob) {
  const Path fixed = fixed_folder_of(glob);
  std::vector<Path> folders{fixed.empty() ? "." : fixed};
  if (fixed == glob.parent_path()) return folders;
  for (const std::string& name : matches_of(glob.parent_path())) folders.push_back(fixed / name);
  return folders;
}

Series steps_of_glob(const Path& glob, const std::string& pattern) {
  const std::vector<std::string> names = matches_of(glob);
  if (names.empty()) refuse("no file has such a name");
  if (is_among(ending_of(names[0]), ".dcm .dicom .ima"))
    refuse("DICOM files are slices. Open their folder");
  std::optional<Series> series = chosen_among(families_of(names), pattern, fixed_folder_of(glob),
                                              [](const std::string& /*file*/) { return 1; });
  if (!series) refuse("the names of these files have no number to put them in order by");
  if (const std::size_t rest = names.size() - series->steps.size();
      rest > 0 && series->notices.empty())
    series->notices.warn(Code::left_out, "Files with no number in their names are left out: {}.",
                         rest);
  series->awaited = folders_of_glob(glob);
  return *series;
}

}  // namespace

bool is_glob(const std::string& path) {
  std::error_code absent;
  return holds_any(path, {"*", "?"}) && !fs::exists(path, absent);
}

std::optional<Series> list_steps(const Source& source, const std::string& pattern) {
  if (!source.is_local_file()) return std::nullopt;
  std::error_code absent;
  if (fs::is_directory(source.path, absent)) return steps_in_folder(source, pattern);
  if (is_glob(source.path)) return steps_of_glob(source.path, pattern);
  if (ending_of(source.path) != ".pvd") return std::nullopt;
  Series series = read_pvd(source.path);
  series.awaited = {source.path};
  return series;
}

std::optional<Series> list_tiff_stacks(const Path& folder) {
  std::optional<Series> series =
      chosen_among(families_of(list_folder(folder).names), "", folder,
                   [](const std::string& file) { return is_of_slices(file) ? 1 : 0; });
  if (series) series->awaited = {folder};
  return series;
}

std::vector<Path> places_of_steps(const std::string& path) {
  std::vector<Path> places = is_glob(path) ? folders_of_glob(path) : std::vector<Path>{path};
  if (ending_of(path) == ".pvd") places.push_back(Path(path).parent_path() / ".");
  for (const Path& folder : std::vector(places)) {
    for (const std::string& name : list_folder(folder).names) places.push_back(folder / name);
  }
  return places;
}

std::optional<std::string> glob_of_steps(std::span<const std::string> files) try {
  constexpr std::size_t most_layers = 16;
  if (files.size() < 3) return std::nullopt;
  std::vector<Series> families = families_of({files.begin(), files.end()});
  if (families.size() != 1 || families[0].steps.size() != files.size()) return std::nullopt;
  // A few scans, masks or channels are laid on each other.
  const bool is_of_a_solver =
      !is_among(ending_of(files[0]), ".nii .hdr .img .mgh .mgz .nrrd .nhdr .mha .mhd .mrc") &&
      !holds_any(name_pattern(files[0]), {"ch#", "ch_#", "channel", "mask", "label", "seg"});
  if (is_of_slices(files[0]) || (files.size() <= most_layers && !is_of_a_solver) ||
      rank_of(files[0], true) == 0)
    return std::nullopt;
  number_steps(families[0]);
  // What all of the names have in common narrows it down.
  const auto [first, last] = std::ranges::minmax_element(files);
  const std::string& wide = families[0].name;
  std::string narrow = wide;
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(*first, *last).in1 - first->begin());
  narrow.replace(0, wide.find('*'), first->substr(0, shared));
  for (const std::string& glob : {wide, narrow}) {
    const std::optional<Series> listed = list_steps({.path = glob});
    if (listed && listed->steps.size() == files.size()) return glob;
  }
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

Path first_headerless_file(const std::string& path) try {
  const std::optional<Series> series = list_steps({.path = path, .raw = RawLayout{}});
  return series ? series->steps[0].file : path;
} catch (const InputError&) {
  return path;
}

}  // namespace voxscope
