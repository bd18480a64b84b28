#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/tiff/numbered_names.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope {
namespace {

std::vector<Path> tiff_files_in(const Path& folder) {
  std::vector<Path> files = files_in(folder);
  // By name too, so that an empty or damaged slice is reported and not skipped.
  std::erase_if(files, [](const Path& file) {
    allow_work_on(0);
    return !lower_case(file.extension().native()).starts_with(".tif") &&
           files_starting_like({file}, looks_like_tiff).empty();
  });
  if (files.empty()) refuse("the folder holds no TIFF slices");
  return files;
}

/// Files whose names differ only in their numbers: by default, the most that do.
std::vector<Path> choose_family(const std::vector<Path>& files, const std::string& key,
                                Volume& volume) {
  std::map<std::string, std::vector<Path>> by_pattern;
  for (const Path& file : files) by_pattern[name_pattern(file.stem() += ".tif")].push_back(file);
  if (by_pattern.size() == 1) return files;
  std::vector<std::vector<Path>> families;
  for (const auto& [pattern, family] : by_pattern) {
    volume.choices.push_back({pattern, fmt::format("{} files", family.size())});
    families.push_back(family);
  }
  const auto largest = std::ranges::max_element(families, {}, &std::vector<Path>::size);
  if (largest->size() == 1 && key.empty())
    refuse("its TIFF files are not numbered slices; open one of them");
  return families[choose_or(static_cast<std::size_t>(largest - families.begin()), volume, key,
                            "sets of files")];
}

/// One number that varies is z, unless it is a channel's. Of several, the last unnamed one is.
void settle_roles(NumberedFiles& names, bool files_are_stacks, Volume& volume) {
  std::string& roles = names.roles;
  if (files_are_stacks) {
    if (roles.empty() || roles.find_first_not_of("ct") != std::string::npos)
      throw InputError(
          names.files[0].filename().string() + ": it is a stack, not a slice; open it by itself",
          roles.size() == 1 ? Code::not_slices : Code::bad_input);
    return;
  }
  if (roles.empty()) names.lengths = {1};
  if (roles.size() <= 1 && roles != "c") roles = "z";
  const auto unnamed = std::ranges::count(roles, unnamed_role);
  if (unnamed > (roles.find('z') == std::string::npos ? 1 : 0)) {
    volume.axes_doubt = {
        .reason = "Several numbers vary in the files' names, which do not say what they count."};
  }
}

bool has_unlisted_pages(const TiffStack& stack) {
  const TiffShape& shape = stack.shape;
  const std::int64_t bytes = checked_product(
      {stack.wanted_pages(), shape.width, shape.height, shape.samples, shape.value_size()});
  return stack.may_be_unlisted && stack.wanted_pages() > 1 &&
         std::cmp_greater(file_size(stack.pages[0].file), bytes);
}

/// A file's own pages, though its description may be of the whole set.
TiffStack read_member(const Path& path, const ReadRequest& request) {
  for (const auto& [file, cause] : request.unreadable) {
    if (file == path) throw InputError(cause);
  }
  TiffStack stack = read_tiff_stack(path, {.path = path}, OtherFiles::ignore);
  if (stack.wanted_pages() == 1 || stack.wanted_pages() > std::ssize(stack.pages)) {
    if (stack.pages.size() > 1 || has_unlisted_pages(stack))
      refuse("it is a stack, not a slice; open it by itself");
    stack.lengths.clear();
    stack.roles.clear();
    stack.page_roles.clear();
  }
  if (const std::size_t z = stack.roles.find('z');
      z != std::string::npos && stack.lengths[z] == 1) {
    stack.roles.erase(z, 1);
    stack.lengths.erase(stack.lengths.begin() + static_cast<std::ptrdiff_t>(z));
  }
  stack.pages.resize(static_cast<std::size_t>(stack.wanted_pages()));
  return stack;
}

}  // namespace

TiffStack read_tiff_folder(const ReadRequest& request) {
  const std::vector<Path> files = tiff_files_in(request.path);
  const bool is_ome_set = naming_file(files[0], request, [&] {
    return is_whole_ome_set(files[0], TiffFile(files[0]).list_pages()[0].description);
  });
  if (is_ome_set) return read_tiff_stack(files[0], request, OtherFiles::follow);

  Volume listing;
  NumberedFiles names = arrange_by_numbers(choose_family(files, request.dataset, listing));
  TiffStack stack;
  for (std::size_t i = 0; i < names.files.size(); ++i) {
    const Path& path = names.files[i];
    request.scanning(path, static_cast<double>(i) / static_cast<double>(names.files.size()));
    naming_file(path, request, [&] {
      TiffStack member = read_member(path, request);
      if (i == 0) {
        stack = std::move(member);
        return;
      }
      if (member.shape != stack.shape || member.lengths != stack.lengths)
        refuse("its size or type is not that of the first file");
      if (member.volume.scale != stack.volume.scale)
        refuse("its calibration is not that of the first file");
      stack.pages.insert(stack.pages.end(), member.pages.begin(), member.pages.end());
    });
  }
  Volume& volume = stack.volume;
  settle_roles(names, stack.roles.find_first_of("z?") != std::string::npos, volume);
  stack.lengths.insert(stack.lengths.begin(), names.lengths.begin(), names.lengths.end());
  stack.roles.insert(0, names.roles);
  volume.choices = listing.choices;
  volume.notices.add(listing.notices);
  volume.notices.add(names.notices);
  return stack;
}

}  // namespace voxscope
