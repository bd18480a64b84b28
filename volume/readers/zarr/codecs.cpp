#include "volume/readers/zarr/codecs.hpp"

#include <isa-l/crc.h>
#include <libdeflate.h>

#include <cmath>

#include "base/error.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope::zarr {
namespace {

using View = std::span<const std::byte>;
constexpr std::size_t word = 4;

std::int64_t size_after(const Step& step, std::int64_t size) {
  // Far more than any of them adds to what it cannot shrink.
  if (holds_alternative<Compression>(step)) return checked_sum({size, size / 2, 4096});
  if (holds_alternative<Checksum>(step)) return checked_sum({size, word});
  const auto* conversion = get_if<Conversion>(&step);
  return conversion == nullptr
             ? size
             : checked_product({size / conversion->plain.size(), conversion->stored.size()});
}

ByteBuffer undo(const Compression& step, const ByteBuffer& bytes, std::size_t most) {
  // numcodecs puts the size before an LZ4 block.
  const std::size_t skip = step.codec == Codec::lz4 ? std::min(word, bytes.size()) : 0;
  ByteBuffer plain(most);
  plain.resize(decompress_into(step.codec, View(bytes).subspan(skip), plain));
  return plain;
}

ByteBuffer undo(const Shuffle& step, const ByteBuffer& bytes, std::size_t /*most*/) {
  ByteBuffer plain(bytes.size());
  unshuffle(bytes, static_cast<std::size_t>(std::max<std::int64_t>(step.value_size, 1)), plain);
  return plain;
}

std::uint32_t checksum_of(Checksum::Kind kind, std::span<std::byte> bytes) {
  if (kind == Checksum::Kind::crc32) return libdeflate_crc32(0, bytes.data(), bytes.size());
  if (kind == Checksum::Kind::adler32) return libdeflate_adler32(1, bytes.data(), bytes.size());
  if (bytes.size() > INT32_MAX) refuse("it is over the limit of 2 GiB");
  return ~crc32_iscsi(reinterpret_cast<unsigned char*>(bytes.data()),
                      static_cast<int>(bytes.size()), ~0U);
}

ByteBuffer undo(const Checksum& step, ByteBuffer& bytes, std::size_t /*most*/) {
  if (bytes.size() < word) refuse("truncated");
  const auto place = step.is_at_end ? bytes.end() - word : bytes.begin();
  const auto stated = load<std::uint32_t>(&*place);
  bytes.erase(place, place + word);
  if (checksum_of(step.kind, bytes) != stated) refuse("corrupt (wrong checksum)");
  return std::move(bytes);
}

/// Like a cast in NumPy, except that what an integer cannot hold is refused.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    const long double whole = std::trunc(static_cast<long double>(value));
    if (!(whole >= std::numeric_limits<To>::min() && whole <= std::numeric_limits<To>::max()))
      refuse("corrupt: a value does not fit its type");
  }
  return static_cast<To>(value);
}

/// `scale` and `offset` are Python's numbers, so NumPy works in a float's own precision.
template <class Plain, class Stored>
void convert(const Conversion& step, View stored, Plain* plain) {
  using Real = std::conditional_t<std::is_integral_v<Stored>, double, Stored>;
  for (std::size_t i = 0; i < stored.size() / sizeof(Stored); ++i) {
    const auto value = load<Stored>(stored.data() + i * sizeof(Stored), step.stored.order);
    plain[i] =
        step.scale
            ? converted<Plain>(static_cast<Real>(
                  static_cast<Real>(static_cast<Real>(value) / static_cast<Real>(*step.scale)) +
                  static_cast<Real>(step.offset)))
            : converted<Plain>(value);
  }
}

template <class T>
void accumulate(std::span<T> values) {
  // Integers wrap round.
  using Sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  for (std::size_t i = 1; i < values.size(); ++i)
    values[i] = static_cast<T>(static_cast<Sum>(values[i - 1]) + static_cast<Sum>(values[i]));
}

ByteBuffer undo(const Conversion& step, const ByteBuffer& bytes, std::size_t /*most*/) {
  if (std::ssize(bytes) % step.stored.size() != 0) refuse("truncated");
  const auto count = static_cast<std::size_t>(std::ssize(bytes) / step.stored.size());
  ByteBuffer plain(count * static_cast<std::size_t>(step.plain.size()));
  visit_dtype(step.plain.dtype, [&]<class Plain>(Plain) {
    const std::span values(reinterpret_cast<Plain*>(plain.data()), count);
    visit_dtype(step.stored.dtype,
                [&]<class Stored>(Stored) { convert<Plain, Stored>(step, bytes, values.data()); });
    if (step.is_delta) accumulate(values);
    if (step.plain.order == ByteOrder::little) return;
    for (Plain& value : values) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  });
  return plain;
}

}  // namespace

std::int64_t stored_size(const Steps& steps, std::int64_t plain_size) {
  for (const Step& step : steps) plain_size = size_after(step, plain_size);
  return plain_size;
}

ByteBuffer decode(const Steps& steps, ByteBuffer stored, std::int64_t plain_size) {
  std::vector<std::int64_t> sizes{plain_size};
  for (const Step& step : steps) sizes.push_back(size_after(step, sizes.back()));
  for (std::size_t i = steps.size(); i-- > 0;) {
    const auto most = static_cast<std::size_t>(sizes[i]);
    stored = std::visit([&](const auto& step) { return undo(step, stored, most); }, steps[i]);
  }
  if (std::ssize(stored) != plain_size)
    refuse("truncated or corrupt: it has {} bytes of values, and needs {}", stored.size(),
           plain_size);
  return stored;
}

}  // namespace voxscope::zarr
