#include "volume/readers/vtk/vti_values.hpp"

#include <itksys/Base64.h>

#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {
namespace {

/// Binary values, raw or in base64. Writers pad base64 after the sizes too, or do not.
class ByteReader {
 public:
  explicit ByteReader(const VtiValues& values) : values_(values), rest_(values.text) {}

  /// Throws unless this many bytes could follow.
  void check_has(std::uint64_t size) const {
    if (size > rest_.size() + pending_.size()) refuse("truncated: an array ends early");
  }

  void read(std::span<std::byte> out) {
    check_has(out.size());
    if (values_.encoding == VtiEncoding::raw) {
      rest_.remove_prefix(rest_.copy(reinterpret_cast<char*>(out.data()), out.size()));
      return;
    }
    for (std::byte& byte : out) {
      if (pending_.empty()) decode_group();
      byte = std::byte{pending_.front()};
      pending_ = pending_.subspan(1);
    }
  }

  std::uint64_t read_size() {
    std::array<std::byte, 8> bytes{};
    read(std::span(bytes).first(values_.has_wide_sizes ? 8 : 4));
    return values_.has_wide_sizes ? load<std::uint64_t>(bytes.data(), values_.byte_order)
                                  : load<std::uint32_t>(bytes.data(), values_.byte_order);
  }

  [[nodiscard]] const char* position() const { return rest_.data(); }

 private:
  void decode_group() {
    std::array<unsigned char, 4> letters{};
    for (std::size_t count = 0; count < letters.size(); rest_.remove_prefix(1)) {
      if (rest_.empty()) refuse("truncated: an array ends early");
      if (rest_[0] > ' ') letters[count++] = static_cast<unsigned char>(rest_[0]);
    }
    const int size = itksysBase64_Decode3(letters.data(), group_.data());
    if (size == 0) refuse("truncated or corrupt: an array is not in base64");
    pending_ = std::span(group_).first(static_cast<std::size_t>(size));
  }

  VtiValues values_;
  std::string_view rest_;
  std::array<unsigned char, 3> group_{};
  std::span<const unsigned char> pending_;
};

Codec codec_named(std::string_view name) {
  if (name == "vtkZLibDataCompressor") return Codec::zlib;
  if (name == "vtkLZ4DataCompressor") return Codec::lz4;
  if (name == "vtkLZMADataCompressor") return Codec::lzma;
  refuse("its compressor {} is not supported", excerpt(name));
}

void check_size(const Layout& layout, std::uint64_t announced) {
  if (std::cmp_equal(announced, span_bytes(layout))) return;
  refuse("inconsistent: {} needs {} bytes, but its array has {}", describe(layout),
         span_bytes(layout), announced);
}

std::shared_ptr<MemoryBlock> read_blocks(ByteReader& bytes, Codec codec, const Layout& layout,
                                         Progress& progress) {
  const std::uint64_t count = bytes.read_size();
  const std::uint64_t block_size = bytes.read_size();
  const std::uint64_t last_size = bytes.read_size();
  bytes.check_has(count);
  if (count == 0 || count > UINT32_MAX || block_size > UINT32_MAX || last_size > block_size)
    refuse("corrupt: the sizes of an array's blocks make no sense");
  check_size(layout, (count - 1) * block_size + (last_size == 0 ? block_size : last_size));
  std::vector<std::uint64_t> packed_sizes(count);
  for (std::uint64_t& size : packed_sizes) size = bytes.read_size();

  const auto storage = allocate(span_bytes(layout));
  std::span out(storage->data(), storage->bytes().size());
  std::vector<std::byte> packed;
  for (const std::uint64_t packed_size : packed_sizes) {
    bytes.check_has(packed_size);
    packed.resize(packed_size);
    bytes.read(packed);
    const std::size_t size = std::min(block_size, out.size());
    decompress_block(codec, packed, out.first(size));
    out = out.subspan(size);
    progress.report(storage->size() - std::ssize(out), storage->size());
  }
  return storage;
}

std::shared_ptr<MemoryBlock> read_numbers(std::string_view text, const Layout& layout,
                                          Progress& progress) {
  const std::int64_t count = span_bytes(layout) / size_of(layout.dtype);
  if (count > std::ssize(text))
    refuse("truncated: {} needs {} numbers, and there are fewer", describe(layout), count);
  const auto storage = allocate(span_bytes(layout));
  parse_numbers(text, layout.dtype, count, storage->data(), progress);
  if (!trimmed(text).empty()) refuse("inconsistent: an array has more than {} numbers", count);
  return storage;
}

}  // namespace

VoxelView read_vti_values(const VtiValues& values, Layout layout,
                          const std::shared_ptr<MappedFile>& file, bool may_map,
                          Progress& progress) {
  if (values.encoding == VtiEncoding::numbers)
    return {.storage = read_numbers(values.text, layout, progress), .layout = layout};
  layout.byte_order = values.byte_order;
  ByteReader bytes(values);
  std::shared_ptr<Storage> storage = file;
  if (!values.compressor.empty()) {
    storage = read_blocks(bytes, codec_named(values.compressor), layout, progress);
  } else {
    const std::uint64_t size = bytes.read_size();
    check_size(layout, size);
    bytes.check_has(size);
    if (values.encoding == VtiEncoding::raw && may_map) {
      layout.offset = bytes.position() - file->text().data();
    } else {
      const auto decoded = allocate(span_bytes(layout));
      storage = decoded;
      constexpr std::uint64_t step = 4 << 20;
      for (std::uint64_t done = 0; done < size; done += step) {
        bytes.read({decoded->data() + done, std::min(step, size - done)});
        progress.report(done, size);
      }
    }
  }
  file->check_intact();
  return {.storage = storage, .layout = layout};
}

}  // namespace voxscope
