#include "volume/chunks/remade.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "volume/axes.hpp"
#include "volume/chunks/chunked_array.hpp"
#include "volume/readers/value_coding.hpp"

namespace voxscope {
namespace {

using ArrayPtr = std::shared_ptr<ChunkedArray>;

std::int64_t offset_of(const PerAxis& index, const PerAxis& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

Chunk packed_chunk(const std::byte* first, const PerAxis& strides, const PerAxis& lengths,
                   std::int64_t value_size) {
  ByteBuffer bytes(static_cast<std::size_t>(product_of(lengths) * value_size));
  copy_box(first, strides, bytes.data(), packed_strides(lengths, value_size), lengths);
  return Chunk::of(std::move(bytes), packed_strides(lengths, value_size));
}

class FromMemory final : public ChunkReader {
 public:
  FromMemory(const Volume& volume, ChunkGrid grid)
      : storage_(volume.storage), offset_(volume.layout.offset), grid_(std::move(grid)) {
    for (const Axis& axis : volume.axes) strides_.push_back(axis.stride);
  }

  Chunk read(std::int64_t number, const Progress& /*progress*/) override {
    Chunk chunk =
        packed_chunk(storage_->data() + offset_ + offset_of(grid_.first_of(number), strides_),
                     strides_, grid_.lengths_of(number), grid_.value_size);
    storage_->check_intact();
    return chunk;
  }

 private:
  std::shared_ptr<const Storage> storage_;
  std::int64_t offset_;
  ChunkGrid grid_;
  PerAxis strides_;
};

/// It also gets its axes.
Volume in_chunks(Volume volume) {
  if (volume.axes.empty()) volume.axes = axes_of_layout(volume);
  if (chunks_of(*volume.storage)) return volume;
  ChunkGrid grid{.value_size = size_of(volume.layout.dtype) * (volume.is_complex ? 2 : 1)};
  for (const Axis& axis : volume.axes) grid.lengths.push_back(axis.length);
  grid.chunk = grid.lengths;
  std::int64_t room = (1 << 20) / grid.value_size;
  for (std::size_t i = grid.chunk.size(); i-- > 0; room /= grid.chunk[i])
    grid.chunk[i] = std::clamp<std::int64_t>(room, 1, grid.lengths[i]);
  volume.storage =
      storage_of(std::make_shared<ChunkedArray>(grid, std::make_unique<FromMemory>(volume, grid)));
  volume.layout.offset = 0;
  volume.axes = packed_axes(grid.lengths, grid.value_size, roles_of(volume.axes));
  return volume;
}

class FromArray : public ChunkReader {
 public:
  explicit FromArray(ArrayPtr source) : source_(std::move(source)) {}

  [[nodiscard]] bool is_remote() const override { return source_->is_remote(); }
  [[nodiscard]] std::optional<Diagnostic> notice() const override { return source_->notice(); }

 protected:
  [[nodiscard]] const ChunkGrid& source_grid() const { return source_->grid(); }
  ChunkPtr load(std::int64_t number, bool is_worth_keeping, const Progress& progress) const {
    ChunkPtr chunk = source_->load(number, is_worth_keeping, progress);
    if (!chunk->first) throw InputError(chunk->failure);
    return chunk;
  }

 private:
  ArrayPtr source_;
};

class Blanking final : public FromArray {
 public:
  Blanking(ArrayPtr source, const Volume& volume)
      : FromArray(std::move(source)), layout_(volume.layout), missing_(volume.missing) {}

  Chunk read(std::int64_t number, const Progress& progress) override {
    Chunk stored = *load(number, false, progress);
    const bool is_uniform = std::ranges::max(stored.strides) == 0;
    const PerAxis lengths =
        is_uniform ? PerAxis(stored.strides.size(), 1) : source_grid().lengths_of(number);
    const std::int64_t size = source_grid().value_size;
    if (stored.strides != packed_strides(lengths, size))
      stored = packed_chunk(stored.first.get(), stored.strides, lengths, size);
    const std::int64_t count = product_of(lengths);
    const std::int64_t wide_size = size_of(with_nan(layout_.dtype));
    ByteBuffer values(static_cast<std::size_t>(count * wide_size));
    widen_and_blank(stored.first.get(), layout_.dtype, layout_.byte_order,
                    static_cast<std::size_t>(count), missing_, values.data());
    return Chunk::of(std::move(values), packed_strides(lengths, is_uniform ? 0 : wide_size));
  }

 private:
  Layout layout_;
  MissingValues missing_;
};

class Repeating final : public FromArray {
 public:
  /// Along each axis, the source's index for each of ours. Empty: the same.
  Repeating(ArrayPtr source, ChunkGrid grid, std::vector<PerAxis> picks)
      : FromArray(std::move(source)), grid_(std::move(grid)), picks_(std::move(picks)) {}

  Chunk read(std::int64_t number, const Progress& progress) override {
    const PerAxis lengths = grid_.lengths_of(number);
    const PerAxis strides = packed_strides(lengths, grid_.value_size);
    const PerAxis chunk_steps = packed_strides(source_grid().counts(), 1);
    const std::size_t rank = lengths.size();
    std::vector<std::vector<Run>> runs;
    std::int64_t boxes = 1;
    for (std::size_t i = 0; i < rank; ++i)
      boxes *= std::ssize(runs.emplace_back(runs_along(i, grid_.first_of(number)[i], lengths[i])));
    ByteBuffer bytes(static_cast<std::size_t>(product_of(lengths) * grid_.value_size));
    std::map<std::int64_t, ChunkPtr> sources;
    PerAxis box(rank);
    PerAxis within(rank);
    for (std::int64_t k = 0; k < boxes; ++k) {
      std::int64_t source_number = 0;
      std::byte* to = bytes.data();
      for (std::int64_t rest = k; const std::size_t i : std::views::iota(std::size_t{0}, rank)) {
        const Run& run = runs[i][static_cast<std::size_t>(rest % std::ssize(runs[i]))];
        rest /= std::ssize(runs[i]);
        box[i] = run.count;
        within[i] = run.from % grid_.chunk[i];
        source_number += run.from / grid_.chunk[i] * chunk_steps[i];
        to += run.to * strides[i];
      }
      ChunkPtr& source = sources[source_number];
      if (!source) source = load(source_number, true, progress);
      copy_box(source->first.get() + offset_of(within, source->strides), source->strides, to,
               strides, box);
    }
    return Chunk::of(std::move(bytes), strides);
  }

 private:
  /// Neighbours in one of the source's chunks that are neighbours in ours too.
  struct Run {
    std::int64_t from;
    std::int64_t to;
    std::int64_t count;
  };

  [[nodiscard]] std::vector<Run> runs_along(std::size_t axis, std::int64_t first,
                                            std::int64_t count) const {
    if (picks_[axis].empty()) return {{first, 0, count}};
    std::vector<Run> runs;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t from = picks_[axis][static_cast<std::size_t>(first + i)];
      if (i == 0 || from != runs.back().from + runs.back().count || from % grid_.chunk[axis] == 0)
        runs.push_back({from, i, 0});
      ++runs.back().count;
    }
    return runs;
  }

  ChunkGrid grid_;
  std::vector<PerAxis> picks_;
};

/// Even steps that cover an axis, in its even indices.
struct Ruling {
  double first = 0;
  double step = 1;
  double count = 0;
};

/// The thinnest slices keep their places exactly.
Ruling ruling_of(const AxisSteps& steps, std::int64_t length) {
  if (steps.is_even()) return {.count = static_cast<double>(length)};
  Ruling ruling{.step = HUGE_VAL};
  for (std::size_t i = 1; i < steps.centres.size(); ++i) {
    if (const double step = steps.centres[i] - steps.centres[i - 1]; step < ruling.step)
      ruling = {.first = steps.centres[i], .step = step};
  }
  const auto whole_steps = [&](double distance) {
    return std::floor(distance / ruling.step - 1e-6);
  };
  ruling.first -= ruling.step * whole_steps(ruling.first - steps.even_index(-0.5));
  ruling.count =
      1 + whole_steps(steps.even_index(static_cast<double>(length) - 0.5) - ruling.first);
  return ruling;
}

bool is_worth_repeating(const Volume& volume, const std::array<Ruling, 3>& rulings) {
  const auto [x, y, z] = rulings;
  const double growth =
      x.count * y.count * z.count / static_cast<double>(voxel_count(volume.layout.dims));
  const bool stays_small = growth * static_cast<double>(volume.storage->size()) < 256 << 20;
  return growth <= (stays_small ? 64 : 8) &&
         std::max({x.count, y.count, z.count}) <= max_axis_length &&
         volume.geometry.stretch == Geometry{}.stretch;
}

}  // namespace

Volume blank_missing_values(Volume volume) {
  if (!volume.missing.any() || volume.is_complex) return volume;
  volume = in_chunks(std::move(volume));
  const DType dtype = with_nan(volume.layout.dtype);
  const auto blanked = [&](const ArrayPtr& source) {
    ChunkGrid grid = source->grid();
    grid.value_size = size_of(dtype);
    return std::make_shared<ChunkedArray>(grid, std::make_unique<Blanking>(source, volume));
  };
  const ArrayPtr source = chunks_of(*volume.storage);
  const ArrayPtr array = blanked(source);
  for (const auto& [level, scale, offset] : source->coarser)
    array->coarser.push_back({blanked(level), scale, offset});
  volume.storage = storage_of(array);
  for (Axis& axis : volume.axes) axis.stride *= size_of(dtype) / size_of(volume.layout.dtype);
  if (dtype != volume.layout.dtype) volume.stored_type = volume.layout.dtype;
  volume.layout.byte_order = ByteOrder::little;
  volume.missing = {};
  count_voxels(volume, dtype);
  return volume;
}

Volume repeat_to_scale(Volume volume) {
  const Geometry uneven = volume.geometry;
  const Int3 dims = volume.layout.dims;
  if (are_even(uneven.steps)) return volume;
  const std::array rulings{ruling_of(uneven.steps[0], dims[0]), ruling_of(uneven.steps[1], dims[1]),
                           ruling_of(uneven.steps[2], dims[2])};
  if (!is_worth_repeating(volume, rulings)) {
    volume.notices.warn(
        Code::geometry,
        "The views show its uneven steps as even ones. Positions and measurements are true.");
    return volume;
  }
  const auto original = std::make_shared<const Volume>(volume);
  volume = in_chunks(std::move(volume));
  const ArrayPtr source = chunks_of(*volume.storage);
  ChunkGrid grid = source->grid();
  const PerAxis old_strides = packed_strides(grid.lengths, grid.value_size);
  std::vector<PerAxis> picks(grid.lengths.size());
  std::vector<std::size_t> places;  // Of the volume's axes among the array's.
  for (Axis& axis : volume.axes) {
    std::size_t place = 0;
    while (place + 1 < picks.size() &&
           (old_strides[place] != axis.stride || source->grid().lengths[place] != axis.length))
      ++place;
    places.push_back(place);
    const auto j = static_cast<std::size_t>(axis.role - 'x');
    if (axis.role < 'x' || uneven.steps[j].is_even()) continue;
    const auto [first, step, count] = rulings[j];
    grid.lengths[place] = axis.length = static_cast<std::int64_t>(count);
    for (std::int64_t i = 0; i < axis.length; ++i) {
      const double index = uneven.steps[j].stored_index(first + static_cast<double>(i) * step);
      picks[place].push_back(std::clamp<std::int64_t>(std::llround(index), 0, dims[j] - 1));
    }
    volume.geometry.set_column(j, uneven.column(j) * step);
  }
  const PerAxis strides = packed_strides(grid.lengths, grid.value_size);
  for (std::size_t i = 0; i < places.size(); ++i) volume.axes[i].stride = strides[places[i]];
  volume.geometry.set_column(
      3, uneven.place_of({rulings[0].first, rulings[1].first, rulings[2].first}));
  volume.geometry.steps = {};
  const auto array =
      std::make_shared<ChunkedArray>(grid, std::make_unique<Repeating>(source, grid, picks));
  array->path = source->path;
  volume.storage = storage_of(array);
  volume.uneven_original = original;
  count_voxels(volume, volume.layout.dtype);
  return volume;
}

}  // namespace voxscope
