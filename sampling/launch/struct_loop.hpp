// What a loop over a struct's array fields, and a copy of that struct, do to its bytes.
#pragma once

#include <string>
#include <vector>

#include "volume/dtype.hpp"

namespace voxscope {

struct RecordField {
  std::string name;
  DType dtype = DType::int8;
  std::int64_t count = 8;

  bool operator==(const RecordField&) const = default;
};

inline constexpr std::int64_t max_record_fields = 8;
inline constexpr std::int64_t max_record_index = 64;

/// `for (i = first_index; i <= last_index; ++i)` writes element i of every field.
struct StructLoop {
  std::vector<RecordField> fields{{"a"}, {"b"}, {"c"}, {"d"}};
  std::int64_t first_index = 0;
  std::int64_t last_index = 7;
  std::int64_t copy_bytes = 32;

  bool operator==(const StructLoop&) const = default;
};

enum class ByteFate : std::uint8_t { padding, missed, written, spilled_into, overrun };

struct RecordAnalysis {
  std::int64_t size = 0;  ///< With the padding that C++ gives it.
  std::vector<std::int64_t> offsets;
  std::vector<ByteFate> bytes;  ///< Runs past `size` as far as the loop writes.
  std::optional<std::string> copy_problem;

  [[nodiscard]] std::int64_t count(ByteFate fate) const;
};

/// Throws InputError past the limits above.
RecordAnalysis analyse(const StructLoop& record);

}  // namespace voxscope
