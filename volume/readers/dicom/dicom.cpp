// A DICOM series, from its folder or from any one of its files.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "volume/readers/dicom/dicom_segments.hpp"
#include "volume/readers/dicom/dicom_stack.hpp"

namespace voxscope {
namespace {

using namespace dicom;
using Files = std::vector<ScannedFile>;

constexpr int deepest_subfolder = 6;

void scan_folder(const Path& folder, const ReadRequest& request, Files& scanned) {
  const std::vector<Path> files = files_in(folder);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Path& file = files[i];
    allow_work_on(0);
    const bool claims = lower_case(file.extension().native()) == ".dcm" ||
                        !files_starting_like({file}, has_dicom_magic).empty();
    if (!claims && files_starting_like({file}, looks_like_dicom).empty()) continue;
    request.scanning(file, static_cast<double>(i) / static_cast<double>(files.size()));
    const auto lost = std::ranges::find(request.unreadable, file, &UnreadableFile::file);
    scanned.push_back(lost == request.unreadable.end()
                          ? scan_file(file)
                          : ScannedFile{.file = file, .problem = lost->cause});
  }
  request.scanning({}, 1);
}

bool has_main_image(const ScannedFile& file) {
  return !file.images.empty() && !file.images[0].is_auxiliary;
}

/// Exports from scanners and archives keep the images some folders down.
void scan_tree(const Path& folder, int depth, const ReadRequest& request, Files& scanned) {
  const std::ptrdiff_t before = std::ssize(scanned);
  scan_folder(folder, request, scanned);
  if (std::any_of(scanned.begin() + before, scanned.end(), has_main_image) ||
      depth == deepest_subfolder)
    return;
  std::vector<Path> subfolders;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (!hidden && !entry.is_symlink() && entry.is_directory() && may_read(entry.path()))
      subfolders.push_back(entry.path());
  }
  std::ranges::sort(subfolders);
  for (const Path& subfolder : subfolders) scan_tree(subfolder, depth + 1, request, scanned);
}

Files scan(const ReadRequest& request) {
  Files scanned;
  if (is_directory(request.path)) {
    scan_tree(request.path, 0, request, scanned);
    return scanned;
  }
  const ScannedFile own = scan_file(request.path);
  if (!own.problem.empty()) throw InputError(own.problem);
  if (own.images.empty())
    refuse("it is a DICOM file without an image, or is truncated before it; try its folder");
  if (own.images.size() == 1 && !own.series.empty() && !is_segmentation(own.images[0]))
    scan_folder(request.path.parent_path(), request, scanned);
  const auto name_of = [](const ScannedFile& file) { return file.file.filename(); };
  if (std::ranges::count(scanned, request.path.filename(), name_of) == 0) scanned.push_back(own);
  return scanned;
}

std::vector<Group> groups_of(const Files& scanned) {
  std::vector<DicomImage> images;
  for (const ScannedFile& file : scanned)
    images.insert(images.end(), file.images.begin(), file.images.end());
  allow_work_on(1000 * std::ssize(images));
  if (!images.empty()) return group_images(std::move(images));
  for (const ScannedFile& file : scanned) {
    if (!file.problem.empty()) refuse_file(file.file.filename(), "{}", file.problem);
  }
  refuse("the folder holds no DICOM images or TIFF slices, and no volumes with numbered names");
}

std::vector<Choice> list_choices(const std::vector<Group>& groups) {
  std::vector<Choice> choices;
  std::map<std::string, int> parts;
  for (const auto& [images, distinction] : groups) {
    const DicomImage& first = images[0];
    const std::string series = first.series.empty() ? "unnamed" : first.series;
    const int part = ++parts[series];
    Choice& choice = choices.emplace_back(part == 1 ? series : fmt::format("{}/{}", series, part),
                                          std::string(trimmed(first.series_title)));
    if (first.is_structure_set()) continue;
    choice.description +=
        fmt::format("{}{}, {} image{} of {}×{}", distinction.empty() ? "" : ", ", distinction,
                    images.size(), images.size() == 1 ? "" : "s", first.columns, first.rows);
  }
  return choices;
}

/// The group of the file that was named, or else the only one that is not auxiliary.
std::size_t pick(const std::vector<Group>& groups, const ReadRequest& request, Volume& volume) {
  const auto is_named = [path = request.path.lexically_normal()](const DicomImage& image) {
    return image.file.lexically_normal() == path;
  };
  std::vector<std::size_t> named;
  std::vector<std::size_t> main;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (std::ranges::any_of(groups[i].images, is_named)) named.push_back(i);
    if (!groups[i].images[0].is_auxiliary) main.push_back(i);
  }
  if (!named.empty() && request.dataset.empty()) {
    const auto is_same_series = [&](const Group& group) {
      return group.images[0].series == groups[named[0]].images[0].series;
    };
    if (std::ranges::count_if(groups, is_same_series) == 1) return named[0];
    return choose_or(named[0], volume, "", "stacks");
  }
  return main.size() == 1 ? choose_or(main[0], volume, request.dataset, "series")
                          : choose(volume.choices, request.dataset, "series");
}

/// A file whose images cannot be read stops the series only if it is, or may well be, part of it.
void weigh_other_files(const Files& scanned, const DicomImage& chosen, const ReadRequest& request,
                       Volume& volume) {
  std::vector<const ScannedFile*> left_out;
  for (const ScannedFile& file : scanned) {
    if (!file.images.empty()) continue;
    const bool may_be_same_class = file.sop_class.empty() || file.sop_class == chosen.sop_class;
    const bool is_same_series = file.series.empty()
                                    ? name_pattern(file.file) == name_pattern(chosen.file)
                                    : file.series == chosen.series;
    if (may_be_same_class && is_same_series) {
      refuse_file(file.file.filename(), "{}",
                  file.problem.empty() ? "truncated: it ends before its pixels" : file.problem);
    }
    const bool is_of_interest = file.series.empty() || is_directory(request.path);
    const bool is_damaged = !file.problem.empty() || (file.series.empty() && may_be_same_class);
    if (is_damaged && is_of_interest) left_out.push_back(&file);
  }
  if (left_out.empty()) return;
  const ScannedFile& first = *left_out[0];
  volume.notices.warn(
      Code::left_out, "{}{} cannot be read, and {} left out ({}).", first.file.filename().string(),
      left_out.size() > 1 ? fmt::format(" and {} more", left_out.size() - 1) : "",
      left_out.size() > 1 ? "are" : "is", first.problem.empty() ? "truncated" : first.problem);
}

void plan_pixels(const DicomStack& stack, Plan& plan) {
  Volume& volume = plan.volume;
  const DicomImage& first = stack.images[0];
  const bool uniform = std::ranges::all_of(stack.images, [&](const DicomImage& image) {
    return image.scale == first.scale && image.dtype == first.dtype;
  });
  if (uniform) {
    volume.scale = first.scale;
  } else {
    volume.notices.warn(Code::values,
                        "Its slices are scaled differently, so they are held as float32.");
  }
  volume.layout = packed_layout({first.columns, first.rows, stack.depth},
                                uniform ? first.dtype : DType::float32,
                                std::ssize(stack.images) / stack.depth, first.samples);
  volume.times = times_of(stack);
  plan.grid = {
      .lengths = {volume.layout.frames, stack.depth, first.rows, first.columns, first.samples},
      .chunk = {1, 1, first.rows, first.columns, first.samples},
      .value_size = size_of(volume.layout.dtype)};
  for (const DicomImage& image : stack.images) {
    plan.pieces.push_back({.file = image.file,
                           .index = image.frame,
                           .rescale = uniform ? std::nullopt : std::optional(image.scale)});
  }
  if (first.is_cine && stack.depth > 1 && volume.geometry.kind != Geometry::Kind::anatomical) {
    volume.axes_doubt = {
        .reason = "Its images follow one another in time, but are shown as slices.",
        .other_roles = first.samples > 1 ? "tyxc" : "tyx"};
  }
}

Plan plan_dicom(const ReadRequest& request) {
  const Files scanned = scan(request);
  const std::vector<Group> groups = groups_of(scanned);
  Plan plan;
  Volume& volume = plan.volume;
  volume.choices = list_choices(groups);
  const Group& group = groups[pick(groups, request, volume)];
  weigh_other_files(scanned, group.images[0], request, volume);
  for (const ScannedFile& file : scanned) volume.files.push_back(file.file);
  if (is_segmentation(group.images[0])) {
    (group.images[0].is_structure_set() ? plan_structures : plan_segments)(group.images,
                                                                           request.scan(), plan);
    return plan;
  }
  const DicomStack stack = stack_images(group.images);
  volume.geometry = stack.geometry;
  volume.notices.add(stack.notices);
  volume.meaning = group.images[0].meaning;
  volume.is_lowest_white = group.images[0].is_lowest_white;
  plan_pixels(stack, plan);
  return plan;
}

}  // namespace

extern "C" const WorkerFormat voxscope_dicom{.plan = plan_dicom, .open = open_decoder};

}  // namespace voxscope
