// TIFF stacks: one file of pages, or a folder with a file for each slice.
#include <algorithm>
#include <map>

#include "volume/readers/payload.hpp"
#include "volume/readers/tiff_description.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

Volume start_volume(const TiffPage& page, const TiffStack& stack) {
  Volume volume;
  volume.layout =
      stack.samples_are_slices
          ? packed_layout({page.width, page.height, page.samples}, page.dtype)
          : planar_layout({page.width, page.height, stack.depth}, page.dtype, stack.frames,
                          checked_product({stack.channels, page.samples}));
  volume.geometry.spacing = stack.spacing;
  volume.unit = stack.unit;
  return volume;
}

/// Where in the volume a page's first sample goes.
std::int64_t page_offset(std::int64_t page, const TiffStack& stack, const Layout& layout) {
  std::int64_t offset = 0;
  for (const char axis : stack.order) {
    std::pair step{stack.depth, layout.stride[2]};
    if (axis == 'T') step = {stack.frames, layout.frame_stride};
    if (axis == 'C')
      step = {stack.channels, layout.components / stack.channels * layout.component_stride};
    offset += page % step.first * step.second;
    page /= step.first;
  }
  return offset;
}

// Past 4 GB, ImageJ lists only the first page, and the others follow it with no gaps.
Volume read_unlisted_pages(const TiffFile& file, const TiffStack& stack, std::int64_t offset,
                           const ReadRequest& request) {
  const TiffPage& page = file.shape();
  Volume volume = start_volume(page, stack);
  Layout& layout = volume.layout;
  layout.byte_order = file.byte_order();
  layout.component_stride = layout.stride[2];
  layout.stride[2] *= stack.channels;
  layout.frame_stride *= stack.channels;
  read_payload(volume, {{.file = request.path, .start = offset, .may_go_on = true}}, request);
  return volume;
}

Volume read_stack(const ReadRequest& request) {
  TiffFile file(request.path);
  const TiffStack stack = describe_stack(file);
  const std::optional<std::int64_t> offset = file.raw_offset();
  if (stack.pages() > 1 && file.page_count() == 1 && offset && file.shape().samples == 1 &&
      file.description().starts_with("ImageJ=")) {
    return read_unlisted_pages(file, stack, *offset, request);
  }
  if (stack.pages() > file.page_count()) {
    refuse(
        "truncated or one of a set: its description needs {} pages, but it has {}. For a set "
        "with a slice in each file, open the folder",
        stack.pages(), file.page_count());
  }
  Volume volume = start_volume(file.shape(), stack);
  if (stack.pages() < file.page_count()) {
    volume.notices.push_back(
        fmt::format("Its description covers {} of its {} pages; the rest are ignored.",
                    stack.pages(), file.page_count()));
  }
  const Layout& layout = volume.layout;
  const std::shared_ptr<Storage> storage = request.allocate(span_bytes(layout));
  for (std::int64_t page = 0; page < stack.pages(); ++page) {
    file.read_page(page, storage->data() + page_offset(page, stack, layout),
                   stack.samples_are_slices ? layout.stride[2] : layout.component_stride);
    request.progress->report(page + 1, stack.pages());
  }
  volume.storage = storage;
  return volume;
}

/// A file name without its digits, and the last number in it.
std::pair<std::string, std::optional<std::int64_t>> split_number(const Path& path) {
  std::string name = lower_case(path.stem().native());
  constexpr std::string_view digits = "0123456789";
  const std::size_t end = name.find_last_of(digits) + 1;
  const std::size_t start = end == 0 ? 0 : name.find_last_not_of(digits, end - 1) + 1;
  const auto number = parse_number<std::int64_t>(std::string_view(name).substr(start, end - start));
  std::erase_if(name, [&](char letter) { return digits.find(letter) != std::string_view::npos; });
  return {name, number};
}

/// The largest family of TIFF files whose names differ only in their numbers.
std::vector<Path> slice_files(const Path& folder, std::vector<std::string>& notices) {
  std::vector<Path> files = files_in(folder);
  // By name too, so that an empty or damaged slice is reported and not skipped.
  std::erase_if(files, [](const Path& file) {
    return !lower_case(file.extension().native()).starts_with(".tif") &&
           files_starting_like({file}, looks_like_tiff).empty();
  });
  std::map<std::string, std::vector<Path>> families;
  for (const Path& file : files) families[split_number(file).first].push_back(file);
  const auto size = [](const auto& family) { return family.second.size(); };
  const std::vector<Path> slices = std::ranges::max_element(families, {}, size)->second;
  if (families.size() > 1 && slices.size() == 1) {
    refuse("its TIFF files are not numbered slices; open one of them");
  }
  if (slices.size() < files.size()) {
    notices.push_back(fmt::format("{} TIFF files that are not named like {} are ignored.",
                                  files.size() - slices.size(), slices[0].filename().string()));
  }
  const auto number = [&](std::size_t i) { return split_number(slices[i]).second.value_or(0); };
  for (std::size_t i = 2; i < slices.size(); ++i) {
    if (number(i) - number(i - 1) == number(1) - number(0)) continue;
    notices.push_back(fmt::format("The numbering is uneven near {}: a slice may be missing.",
                                  slices[i - 1].filename().string()));
    break;
  }
  return slices;
}

Volume read_folder(const ReadRequest& request) {
  std::vector<std::string> notices;
  const std::vector<Path> slices = slice_files(request.path, notices);
  Volume volume;
  std::shared_ptr<Storage> storage;
  TiffPage shape;
  std::int64_t z = 0;
  for (const Path& path : slices) {
    try {
      TiffFile file(path);
      if (file.page_count() != 1) refuse("it is a stack, not a slice; open it by itself");
      if (z == 0) {
        const TiffStack own = describe_stack(file);
        shape = file.shape();
        volume = start_volume(
            shape, {.depth = std::ssize(slices), .spacing = own.spacing, .unit = own.unit});
        storage = request.allocate(span_bytes(volume.layout));
      }
      if (file.shape() != shape) refuse("its size or type is not that of the first slice");
      file.read_page(0, storage->data() + z * volume.layout.stride[2],
                     volume.layout.component_stride);
    } catch (const InputError& error) {
      refuse("{}: {}", path.filename().string(), error.what());
    }
    request.progress->report(++z, slices.size());
  }
  volume.storage = storage;
  volume.files = slices;
  volume.notices = notices;
  return volume;
}

}  // namespace

bool looks_like_tiff(std::string_view head) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [head](std::string_view magic) { return head.starts_with(magic); });
}

Volume read_tiff(const ReadRequest& request) {
  return is_directory(request.path) ? read_folder(request) : read_stack(request);
}

}  // namespace voxscope
