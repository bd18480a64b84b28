#include "volume/labels.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "volume/chunks/whole.hpp"

namespace voxscope {
namespace {

bool is_whole(double value) { return value == std::round(value); }

/// Of the pairs of neighbours along one axis that are not both background.
struct Pairs {
  double all = 0;
  double equal = 0;
};

void copy_labels(const VoxelView& view, std::uint32_t* out, Progress& progress) {
  const auto [width, height, depth] = view.dims();
  parallel_for(depth, [&](std::int64_t z) {
    std::vector<double> row(static_cast<std::size_t>(width));
    std::uint32_t* next = out + z * height * width;
    for (std::int64_t y = 0; y < height; ++y) {
      progress.check();
      view.read_real({0, y, z}, row);
      for (const double value : row) {
        // A scale in a header is a float32, and so is slightly off.
        const double label = std::isnan(value) ? 0 : std::round(value);
        if (std::abs(value - label) > 0.01 || std::isinf(value))
          refuse("{} is not a whole number", value);
        *next++ = static_cast<std::uint32_t>(static_cast<std::int64_t>(label));
      }
    }
  });
}

std::optional<Colour> colour_in(std::span<const std::string_view> fields) {
  if (fields.size() < 3) return std::nullopt;
  std::uint32_t rgb = 0;
  for (const std::string_view field : fields.first(3)) {
    const std::optional<std::uint8_t> channel = parse_number<std::uint8_t>(field);
    if (!channel) return std::nullopt;
    rgb = rgb << 8 | *channel;
  }
  return colour_of(rgb);
}

/// What follows the label's number.
LabelEntry parse_entry(std::string_view rest) {
  const std::vector<std::string_view> fields = words(rest.substr(0, rest.find('"')));
  // ITK-SNAP: red, green, blue, opacity, two switches, and the name in quotes.
  if (const std::size_t quote = rest.find('"'); quote != std::string_view::npos) {
    const std::string_view name = rest.substr(quote + 1);
    return {.name = std::string(name.substr(0, name.rfind('"'))), .colour = colour_in(fields)};
  }
  // FreeSurfer: the name, then red, green, blue and perhaps transparency.
  const auto is_number = [](std::string_view field) {
    return parse_number<double>(field).has_value();
  };
  std::size_t end = fields.size();
  while (end > 1 && fields.size() - end < 4 && is_number(fields[end - 1])) --end;
  const std::optional<Colour> colour = colour_in(std::span(fields).subspan(end));
  if (colour) rest = {rest.data(), fields[end].data()};
  return {.name = std::string(trimmed(rest)), .colour = colour};
}

}  // namespace

int count_likely_labels(const VoxelView& view, const Statistics& statistics) {
  const Summary& summary = statistics.summary();
  if (!(summary.min >= 0 && summary.min < summary.max && summary.max <= UINT32_MAX) ||
      !is_whole(summary.max))
    return 0;
  const Int3& dims = view.dims();
  // Few enough places for a file that is larger than memory.
  const int places = statistics.exact() ? 40'000 : 300;
  std::set<double> seen{summary.min, summary.max};
  std::array<Pairs, 3> pairs{};
  std::mt19937_64 random(1);
  for (int i = 0; i < places; ++i) {
    const Int3 at = voxel_at(dims, static_cast<std::int64_t>(random() >> 1) % voxel_count(dims));
    const double value = view.real(at);
    if (!is_whole(value)) return 0;
    seen.insert(value);
    for (std::size_t axis = 0; axis < 3 && value != 0; ++axis) {
      Int3 beside = at;
      if (++beside[axis] == dims[axis]) continue;
      ++pairs[axis].all;
      pairs[axis].equal += view.real(beside) == value ? 1 : 0;
    }
  }
  const auto count = static_cast<int>(seen.size());
  // A mask may be as thin or as small as it likes.
  if (count <= 4 && summary.min == 0 && statistics.exact()) return count;
  Pairs total;
  for (const auto& [all, equal] : pairs) {
    if (equal < 0.35 * all) return 0;
    total = {.all = total.all + all, .equal = total.equal + equal};
  }
  return total.equal > 0.6 * total.all ? count : 0;
}

std::vector<VoxelView> as_label_frames(const Volume& volume, std::int64_t component,
                                       Progress& progress) {
  std::vector<VoxelView> frames;
  frames.reserve(static_cast<std::size_t>(volume.layout.frames));
  for (std::int64_t frame = 0; frame < volume.layout.frames; ++frame)
    frames.push_back(volume.view(frame, component));
  const DType dtype = volume.layout.dtype;
  if (kind_of(dtype) != 'f' && size_of(dtype) <= 4 && volume.scale == ValueScale{}) return frames;
  if (is_in_chunks(*volume.storage)) return frames;

  Range range{.low = 0, .high = 0};
  for (const VoxelView& view : frames) {
    const Summary summary = summarize(view, progress);
    range = {.low = std::fmin(range.low, summary.min), .high = std::fmax(range.high, summary.max)};
  }
  if (range.low < INT32_MIN ||
      range.high > (range.low < 0 ? double{INT32_MAX} : double{UINT32_MAX}))
    refuse("values from {} to {} do not fit in 32 bits", range.low, range.high);
  Volume copy{.layout =
                  packed_layout(volume.layout.dims, range.low < 0 ? DType::int32 : DType::uint32,
                                volume.layout.frames)};
  const std::shared_ptr<Storage> storage = Storage::allocate(span_bytes(copy.layout));
  copy.storage = storage;
  for (std::int64_t frame = 0; VoxelView& view : frames) {
    copy_labels(
        view, reinterpret_cast<std::uint32_t*>(storage->data() + frame * copy.layout.frame_stride),
        progress);
    view = copy.view(frame++);
  }
  volume.storage->check_intact();
  return frames;
}

bool is_label_table_path(const Path& path) {
  return std::ranges::count(words(".txt .lut .label .ctbl .ctab"),
                            lower_case(path.extension().native())) > 0;
}

LabelTable parse_label_table(std::string_view text) {
  constexpr std::size_t longest = 16 << 20;
  if (text.size() > longest) refuse("it is over the limit of {} bytes", longest);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos)
    refuse("it is not text in UTF-8; save it again as that");
  LabelTable table;
  for (int number = 1; !text.empty(); ++number) {
    // A line may end in CR alone.
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view first = take_word(line);
    const std::optional<std::int64_t> label = parse_number<std::int64_t>(first);
    if (!label || *label < INT32_MIN || *label > UINT32_MAX)
      refuse("line {} starts with {}, and not with a label's number", number, excerpt(first));
    if (line.find('"') == std::string_view::npos) line = line.substr(0, line.find(" #"));
    if (trimmed(line).empty()) refuse("line {} has no name for label {}", number, *label);
    table[*label] = parse_entry(line);
  }
  if (table.empty()) refuse("it names no labels");
  return table;
}

}  // namespace voxscope
