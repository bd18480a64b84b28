#include "volume/readers/numpy/npy_header.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "volume/axes.hpp"

namespace voxscope {
namespace {

/// Reads the Python dictionary in a header.
class Dictionary {
 public:
  explicit Dictionary(std::string_view text) : rest_(text) {}

  void read(NpyHeader& header) {
    std::set<std::string_view> seen;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        read_type(header);
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = shape();
      } else {
        refuse("its header has the unknown key {}", excerpt(key));
      }
      seen.insert(key);
      if (!next_is("}")) expect(",");
    }
    if (seen.size() != 3) refuse("its header lacks one of descr, fortran_order and shape");
  }

 private:
  bool next_is(std::string_view token) {
    rest_ = trimmed(rest_);
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse("its header is corrupt: {} where {} belongs", excerpt(rest_), token);
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string_view quoted() {
    const std::string_view quote = next_is("\"") ? "\"" : "'";
    expect(quote);
    const std::string_view text = take_until(quote);
    expect(quote);
    return text;
  }

  void read_type(NpyHeader& header) {
    if (next_is("[")) {
      throw NotNumbers(
          "it is an array of records. Save one field, or open it with --dims, --dtype, "
          "--offset, --record-stride and --field-offset");
    }
    const std::string_view descr = quoted();
    std::string_view code = descr;
    header.byte_order = code.starts_with('>') ? ByteOrder::big : ByteOrder::little;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    const auto size = code.empty() ? std::nullopt : parse_number<std::int64_t>(code.substr(1));
    header.is_complex = code.starts_with('c');
    std::optional<DType> dtype;
    if (size) dtype = header.is_complex ? dtype_of('f', *size / 2) : dtype_of(code[0], *size);
    if (!dtype) {
      throw NotNumbers(
          fmt::format("its type {} is text, a time or an object, not a number", excerpt(descr)));
    }
    header.dtype = *dtype;
  }

  std::vector<std::int64_t> shape() {
    std::vector<std::int64_t> lengths;
    expect("(");
    while (!accept(")")) {
      const std::string_view digits = take_until(",)L");  // Python 2 wrote 3L.
      const auto length = parse_number<std::int64_t>(digits);
      if (!length || *length < 0) refuse("{} in its shape is not a length", excerpt(digits));
      lengths.push_back(*length);
      accept("L");
      if (!next_is(")")) expect(",");
    }
    return lengths;
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view head) {
  constexpr std::string_view magic = "\x93NUMPY";
  if (!magic.starts_with(head.substr(0, magic.size()))) refuse("it is not a .npy file");
  if (head.size() < 12) refuse("truncated: the file ends inside its header");
  const auto byte = [head](std::size_t i) -> std::size_t {
    return static_cast<std::uint8_t>(head[i]);
  };
  if (byte(6) < 1 || byte(6) > 3) refuse(".npy version {} is not known", byte(6));

  const std::size_t start = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start - 1; i >= 8; --i) length = length * 256 + byte(i);
  if (start + length > max_npy_header) refuse("its header claims to be {} bytes long", length);
  if (start + length > head.size()) {
    refuse("truncated: its header needs {} bytes, but the file has {}", start + length,
           head.size());
  }
  NpyHeader header;
  header.data_offset = static_cast<std::int64_t>(start + length);
  Dictionary(head.substr(start, length)).read(header);
  return header;
}

Volume describe_npy(const NpyHeader& header) {
  Volume volume{.layout = {.byte_order = header.byte_order},
                .is_complex = header.is_complex,
                .is_column_major = header.fortran_order};
  std::vector<std::int64_t> lengths = header.shape;
  if (header.fortran_order) std::ranges::reverse(lengths);
  describe_array(volume, lengths, header.dtype);
  return volume;
}

}  // namespace voxscope
