#include "sampling/launch/struct_loop.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "volume/layout.hpp"

namespace voxscope {

std::int64_t RecordAnalysis::count(ByteFate fate) const { return std::ranges::count(bytes, fate); }

RecordAnalysis analyse(const StructLoop& record) {
  const auto in_range = [](std::int64_t n, std::int64_t least) {
    return n >= least && n <= max_record_index;
  };
  if (record.fields.empty() || std::ssize(record.fields) > max_record_fields ||
      !in_range(record.first_index, 0) || !in_range(record.last_index, 0) ||
      record.copy_bytes < 0 ||
      !std::ranges::all_of(
          record.fields, [&](const RecordField& field) { return in_range(field.count, 1); })) {
    refuse("a record has 1 to {} fields, with lengths and indices up to {}", max_record_fields,
           max_record_index);
  }
  RecordAnalysis analysis;
  std::vector<ByteFate>& bytes = analysis.bytes;
  const auto pad_to = [&](std::int64_t alignment) {
    bytes.resize(static_cast<std::size_t>(divide_up(std::ssize(bytes), alignment) * alignment),
                 ByteFate::padding);
  };
  std::int64_t widest = 1;
  for (const RecordField& field : record.fields) {
    pad_to(size_of(field.dtype));
    widest = std::max(widest, size_of(field.dtype));
    analysis.offsets.push_back(std::ssize(bytes));
    bytes.insert(bytes.end(), static_cast<std::size_t>(field.count * size_of(field.dtype)),
                 ByteFate::missed);
  }
  pad_to(widest);
  analysis.size = std::ssize(bytes);

  for (std::size_t f = 0; f < record.fields.size(); ++f) {
    const std::int64_t size = size_of(record.fields[f].dtype);
    for (std::int64_t byte = record.first_index * size; byte < (record.last_index + 1) * size;
         ++byte) {
      ByteFate fate =
          byte < record.fields[f].count * size ? ByteFate::written : ByteFate::spilled_into;
      if (analysis.offsets[f] + byte >= analysis.size) fate = ByteFate::overrun;
      const auto at = static_cast<std::size_t>(analysis.offsets[f] + byte);
      if (at >= bytes.size()) bytes.resize(at + 1, ByteFate::padding);
      bytes[at] = std::max(bytes[at], fate);
    }
  }
  if (record.copy_bytes > analysis.size) {
    analysis.copy_problem = fmt::format(
        "A copy of {} bytes overruns the allocation of {} bytes by {}. It is not performed.",
        record.copy_bytes, analysis.size, record.copy_bytes - analysis.size);
  }
  return analysis;
}

}  // namespace voxscope
