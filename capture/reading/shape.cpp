#include "capture/reading/shape.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "capture/reading/launch_sizes.hpp"
#include "sampling/launch/launch.hpp"

namespace voxscope::capture {
namespace {

using Origin = Shape::Origin;

constexpr std::size_t most_neighbours = 64;
constexpr std::int64_t longest_single_row = 128;
/// Pools round their blocks to this.
constexpr std::int64_t pool_step = 512;

struct Sighting {
  const Event* event;
  const Use* use;
};

/// Uses of the same pointer, from the nearest event outwards.
std::vector<Sighting> sightings_of(const Capture& capture, std::size_t event, const Use& use) {
  const std::span<const std::size_t> users = capture.events_using(use.memory);
  const auto middle =
      static_cast<std::size_t>(std::ranges::lower_bound(users, event) - users.begin());
  std::vector<Sighting> sightings;
  for (std::size_t step = 0; step < most_neighbours; ++step) {
    const std::size_t place = step % 2 == 1 ? middle + (step + 1) / 2 : middle - step / 2;
    if (place >= users.size()) continue;
    const Event& other = capture.events[users[place]];
    for (const Use& it : other.uses) {
      if (it.memory == use.memory && it.offset == use.offset) sightings.push_back({&other, &it});
    }
  }
  return sightings;
}

/// Null if no launch has the pointer among its arguments.
const Sighting* nearest_launch(std::span<const Sighting> sightings) {
  const auto launch = std::ranges::find_if(
      sightings, [](const Sighting& it) { return it.use->route == Use::Route::argument; });
  return launch == sightings.end() ? nullptr : &*launch;
}

ElementType type_in(const TexelFormat& format) { return {dtype_of(*format.type), format.channels}; }

std::optional<ElementType> type_at(const Capture& capture, const Sighting& seen) {
  if (const TexelFormat& format = capture.texture(seen.use->texture).format; format.type)
    return type_in(format);
  if (seen.use->route != Use::Route::argument) return std::nullopt;
  const CallArguments arguments(capture, *seen.event);
  const ParameterType* type = arguments.type_of(*seen.use);
  return type != nullptr ? type->pointed_type() : std::nullopt;
}

/// By the first values that were written. `size` is 0 if it is not known.
DType likely_type(const Capture& capture, const Use& use, std::int64_t size) {
  const Memory& memory = capture.memory(use.memory);
  if (size == 1 || (size == 0 && (use.offset % 4 != 0 || memory.size % 4 != 0)))
    return DType::uint8;
  if (size == 2) return DType::float16;
  const Hash content = use.after != 0 ? use.after : use.before;
  const std::string bytes =
      content == 0 ? ""
                   : read(capture, content, {use.offset, std::min(memory.size, use.offset + 4096)});
  std::array<std::array<int, 2>, 2> votes{};  // By the word's place in a pair, and if like a float.
  int like_doubles = 0;
  for (std::size_t word = 0; word < bytes.size() / 4; ++word) {
    std::uint32_t bits = 0;
    bytes.copy(reinterpret_cast<char*>(&bits), 4, 4 * word);
    if (bits == marker) continue;
    if (bits != 0) ++votes[word % 2][looks_like_float(bits) || bits == 0x7FFFFFFF ? 1 : 0];
    like_doubles +=
        word % 2 == 1 && std::abs(static_cast<int>(bits >> 20 & 2047) - 1023) < 40 ? 1 : 0;
  }
  const int high_words = votes[1][0] + votes[1][1];
  const bool is_double = like_doubles * 10 > high_words * 9 && votes[0][1] * 10 < high_words * 7;
  if (size == 8) return is_double || high_words + votes[0][0] == 0 ? DType::float64 : DType::int64;
  if (size == 0 && is_double && high_words >= 4) return DType::float64;
  return votes[0][1] + votes[1][1] >= votes[0][0] + votes[1][0] ? DType::float32 : DType::int32;
}

Layout layout_at(std::int64_t offset, const Int3& dims, const ElementType& type) {
  Layout layout = packed_layout(dims, type.dtype, 1, type.components);
  layout.offset = offset;
  return layout;
}

/// One row if it is short, and otherwise as square as its factors allow.
Int3 folded(std::int64_t count) {
  auto rows = static_cast<std::int64_t>(std::sqrt(static_cast<double>(count)));
  while (count % rows != 0) --rows;
  if (count / rows > max_axis_length) return {4096, std::min(count / 4096, max_axis_length), 1};
  return count <= longest_single_row ? Int3{count, 1, 1} : Int3{count / rows, rows, 1};
}

/// An array as Numba or CuPy passes it. Axes are slowest first.
struct StridedArray {
  std::int64_t count = 0;
  std::int64_t item_size = 0;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;
};

/// CuPy's is a struct of the pointer, the count, the shape and the strides.
std::optional<StridedArray> strided_array(const Argument& argument) {
  const bool is_numbas = !argument.numba_array.empty();
  const Argument all{.bytes = is_numbas ? argument.numba_array : argument.bytes};
  const auto word = [&](std::size_t index) { return all.as<std::int64_t>(8 * index); };
  const std::size_t first = is_numbas ? 5 : 2;
  const std::size_t words = all.bytes.size() / 8;
  if (words < first + 2 || words > first + 6 || (words - first) % 2 != 0) return std::nullopt;
  const std::size_t rank = (words - first) / 2;
  StridedArray array{.count = word(is_numbas ? 2 : 1)};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    array.lengths.push_back(word(first + axis));
    array.strides.push_back(word(first + rank + axis));
  }
  array.item_size = is_numbas ? word(3) : std::ranges::min(array.strides);
  return array;
}

std::optional<Shape> from_strides(const Capture& capture, const Sighting& seen,
                                  std::optional<ElementType> type) {
  const Use& use = *seen.use;
  if (use.route != Use::Route::argument) return std::nullopt;
  const auto array = strided_array(CallArguments(capture, *seen.event).argument_of(use));
  const std::int64_t room = capture.memory(use.memory).size - use.offset;
  if (!array || use.byte != 0 || !dtype_of('i', array->item_size) || array->count < 1 ||
      array->count > room / array->item_size)
    return std::nullopt;
  const bool is_known = type && size_of(type->dtype) == array->item_size;
  Layout layout{.dtype = is_known ? type->dtype : likely_type(capture, use, array->item_size),
                .offset = use.offset,
                .stride = {}};
  // A flat array may still be an image, which its other arguments would show.
  if (array->lengths == std::vector{array->count} && array->strides[0] == array->item_size)
    return Shape{layout_at(use.offset, folded(array->count), {layout.dtype}), Origin::size,
                 is_known};
  std::ranges::reverse_copy(array->lengths, layout.dims.begin());
  std::ranges::reverse_copy(array->strides, layout.stride.begin());
  const bool fits =
      std::ranges::min(layout.dims) >= 1 && std::ranges::max(layout.dims) <= max_axis_length &&
      product(layout.dims) == static_cast<Count>(array->count) &&
      std::ranges::min(array->strides) >= 1 &&
      std::ranges::max(array->strides) < (std::int64_t{1} << 36) && span_bytes(layout) <= room;
  return fits ? std::optional(Shape{layout, Origin::strides, is_known}) : std::nullopt;
}

const Side* side_of(const Sighting& seen) {
  if (seen.event->refusal) return nullptr;
  if (const Copy* copy = seen.event->as<Copy>())
    return seen.use->route == Use::Route::source ? &copy->from : &copy->to;
  const Fill* fill = seen.event->as<Fill>();
  return fill != nullptr ? &fill->to : nullptr;
}

ByteBox box_at(const Capture& capture, const Sighting& seen, const Side& side) {
  const Copy* copy = seen.event->as<Copy>();
  return box_of(side, copy != nullptr ? copy->extent : seen.event->as<Fill>()->extent,
                capture.memory(side.memory));
}

std::optional<ByteBox> pitched_box(const Capture& capture, const Use& use,
                                   std::span<const Sighting> sightings) {
  const Memory& memory = capture.memory(use.memory);
  std::optional<ByteBox> box;
  if (memory.pitch > 0 && use.offset == 0)
    box = {0, memory.extent, memory.pitch, memory.pitch * memory.extent[1]};
  for (const Sighting& seen : sightings) {
    const Side* side = side_of(seen);
    const ByteBox copied = side != nullptr ? box_at(capture, seen, *side) : ByteBox{};
    // cudaMallocPitch does not know that its rows make slices.
    const bool says_more =
        !box || (copied.extent[2] > box->extent[2] && copied.end() == box->end());
    if (copied.extent[1] > 1 && copied.offset == use.offset && says_more) return copied;
  }
  return box;
}

/// What it may hold, in bytes, with the likeliest first.
std::vector<std::int64_t> likely_sizes(const Capture& capture, const Use& use,
                                       std::span<const Sighting> sightings) {
  const Memory& memory = capture.memory(use.memory);
  std::vector<std::int64_t> sizes{std::max<std::int64_t>(used_size(memory) - use.offset, 1)};
  if (spanned_size(memory.array) > 0) return sizes;
  for (const Sighting& seen : sightings) {
    const Side* side = side_of(seen);
    if (side == nullptr) continue;
    const std::int64_t copied = std::min(box_at(capture, seen, *side).extent[0], sizes[0]);
    sizes.insert(memory.size % pool_step == 0 ? sizes.begin() : sizes.end(), copied);
    break;
  }
  return sizes;
}

/// An event that may tell the lengths of a buffer's axes, if the buffer has this many bytes.
struct Guess {
  const Event* event;
  std::int64_t size;
};

/// The nearest launch comes first, since a pool gives the same pointer to one array after another.
/// It is also tried on parts of the block, which may have been cut into several arrays.
std::vector<Guess> guesses(const Capture& capture, std::span<const Sighting> sightings,
                           std::span<const std::int64_t> sizes, const ElementType& type) {
  std::vector<Guess> all;
  if (const Sighting* launch = nearest_launch(sightings)) {
    for (const std::int64_t size : sizes) all.push_back({launch->event, size});
    for (const Sighting& seen : sightings) {
      const std::optional<Shape> array = from_strides(capture, seen, type);
      if (array && array->value_size() == type.size())
        all.push_back({launch->event, array->span().size()});
    }
    all.push_back({launch->event, reach_of(capture, *launch->event, *launch->use).size()});
  }
  for (const std::int64_t size : sizes) {
    for (const Sighting& seen : sightings) all.push_back({seen.event, size});
  }
  return all;
}

Shape buffer_shape(const Capture& capture, std::size_t event, const Use& use) {
  const std::vector<Sighting> sightings = sightings_of(capture, event, use);
  const std::optional<ElementType> declared = declared_type(capture, event, use);
  std::vector<std::int64_t> sizes = likely_sizes(capture, use, sightings);
  Shape shape{.is_type_known = declared.has_value()};
  ElementType type = declared ? *declared : ElementType{likely_type(capture, use, 0)};
  if (const Sighting* launch = nearest_launch(sightings)) {
    if (const std::optional<Shape> strided = from_strides(capture, *launch, declared)) {
      if (strided->origin == Origin::strides) return *strided;
      type = {strided->layout.dtype};
      sizes = {span_bytes(strided->layout)};
    }
  }

  if (const std::optional<ByteBox> box = pitched_box(capture, use, sightings)) {
    if (box->extent[0] % type.size() != 0) type = {};
    shape.layout = layout_at(box->offset,
                             {box->extent[0] / type.size(), box->extent[1], box->extent[2]}, type);
    shape.layout.stride = {type.size(), box->pitch, box->slice_pitch};
    shape.origin = Origin::pitch;
    return shape;
  }

  if (sizes[0] < type.size()) type = {};
  for (const auto& [witness, size] : guesses(capture, sightings, sizes, type)) {
    const auto found =
        size < 4 * type.size() ? std::nullopt : dims_from(capture, *witness, size / type.size());
    if (!found || std::ranges::max(found->first) > max_axis_length) continue;
    return {layout_at(use.offset, found->first, type), found->second, shape.is_type_known};
  }
  std::int64_t count = std::max<std::int64_t>(sizes[0] / type.size(), 1);
  if (sizes.size() == 1 && sizes[0] % pool_step == 0 && !declared)
    count = count_from_arguments(capture, capture.events[event], use, count, type.size())
                .value_or(count);
  shape.layout = layout_at(use.offset, folded(count), type);
  return shape;
}

/// Beyond three axes, the slowest are stacked along z. Empty for a flat array, which a kernel's
/// arguments may say more of.
std::optional<Layout> framework_layout(const Memory& memory) {
  const std::int64_t size = spanned_size(memory.array);
  if (size == 0 || size > memory.size) return std::nullopt;
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;  // Stride and length, x first.
  for (std::size_t i = memory.array.lengths.size(); i-- > 0;)
    if (memory.array.lengths[i] > 1)
      axes.emplace_back(memory.array.strides[i], memory.array.lengths[i]);
  if (axes.size() > 3) std::ranges::stable_sort(axes);
  for (; axes.size() > 3 && axes[3].first == axes[2].first * axes[2].second;
       axes.erase(axes.begin() + 3))
    axes[2].second *= axes[3].second;
  if (axes.size() < 2 || axes.size() > 3) return std::nullopt;
  Layout layout = layout_at(0, {1, 1, 1}, value_type_coded(memory.array.type).value());
  layout.stride[2] = size;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    std::tie(layout.stride[axis], layout.dims[axis]) = axes[axis];
  const bool fits =
      std::ranges::max(layout.dims) <= max_axis_length && std::ranges::min(layout.stride) > 0;
  return fits ? std::optional(layout) : std::nullopt;
}

Layout texture_layout(const TextureObject& texture, const Memory& memory) {
  if (memory.kind == MemoryKind::array) return level_layout(memory, texture.level);
  const bool is_linear = texture.backing == Backing::linear;
  Layout layout =
      layout_at(texture.offset,
                is_linear ? folded(std::max<std::int64_t>(texture.extent[0], 1)) : texture.extent,
                type_in(texture.format));
  if (!is_linear) layout.stride[1] = texture.pitch;
  return layout;
}

}  // namespace

std::string Shape::origin_text() const {
  constexpr auto origins =
      name_list("", ", as its framework made it", ", from the array's strides", ", from its pitch",
                ", from the kernel's arguments", ", like the kernel's texture", ", from the grid",
                ", from its size alone");
  return fmt::format(
      "{}{}", origins[static_cast<std::size_t>(origin)],
      is_type_known ? (is_bfloat16 ? "; widened from bfloat16" : "") : "; the type is a guess");
}

std::optional<Int3> Shape::voxel_at_offset(std::int64_t offset) const {
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater(),
                           [&](std::size_t axis) { return layout.stride[axis]; });
  Int3 at{};
  std::int64_t rest = offset - layout.offset;
  for (const std::size_t axis : axes) {
    if (layout.dims[axis] == 1 || layout.stride[axis] == 0) continue;
    at[axis] = rest / layout.stride[axis];
    rest %= layout.stride[axis];
  }
  return rest >= 0 && rest < value_size() && contains(layout.dims, at) ? std::optional(at)
                                                                       : std::nullopt;
}

Layout level_layout(const Memory& array, std::int64_t level) {
  return layout_at(level_box(array, level).offset, texels_in(array, level), type_in(array.format));
}

std::optional<ElementType> declared_type(const Capture& capture, std::size_t event,
                                         const Use& use) {
  if (const TexelFormat& format = capture.memory(use.memory).format; format.type)
    return type_in(format);
  if (const auto type = value_type_coded(capture.memory(use.memory).array.type)) return type;
  for (const Sighting& seen : sightings_of(capture, event, use)) {
    if (const std::optional<ElementType> type = type_at(capture, seen)) return type;
  }
  return std::nullopt;
}

Shape shape_of(const Capture& capture, std::size_t event, const Use& use) {
  const Memory& memory = capture.memory(use.memory);
  const TextureObject& texture = capture.texture(use.texture);
  const bool is_described = use.texture != 0 || memory.kind == MemoryKind::array;
  const TexelFormat& format = memory.kind == MemoryKind::array ? memory.format : texture.format;
  if (memory.size == 0 || (is_described && format.size() == 0))
    refuse("{} has a format that voxscope does not show", capture.label(use.memory));
  Shape shape{.origin = Origin::descriptor, .is_type_known = true};
  if (use.texture != 0) {
    shape.layout = texture_layout(texture, memory);
  } else if (is_described) {
    const Copy* copy = capture.events[event].as<Copy>();
    const Side side =
        copy == nullptr ? Side{} : (copy->to.memory == use.memory ? copy->to : copy->from);
    shape.layout = level_layout(memory, side.memory == use.memory ? side.level : 0);
  } else {
    const std::optional<Layout> whole = framework_layout(memory);
    if (!whole || use.offset > 0) shape = buffer_shape(capture, event, use);
    if (whole && (use.offset == 0 || shape.origin != Origin::strides))
      shape = {*whole, Origin::framework, true};
    shape.is_bfloat16 = shape.layout.dtype == DType::float16 &&
                        declared_type(capture, event, use).value_or(ElementType()).is_bfloat16;
  }
  if (shape.span().end > memory.size)
    refuse("{} reaches past the end of {}", describe(shape.layout), capture.label(use.memory));
  return shape;
}

}  // namespace voxscope::capture
