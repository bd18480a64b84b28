// From a TIFF file or folder to the plan of its voxels.
#include <tiff.h>

#include <algorithm>
#include <ranges>

#include "volume/axes.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope {
namespace {

/// Pages of one size and type. A file may also hold a label, an overview or another array.
std::vector<std::vector<TiffPage>> by_shape(const std::vector<TiffPage>& pages) {
  std::vector<std::vector<TiffPage>> groups;
  for (const TiffPage& page : pages) {
    if (page.is_thumbnail) continue;
    auto group = std::ranges::find_if(
        groups, [&](const auto& other) { return other[0].shape == page.shape; });
    if (group == groups.end()) group = groups.emplace(groups.end());
    group->push_back(page);
  }
  if (groups.empty()) refuse("it holds only thumbnails");
  return groups;
}

std::vector<TiffPage> choose_pages(const std::vector<TiffPage>& pages, const std::string& key,
                                   Volume& volume) {
  const std::vector<std::vector<TiffPage>> groups = by_shape(pages);
  for (std::size_t i = 0; groups.size() > 1 && i < groups.size(); ++i) {
    const TiffShape& shape = groups[i][0].shape;
    volume.choices.push_back(
        {std::to_string(i),
         fmt::format("{} {}", dims_text({shape.width, shape.height, std::ssize(groups[i])}),
                     name_of(shape.dtype))});
  }
  const auto& chosen =
      groups[groups.size() == 1 ? 0 : choose(volume.choices, key, "sizes of page")];
  for (const TiffPage& page : chosen) {
    if (!page.problem.empty()) throw InputError(page.problem);
  }
  return chosen;
}

void note_appearance(const TiffStack& stack, Volume& volume) {
  const TiffDetails& details = stack.details;
  volume.is_lowest_white = details.photometric == PHOTOMETRIC_MINISWHITE && !details.is_one_bit;
  if (volume.is_lowest_white)
    volume.notices.add(a_note(Code::values, "It asks to be shown inverted, with 0 as white."));
  if (details.photometric == PHOTOMETRIC_PALETTE)
    volume.notices.warn(Code::values,
                        "Its values are indices into a palette, which is not applied.");
  const bool is_rgb =
      details.photometric == PHOTOMETRIC_RGB || details.photometric == PHOTOMETRIC_YCBCR;
  volume.meaning = is_rgb ? Meaning::rgb : Meaning::channels;
  if (details.photometric == PHOTOMETRIC_SEPARATED || details.photometric > PHOTOMETRIC_YCBCR) {
    volume.meaning = Meaning::parts;
    volume.notices.warn(Code::values, "Its components are of another colour space than RGB.");
  }
  if (details.orientation > ORIENTATION_TOPLEFT) {
    volume.notices.warn(
        Code::geometry,
        "Its Orientation tag, {}, flips or turns the pages. They are shown as they are stored.",
        details.orientation);
  }
  const auto [across, down] = details.resolution;
  if (!volume.geometry.is_known() && across > 0 && down > 0 && std::abs(across / down - 1) > 0.01) {
    volume.notices.warn(
        Code::geometry,
        "Its pixels are {:.4g} times as high as they are wide, but are shown square.",
        across / down);
  }
}

/// Sets the volume's axes, as they lie in a file with no gaps.
void describe_axes(const TiffStack& stack, Volume& volume) {
  const TiffShape& shape = stack.shape;
  std::vector<std::int64_t> lengths = stack.lengths;
  std::string page_roles = "yx";
  lengths.insert(lengths.end(), {shape.height, shape.width});
  if (shape.samples > 1) {
    lengths.insert(lengths.end() - (stack.details.is_planar ? 2 : 0), shape.samples);
    page_roles = stack.details.is_planar ? "cyx" : "yxc";
  }
  volume.is_complex = shape.is_complex;
  describe_array(volume, lengths, shape.dtype,
                 stack.roles + (stack.page_roles.empty() ? page_roles : stack.page_roles));
}

/// Sets the strides so that each frame of each component lies by itself, which samples fastest.
/// Returns the array in that order, with a page for each chunk.
ChunkGrid make_planar(const TiffStack& stack, Volume& volume) {
  std::vector<Axis*> others;
  others.reserve(volume.axes.size());
  for (Axis& axis : volume.axes) others.push_back(&axis);
  const bool has_samples = stack.shape.samples > 1;
  const auto rows = others.end() - (has_samples && !stack.details.is_planar ? 3 : 2);
  rows[1]->stride = stack.shape.value_size();
  rows[0]->stride = rows[1]->stride * stack.shape.width;
  std::int64_t stride = rows[0]->stride * stack.shape.height;
  others.erase(rows, rows + 2);
  const Axis* samples = has_samples ? others.back() : nullptr;
  std::ranges::reverse(others);
  std::ranges::stable_sort(
      others, {}, [](const Axis* axis) { return std::string_view("xyztnc").find(axis->role); });
  const PerAxis page{stack.shape.height, stack.shape.width};
  ChunkGrid grid{.lengths = page, .chunk = page, .value_size = stack.shape.value_size()};
  for (Axis* axis : others) {
    axis->stride = std::exchange(stride, stride * axis->length);
    grid.lengths.insert(grid.lengths.begin(), axis->length);
    grid.chunk.insert(grid.chunk.begin(), axis == samples ? axis->length : 1);
  }
  return grid;
}

/// A large page, such as that of a slide, is decoded a few tiles or strips at a time.
void divide_pages(ChunkGrid& grid, const std::array<std::int64_t, 2>& tile) {
  constexpr std::int64_t most_bytes = 8 << 20;
  const std::span sides = std::span(grid.chunk).last(2);
  const auto can_halve = [&](std::size_t i) { return tile[i] > 0 && sides[i] > tile[i]; };
  while (grid.chunk_bytes() > most_bytes && (can_halve(0) || can_halve(1))) {
    const std::size_t i = can_halve(0) && (sides[0] >= sides[1] || !can_halve(1)) ? 0 : 1;
    sides[i] = divide_up(divide_up(sides[i], tile[i]), 2) * tile[i];
  }
}

/// In the order of the grid's chunks.
std::vector<Piece> pieces_of(const TiffStack& stack, Volume& volume) {
  std::vector<std::pair<std::int64_t, Piece>> by_offset;
  for (std::int64_t page = 0; page < stack.wanted_pages(); ++page) {
    const auto& [file, directory] = stack.pages[static_cast<std::size_t>(page)];
    std::int64_t offset = 0;
    std::int64_t rest = page;
    for (std::size_t axis = stack.lengths.size(); axis-- > 0; rest /= stack.lengths[axis])
      offset += rest % stack.lengths[axis] * volume.axes[axis].stride;
    by_offset.emplace_back(offset, directory == 0 ? Piece{} : Piece{file, directory});
    if (directory != 0 && (volume.files.empty() || volume.files.back() != file))
      volume.files.push_back(file);
  }
  std::ranges::sort(by_offset, {}, [](const auto& entry) { return entry.first; });
  const auto pieces = std::views::values(by_offset);
  return {pieces.begin(), pieces.end()};
}

Plan plan_pages(const TiffStack& stack) {
  Plan plan{.volume = stack.volume};
  Volume& volume = plan.volume;
  note_appearance(stack, volume);
  describe_axes(stack, volume);
  const std::int64_t wanted = stack.wanted_pages();
  const std::int64_t listed = std::ssize(stack.pages);
  if (wanted > 1 && listed == 1 && stack.may_be_unlisted && stack.details.raw_offset) {
    volume.layout.byte_order = stack.details.byte_order;
    plan.payloads = {
        {.file = stack.pages[0].file, .start = *stack.details.raw_offset, .may_go_on = true}};
    return plan;
  }
  if (wanted > listed) {
    refuse(
        "truncated or one of a set: its description needs {} pages, but it has {}. For a set "
        "with a slice in each file, open the folder",
        wanted, listed);
  }
  if (wanted < listed) {
    volume.notices.warn(Code::left_out,
                        "Its description covers {} of its {} pages; the rest are ignored.", wanted,
                        listed);
  }
  plan.grid = make_planar(stack, volume);
  divide_pages(plan.grid, stack.details.tile);
  plan.pieces = pieces_of(stack, volume);
  return plan;
}

Plan plan_tiff(const ReadRequest& request) {
  return plan_pages(is_directory(request.path)
                        ? read_tiff_folder(request)
                        : read_tiff_stack(request.path, request, OtherFiles::follow));
}

}  // namespace

void TiffStack::set_axes(std::string_view slowest_first, std::int64_t z, std::int64_t c,
                         std::int64_t t) {
  for (const char role : slowest_first) {
    const std::int64_t length = role == 'z' ? z : (role == 'c' ? c : t);
    if (length == 1 && role != 'z') continue;
    lengths.push_back(length);
    roles += role;
  }
}

std::int64_t TiffStack::wanted_pages() const {
  std::int64_t count = 1;
  for (const std::int64_t length : lengths) count = checked_product({count, length});
  return count;
}

TiffStack read_tiff_stack(const Path& path, const ReadRequest& request, OtherFiles others) {
  TiffFile file(path);
  const std::vector<TiffPage> all_pages = file.list_pages();
  if (std::optional<TiffStack> image = read_ome(file, all_pages, request, others))
    return std::move(*image);

  TiffStack stack;
  const std::vector<TiffPage> pages = choose_pages(all_pages, request.dataset, stack.volume);
  stack.shape = pages[0].shape;
  stack.details = file.details(pages[0]);
  for (const TiffPage& page : pages) stack.pages.push_back({path, page.directory});
  const std::string& description = pages[0].description;
  const auto bytes = map_file(path);
  note_foreign_metadata(*bytes, description, stack);
  if (!read_imagej(description, stack) && !read_metamorph(*bytes, stack) &&
      !read_lsm(*bytes, stack) && !read_tifffile_shape(description, stack)) {
    stack.set_axes("z", std::ssize(pages), 1, 1);
  }
  return stack;
}

extern "C" const WorkerFormat voxscope_tiff{.plan = plan_tiff, .open = open_tiff_decoder};

}  // namespace voxscope
