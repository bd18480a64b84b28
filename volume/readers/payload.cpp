#include "volume/readers/payload.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/decompress.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t chunk_bytes = 4 << 20;
// Editors and some writers add a line ending.
constexpr std::int64_t unremarkable_extra = 2;

/// One part, opened.
class Part {
 public:
  Part(Payload payload, const Layout& layout, std::int64_t size, const ReadRequest& request)
      : payload_(std::move(payload)), layout_(layout), size_(size), progress_(request.progress) {
    if (payload_.file != request.path) {
      subject_ = fmt::format("its data file {}", payload_.file.string());
    }
    try {
      file_ = map_file(payload_.file);
    } catch (const InputError& error) {
      refuse_file(subject_, "{}", error.what());
    }
    if (payload_.start < 0 || payload_.skip < Payload::tail) refuse("the data offset is negative");
    check_can_hold();
  }

  [[nodiscard]] const std::shared_ptr<MappedFile>& file() const { return file_; }

  [[nodiscard]] std::int64_t raw_offset() const {
    return payload_.skip == Payload::tail ? file_->size() - size_ : payload_.start + payload_.skip;
  }
  [[nodiscard]] std::int64_t raw_extra() const { return file_->size() - raw_offset() - size_; }

  /// Returns how many bytes follow the voxels.
  std::int64_t decode(std::byte* out) const {
    std::int64_t extra = 0;
    if (payload_.encoding == Encoding::raw) {
      std::memcpy(out, file_->data() + raw_offset(), static_cast<std::size_t>(size_));
      extra = raw_extra();
    } else if (payload_.encoding == Encoding::text) {
      std::string_view rest = text();
      parse_numbers(rest, layout_.dtype, size_ / size_of(layout_.dtype), out, *progress_);
      extra = std::ssize(trimmed(rest));
    } else if (payload_.encoding == Encoding::hex) {
      parse_hex(out);
    } else {
      extra = decompress(out);
    }
    file_->check_intact();
    return extra;
  }

 private:
  [[noreturn]] void refuse_short(std::int64_t needed, std::string_view found) const {
    refuse("truncated, or the header is wrong: {} needs {} bytes, but {} {}", describe(layout_),
           needed, subject_, found);
  }

  [[nodiscard]] std::int64_t decoded_size() const {
    return checked_sum({std::max<std::int64_t>(payload_.skip, 0), size_});
  }

  void check_can_hold() const {
    const std::int64_t available = file_->size() - payload_.start;
    const bool is_deflated =
        payload_.encoding == Encoding::deflate || payload_.encoding == Encoding::bare_deflate;
    std::int64_t least = 1;
    if (payload_.encoding == Encoding::raw) least = decoded_size();
    if (is_deflated) least = decoded_size() / best_deflate_ratio + 1;
    if (payload_.encoding == Encoding::text) least = 2 * (size_ / size_of(layout_.dtype)) - 1;
    if (payload_.encoding == Encoding::hex) least = checked_product({2, size_});
    if (available >= least) return;
    if (is_deflated) {
      refuse_short(decoded_size(), fmt::format("has {}, too few to unpack to that", file_->size()));
    }
    refuse_short(checked_sum({payload_.start, least}), fmt::format("has {}", file_->size()));
  }

  [[nodiscard]] std::unique_ptr<Decompressor> open_stream() const {
    const auto input = file_->bytes().subspan(static_cast<std::size_t>(payload_.start));
    if (payload_.encoding == Encoding::bare_deflate)
      return Decompressor::bare_deflate(input, payload_.crc);
    return payload_.encoding == Encoding::bzip2 ? Decompressor::bzip2(input)
                                                : Decompressor::deflate(input);
  }

  /// Reads up to `count` bytes into `out`, or past them if it is null.
  std::int64_t pull(Decompressor& stream, std::byte* out, std::int64_t count) const {
    std::vector<std::byte> scrap(out == nullptr ? 1 << 16 : 0);
    const std::int64_t chunk = out == nullptr ? std::ssize(scrap) : chunk_bytes;
    std::int64_t done = 0;
    while (done < count) {
      const std::int64_t wanted = std::min(chunk, count - done);
      const std::int64_t got = stream.read(
          {out == nullptr ? scrap.data() : out + done, static_cast<std::size_t>(wanted)});
      done += got;
      const std::int64_t consumed = file_->size() - stream.input_left();
      if (out != nullptr) file_->release_before(consumed);
      progress_->report(consumed, file_->size());
      if (got < wanted) break;
    }
    return done;
  }

  std::int64_t decompress(std::byte* out) const {
    constexpr std::int64_t everything = std::numeric_limits<std::int64_t>::max();
    const std::int64_t skip =
        payload_.skip == Payload::tail
            ? std::max<std::int64_t>(pull(*open_stream(), nullptr, everything) - size_, 0)
            : payload_.skip;
    const std::unique_ptr<Decompressor> stream = open_stream();
    std::int64_t got = pull(*stream, nullptr, skip);
    got += pull(*stream, out, size_);
    if (got < skip + size_) refuse_short(skip + size_, fmt::format("unpacks to only {}", got));
    const std::int64_t extra = pull(*stream, nullptr, everything);
    if (!stream->complete()) refuse("truncated: the compressed data ends before its checksum");
    return extra;
  }

  [[nodiscard]] std::string_view text() const {
    return file_->text().substr(static_cast<std::size_t>(payload_.start));
  }

  void parse_hex(std::byte* out) const {
    std::string_view rest = text();
    std::int64_t digits = 0;
    while (digits < 2 * size_) {
      const std::string_view word = take_word(rest);
      if (word.empty()) refuse_short(size_, fmt::format("spells out only {}", digits / 2));
      for (const char& letter : word.substr(0, static_cast<std::size_t>(2 * size_ - digits))) {
        std::uint8_t digit = 0;
        if (std::from_chars(&letter, &letter + 1, digit, 16).ec != std::errc()) {
          refuse("{} is not hexadecimal", excerpt(word));
        }
        out[digits / 2] = out[digits / 2] << 4 | std::byte{digit};
        ++digits;
      }
      progress_->report(digits, 2 * size_);
    }
  }

  Payload payload_;
  Layout layout_;
  std::int64_t size_;
  Progress* progress_;
  std::string subject_ = "the file";
  std::shared_ptr<MappedFile> file_;
};

}  // namespace

void read_payload(Volume& volume, const std::vector<Payload>& parts, const ReadRequest& request) {
  const std::int64_t size = span_bytes(volume.layout);
  if (parts.empty() || size / size_of(volume.layout.dtype) % std::ssize(parts) != 0) {
    refuse("{} cannot be split over {} data files", describe(volume.layout), parts.size());
  }
  const std::int64_t share = size / std::ssize(parts);
  const auto open = [&](const Payload& part) { return Part(part, volume.layout, share, request); };
  // Each part is checked before any memory is taken.
  for (const Payload& part : parts) volume.files.push_back(open(part).file()->path());

  std::int64_t extra = 0;
  if (parts.size() == 1 && parts[0].encoding == Encoding::raw) {
    const Part part = open(parts[0]);
    volume.storage = part.file();
    volume.layout.offset = part.raw_offset();
    extra = part.raw_extra();
  } else {
    const auto storage = allocate(size);
    std::int64_t done = 0;
    for (const Payload& part : parts) {
      extra = std::max(extra, open(part).decode(storage->data() + done));
      request.progress->report(done += share, size);
    }
    volume.storage = storage;
    if (parts[0].encoding == Encoding::text) volume.layout.byte_order = ByteOrder::little;
  }
  if (extra > unremarkable_extra && !parts[0].may_go_on) {
    volume.notices.warn(Code::left_out,
                        "{} bytes follow the {} that the header describes, and are ignored. If the "
                        "picture is wrong, so is the header.",
                        extra, size);
  }
}

void parse_numbers(std::string_view& text, DType dtype, std::int64_t count, std::byte* out,
                   Progress& progress) {
  constexpr std::string_view separators = " \t\r\n\f\v,";
  visit_dtype(dtype, [&]<class T>(T) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::string_view word = take_word(text, separators);
      if (word.empty()) refuse("truncated: it has {} of its {} numbers", i, count);
      const auto number = parse_number<long double>(word);
      bool fits = number.has_value();
      if constexpr (std::is_integral_v<T>) {
        fits = fits && *number == std::trunc(*number) && *number >= std::numeric_limits<T>::min() &&
               *number <= std::numeric_limits<T>::max();
      }
      if (!fits) refuse("value {}, {}, is no {}", i, excerpt(word), name_of(dtype));
      store(out + i * size_of(dtype), dtype, *number);
      if (i % 65536 == 0) progress.report(i, count);
    }
  });
}

std::string read_head(const MappedFile& file, std::size_t count) {
  if (!is_gzip(file.bytes())) return std::string(file.text().substr(0, count));
  std::string head(count, '\0');
  const auto got =
      Decompressor::deflate(file.bytes())->read(std::as_writable_bytes(std::span(head)));
  head.resize(static_cast<std::size_t>(got));
  return head;
}

Payload payload_at(const MappedFile& file, std::int64_t offset) {
  if (offset < 0) refuse("the data offset is negative");
  return {.file = file.path(),
          .encoding = is_gzip(file.bytes()) ? Encoding::deflate : Encoding::raw,
          .skip = offset};
}

std::optional<Path> companion_file(const Path& path, std::string_view ending) {
  const Path name = lower_case(path.extension().native()) == ".gz" ? path.stem() : path.filename();
  const std::string stem = name.stem();
  for (const Path& file : files_in(path.parent_path())) {
    const std::string other = file.filename();
    if (!other.starts_with(stem)) continue;
    const std::string rest = lower_case(other.substr(stem.size()));
    if (rest == ending || rest == std::string(ending) + ".gz") return file;
  }
  return std::nullopt;
}

std::vector<Path> numbered_files(const Path& folder, std::string_view value, std::int64_t count) {
  std::string_view pattern = trimmed(value);
  std::vector<std::int64_t> numbers;
  for (std::size_t gap = 0; (gap = pattern.find_last_of(" \t")) != std::string_view::npos;) {
    const auto parsed = parse_number<std::int32_t>(pattern.substr(gap));
    if (!parsed) break;
    numbers.insert(numbers.begin(), *parsed);
    pattern = trimmed(pattern.substr(0, gap));
  }
  const std::int64_t first = numbers.empty() ? 1 : numbers[0];
  const std::int64_t last = numbers.size() > 1 ? numbers[1] : first + count - 1;
  const std::int64_t step = numbers.size() > 2 ? numbers[2] : 1;

  static const std::regex number(R"(%(0?)(\d?)[diu])");
  const std::string text(pattern.substr(0, 4096));
  std::smatch match;
  const auto too_far = [](std::int64_t n) { return n < -max_axis_length || n > max_axis_length; };
  if (!std::regex_search(text, match, number) || step == 0 || too_far(first) || too_far(last) ||
      too_far(step)) {
    refuse("{} does not number any data files", excerpt(pattern));
  }
  const int width = parse_number<int>(match.str(2)).value_or(1);
  std::vector<Path> files;
  std::error_code absent;
  for (std::int64_t n = first; step > 0 ? n <= last : n >= last; n += step) {
    const std::string digits =
        match.length(1) > 0 ? fmt::format("{:0{}}", n, width) : fmt::format("{:{}}", n, width);
    files.push_back(folder / (match.prefix().str() + digits + match.suffix().str()));
    if (!exists(files.back(), absent)) refuse("its data file {} is missing", files.back().string());
  }
  return files;
}

}  // namespace voxscope
