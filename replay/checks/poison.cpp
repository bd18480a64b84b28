#include "replay/checks/poison.hpp"

namespace voxscope::replay {

PoisonTrace follow_poison(std::string_view recorded, std::string_view poisoned) {
  PoisonTrace found;
  for (std::size_t at = 0; at < recorded.size();) {
    if (poisoned[at] != poison) {
      found.has_spread |= poisoned[at] != recorded[at];
      ++at;
      continue;
    }
    std::size_t begin = at;
    std::size_t end = at = std::min(poisoned.find_first_not_of(poison, at), recorded.size());
    while (begin < end && recorded[begin] == poison) ++begin;
    while (begin < end && recorded[end - 1] == poison) --end;
    const capture::Span run{static_cast<std::int64_t>(begin), static_cast<std::int64_t>(end)};
    if (has_whole_word(run)) found.unwritten.append(run);
  }
  return found;
}

}  // namespace voxscope::replay
