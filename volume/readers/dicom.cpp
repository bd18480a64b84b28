// A DICOM series, from its folder or from any one of its files.
#include <algorithm>
#include <map>

#include "volume/readers/dicom_stack.hpp"
#include "volume/readers/reader.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

constexpr int deepest_subfolder = 6;

/// Puts a file's name before any error, unless it is the file that the user named.
template <class Work>
auto naming(const Path& file, const ReadRequest& request, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (file == request.path) throw;
    refuse("{}: {}", file.filename().string(), error.what());
  }
}

/// A file that says it is DICOM must be readable; one that only looks like it may be a stray.
void scan_folder(const Path& folder, const ReadRequest& request, std::vector<DicomImage>& images) {
  const std::vector<Path> files = files_in(folder);
  std::size_t done = 0;
  for (const Path& file : files) {
    request.progress->report(++done, 4 * files.size());

    const bool claims = lower_case(file.extension().native()) == ".dcm" ||
                        !files_starting_like({file}, has_dicom_magic).empty();
    if (!claims && files_starting_like({file}, looks_like_dicom).empty()) continue;
    try {
      const auto found = naming(file, request, [&] { return scan_dicom_file(file); });
      images.insert(images.end(), found.begin(), found.end());
    } catch (const InputError&) {
      if (claims) throw;
    }
  }
}

/// Exports from scanners and archives keep the images some folders down.
void scan_tree(const Path& folder, int depth, const ReadRequest& request,
               std::vector<DicomImage>& images) {
  const std::size_t before = images.size();
  scan_folder(folder, request, images);
  if (images.size() > before || depth == deepest_subfolder) return;
  std::vector<Path> subfolders;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (!hidden && !entry.is_symlink() && entry.is_directory()) subfolders.push_back(entry.path());
  }
  std::ranges::sort(subfolders);
  for (const Path& subfolder : subfolders) scan_tree(subfolder, depth + 1, request, images);
}

std::vector<DicomImage> find_images(const ReadRequest& request) {
  std::vector<DicomImage> images;
  if (is_directory(request.path)) {
    scan_tree(request.path, 0, request, images);
    if (images.empty()) refuse("the folder holds no DICOM images or TIFF slices");
    return images;
  }
  std::vector<DicomImage> own = scan_dicom_file(request.path);
  if (own.empty()) refuse("it is a DICOM file without an image; open its folder instead");
  if (own.size() > 1 || own[0].series.empty()) return own;
  scan_folder(request.path.parent_path(), request, images);
  const auto is_own = [&](const DicomImage& image) {
    return image.file.filename() == request.path.filename();
  };
  if (std::ranges::none_of(images, is_own)) images.push_back(own[0]);
  return images;
}

std::vector<Choice> list_choices(const std::vector<std::vector<DicomImage>>& groups) {
  std::vector<Choice> choices;
  std::map<std::string, int> parts;
  for (const auto& group : groups) {
    const DicomImage& first = group[0];
    const std::string series = first.series.empty() ? "unnamed" : first.series;
    const int part = ++parts[series];
    choices.push_back({part == 1 ? series : fmt::format("{}/{}", series, part),
                       fmt::format("{}, {} images of {}×{}", trimmed(first.series_title),
                                   group.size(), first.columns, first.rows)});
  }
  return choices;
}

std::size_t pick(const std::vector<std::vector<DicomImage>>& groups,
                 const std::vector<Choice>& choices, const ReadRequest& request) {
  for (std::size_t i = 0; i < groups.size() && request.dataset.empty(); ++i) {
    const auto is_named = [&](const DicomImage& image) {
      return image.file.lexically_normal() == request.path.lexically_normal();
    };
    if (std::ranges::any_of(groups[i], is_named)) return i;
  }
  return choose(choices, request.dataset, "series");
}

void write_real_values(const DicomImage& image, std::span<const std::byte> pixels, std::byte* out) {
  const Int3 line{image.columns * image.samples, image.rows, 1};
  VoxelView view = volume_of_bytes(line, image.dtype, pixels).view();
  view.scale = image.scale;
  auto* values = reinterpret_cast<float*>(out);
  for (std::int64_t i = 0; i < voxel_count(line); ++i)
    values[i] = static_cast<float>(view.real(voxel_at(line, i)));
}

void read_pixels(const DicomStack& stack, const ReadRequest& request, Volume& volume) {
  const DicomImage& first = stack.images[0];
  const bool uniform = std::ranges::all_of(stack.images, [&](const DicomImage& image) {
    return image.scale == first.scale && image.dtype == first.dtype;
  });
  if (uniform) {
    volume.scale = first.scale;
  } else {
    volume.notices.emplace_back("Its slices are scaled differently, so they are held as float32.");
  }
  volume.layout = packed_layout({first.columns, first.rows, stack.depth},
                                uniform ? first.dtype : DType::float32,
                                std::ssize(stack.images) / stack.depth, first.samples);

  std::map<Path, std::vector<std::int64_t>> places;
  std::int64_t place = 0;
  for (const DicomImage& image : stack.images) places[image.file].push_back(place++);
  const auto image_at = [&](std::int64_t i) -> const DicomImage& {
    return stack.images[static_cast<std::size_t>(i)];
  };
  for (const auto& [file, indices] : places) {
    naming(file, request, [&] { check_dicom_complete(image_at(indices[0])); });
    request.progress->report(1, 4);
  }

  const std::shared_ptr<Storage> storage = request.allocate(span_bytes(volume.layout));
  std::size_t done = 0;
  for (const auto& [file, indices] : places) {
    const auto bytes =
        naming(file, request, [&] { return decode_dicom_file(image_at(indices[0])); });
    for (const std::int64_t index : indices) {
      const DicomImage& image = image_at(index);
      const std::span pixels(bytes.data() + image.frame * image.bytes(),
                             static_cast<std::size_t>(image.bytes()));
      std::byte* out = storage->data() + index * volume.layout.stride[2];
      if (uniform) {
        std::ranges::copy(pixels, out);
      } else {
        write_real_values(image, pixels, out);
      }
    }
    request.progress->report(places.size() + 3 * ++done, 4 * places.size());
  }
  volume.storage = storage;
}

}  // namespace

bool has_dicom_magic(std::string_view head) {
  return head.size() >= 132 && head.substr(128, 4) == "DICM";
}

bool looks_like_dicom(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.size() < 132) return false;
  // Old files have no preamble, and start with an early element of group 2 or 8.
  const bool starts_with_element = (head.starts_with("\x02\0"sv) || head.starts_with("\x08\0"sv)) &&
                                   head[3] == 0 && static_cast<std::uint8_t>(head[2]) <= 0x16;
  return has_dicom_magic(head) ||
         (starts_with_element && head.find("1.2.840.10008") != std::string_view::npos);
}

Volume read_dicom(const ReadRequest& request) {
  const std::vector<DicomImage> images = find_images(request);
  const auto groups = group_dicom_images(images);
  Volume volume;
  volume.choices = list_choices(groups);
  const DicomStack stack = stack_dicom_images(groups[pick(groups, volume.choices, request)]);
  volume.geometry = stack.geometry;
  volume.unit = "mm";
  volume.notices = stack.notices;
  if (!stack.images[0].notice.empty()) volume.notices.push_back(stack.images[0].notice);
  for (const DicomImage& image : images) {
    if (image.frame == 0) volume.files.push_back(image.file);
  }
  read_pixels(stack, request, volume);
  return volume;
}

}  // namespace voxscope
