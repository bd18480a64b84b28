// The memory that a launch reaches, compared between two runs. Everything here throws InputError
// for a damaged capture.
#pragma once

#include "capture/reading/items.hpp"
#include "volume/analysis/difference.hpp"

namespace voxscope::capture {

/// One of the two runs.
class Run {
 public:
  explicit Run(const Capture& recorded) : capture(recorded) {}

  /// The offset of an address in the allocation that holds it, at an event. Empty if none does.
  std::optional<std::uint64_t> offset_of(std::uint64_t address, std::size_t event);

  const Capture& capture;

 private:
  std::map<std::uint64_t, std::uint64_t> ends_;  ///< Of allocations, by their starts.
  std::size_t next_event_ = 0;
};

/// What a pointer or a handle leads to, or a variable of the kernel's module.
struct Operand {
  Run* run;
  Item item;              ///< A variable's has no memory.
  std::string role;       ///< Its place among the arguments, which is the same in both runs.
  std::int64_t size = 0;  ///< Of all of its memory.
  Span reach;             ///< What no other operand lies nearer to.
  bool may_write = true;

  [[nodiscard]] bool is_saved() const { return item.use.before != 0 && item.use.after != 0; }
  [[nodiscard]] bool is_variable() const {
    return item.use.memory == 0 ? item.use.texture == 0
                                : run->capture.memory(item.use.memory).kind == MemoryKind::variable;
  }
  /// From the first byte that the launch changed to the last, counted from the pointer.
  [[nodiscard]] std::optional<Span> changes() const;
};

std::vector<Operand> operands_of(Run& run, std::size_t event);

/// Of the values that the launch changed in either run. Pointers to the same place are equal.
Difference compare_results(const Operand& a, const Operand& b, double tolerance);
/// Whether the two held other values before their launches, leaving out what was never written.
bool inputs_differ(const Operand& a, const Operand& b);

}  // namespace voxscope::capture
