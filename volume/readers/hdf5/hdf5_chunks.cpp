#include "volume/readers/hdf5/hdf5_chunks.hpp"

#include <algorithm>
#include <numeric>

#include "volume/readers/decompress.hpp"
#include "volume/readers/hdf5/hdf5_dataset.hpp"
#include "volume/readers/hdf5/hdf5_filters.hpp"

namespace voxscope::hdf5 {
namespace {

using Sizes = std::vector<hsize_t>;

Sizes sizes_of(const PerAxis& numbers) { return {numbers.begin(), numbers.end()}; }

/// Empty unless it is stored in chunks.
PerAxis stored_chunk(hid_t dataset, hid_t properties) {
  if (H5Pget_layout(properties) != H5D_CHUNKED) return {};
  Sizes chunk(lengths_of(dataset).size());
  check(H5Pget_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  return {chunk.begin(), chunk.end()};
}

std::vector<H5Z_filter_t> filters_of(hid_t properties) {
  std::vector<H5Z_filter_t> found;
  for (unsigned i = 0; std::cmp_less(i, H5Pget_nfilters(properties)); ++i)
    found.push_back(H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
  return found;
}

void rescale(const ValueScale& scale, std::span<std::byte> doubles) {
  for (double& value : std::span(reinterpret_cast<double*>(doubles.data()), doubles.size() / 8))
    value = scale.real(value);
}

/// For a piece with no dataset, which a worker has filled with zeros.
class ConstantDecoder final : public Decoder {
 public:
  void decode(const Piece& piece, const ChunkGrid& /*grid*/, std::int64_t /*chunk*/,
              std::span<std::byte> out) override {
    rescale(piece.rescale.value(), out);
  }
};

class DatasetDecoder final : public Decoder {
 public:
  DatasetDecoder(const Path& file, const std::string& path)
      : file_(open_file(file)),
        dataset_(open_dataset(file_.get(), path)),
        element_(element_of(check(dataset_.get()))),
        lengths_(lengths_of(dataset_.get())) {
    check_unchanged(element_.has_value());
    register_filters();
    const hid_t type = element_->memory_type.get();
    const Handle properties(check(H5Dget_create_plist(dataset_.get())));
    stored_ = {.chunk = stored_chunk(dataset_.get(), properties.get()),
               .value_size = static_cast<std::int64_t>(H5Tget_size(type))};
    const std::vector<H5Z_filter_t> filters = filters_of(properties.get());
    is_shuffled_ = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
    unsigned options = 0;
    inflates_ = (is_shuffled_ || filters == std::vector{H5Z_FILTER_DEFLATE}) &&
                H5Pget_chunk_opts(properties.get(), &options) >= 0 && options == 0 &&
                H5Tequal(type, Handle(check(H5Dget_type(dataset_.get()))).get()) > 0;
  }

  /// The piece's index counts the grid's axes that come before the dataset's.
  void decode(const Piece& piece, const ChunkGrid& grid, std::int64_t chunk,
              std::span<std::byte> out) override {
    check_unchanged(std::ssize(grid.lengths) >= piece.index + std::ssize(lengths_));
    const auto own_part = [&](const PerAxis& all) {
      return PerAxis(all.begin() + piece.index, all.begin() + piece.index + std::ssize(lengths_));
    };
    const PerAxis first = own_part(grid.first_of(chunk));
    stored_.lengths = own_part(grid.lengths_of(chunk));
    const std::int64_t size = piece.rescale ? size_of(DType::float64) : stored_.value_size;
    check_unchanged(std::ranges::equal(own_part(grid.lengths), lengths_, std::less_equal()) &&
                    product_of(stored_.lengths) * size == std::ssize(out));
    allow_work_on(checked_sum({std::ssize(out), stored_.chunk_bytes()}));
    const auto is_multiple = [](std::int64_t index, std::int64_t step) {
      return index % step == 0;
    };
    if (inflates_ && !piece.rescale && std::ranges::equal(first, stored_.chunk, is_multiple) &&
        inflate(first, out.data()))
      return;
    const Sizes count = sizes_of(stored_.lengths);
    const Handle in_file(check(H5Dget_space(dataset_.get())));
    const Handle in_memory(
        check(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr)));
    check(H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, sizes_of(first).data(), nullptr,
                              count.data(), nullptr));
    check(H5Dread(dataset_.get(), piece.rescale ? H5T_NATIVE_DOUBLE : element_->memory_type.get(),
                  in_memory.get(), in_file.get(), H5P_DEFAULT, out.data()));
    if (piece.rescale) rescale(*piece.rescale, out);
  }

 private:
  /// Twice as quick as HDF5's own zlib. Returns false for a chunk that is absent or unfiltered.
  bool inflate(const PerAxis& first, std::byte* out) {
    const PerAxis strides = packed_strides(stored_.lengths, stored_.value_size);
    plain_.resize(static_cast<std::size_t>(stored_.chunk_bytes()));
    for (std::int64_t number = 0; number < stored_.count(); ++number) {
      const PerAxis within = stored_.first_of(number);
      Sizes place(first.size());
      std::ranges::transform(first, within, place.begin(), std::plus());
      hsize_t size = 0;
      if (H5Dget_chunk_storage_size(dataset_.get(), place.data(), &size) < 0 || size == 0 ||
          size > 2 * plain_.size() + 1024)
        return false;
      packed_.resize(size);
      std::uint32_t skipped = 0;
      check(H5Dread_chunk(dataset_.get(), H5P_DEFAULT, place.data(), &skipped, packed_.data()));
      if (skipped != 0) return false;
      shuffled_.resize(is_shuffled_ ? plain_.size() : 0);
      decompress_block(Codec::zlib, packed_, is_shuffled_ ? shuffled_ : plain_);
      if (is_shuffled_) unshuffle(shuffled_, static_cast<std::size_t>(stored_.value_size), plain_);
      copy_box(
          plain_.data(), packed_strides(stored_.chunk, stored_.value_size),
          out + std::inner_product(within.begin(), within.end(), strides.begin(), std::int64_t{0}),
          strides, stored_.lengths_of(number));
    }
    return true;
  }

  Handle file_;
  Handle dataset_;
  std::optional<Hdf5Element> element_;
  PerAxis lengths_;
  ChunkGrid stored_;  ///< The file's chunks in the one of ours that is being decoded.
  bool inflates_ = false;
  bool is_shuffled_ = false;
  ByteBuffer packed_;
  ByteBuffer shuffled_;
  ByteBuffer plain_;
};

}  // namespace

ChunkGrid grid_of(hid_t dataset, const PerAxis& lengths, std::int64_t value_size) {
  const Handle properties(check(H5Dget_create_plist(dataset)));
  const PerAxis stored = stored_chunk(dataset, properties.get());
  const std::size_t rank = lengths_of(dataset).size();
  ChunkGrid grid{.lengths = lengths, .chunk = lengths, .value_size = value_size};
  for (std::size_t i = 0; i < rank; ++i)
    grid.chunk[i] = stored.empty() ? 1 : std::clamp<std::int64_t>(stored[i], 1, lengths[i]);
  // The sources of a virtual dataset may have chunks that are many slices thick.
  const bool is_virtual = H5Pget_layout(properties.get()) == H5D_VIRTUAL;
  std::int64_t room = (is_virtual ? 4 << 20 : 512 << 10) / grid.chunk_bytes();
  // HDF5 takes some kilobytes for each chunk that one read touches.
  if (!stored.empty()) room = std::min<std::int64_t>(room, 1024);
  for (std::size_t i = rank; i-- > 0 && room > 1;) {
    const std::int64_t count = std::min(room, divide_up(lengths[i], grid.chunk[i]));
    grid.chunk[i] = std::min(count * grid.chunk[i], lengths[i]);
    room /= count;
  }
  return grid;
}

std::unique_ptr<Decoder> open_decoder(const Path& file, const std::string& dataset) {
  if (dataset.empty()) return std::make_unique<ConstantDecoder>();
  return std::make_unique<DatasetDecoder>(file, dataset);
}

}  // namespace voxscope::hdf5
