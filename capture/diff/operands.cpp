#include "capture/diff/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace voxscope::capture {
namespace {

constexpr std::int64_t bytes_at_once = 16 * piece_size;

struct ValueType {
  DType dtype = DType::float32;
  bool is_known = false;
  bool is_bfloat16 = false;
};

ValueType value_type_of(const Operand& it) {
  if (it.item.use.memory == 0) return {it.size % 4 == 0 ? DType::float32 : DType::uint8};
  const Shape shape = shape_of(it.run->capture, it.item.event, it.item.use);
  return {shape.layout.dtype, shape.is_type_known, shape.is_bfloat16};
}

/// The part of a span, counted from the pointer, that lies in the operand's memory.
Span inside(const Operand& it, const Span& span) {
  return {std::max(span.begin, -it.item.use.offset),
          std::min(span.end, it.size - it.item.use.offset)};
}

std::string bytes_at(const Operand& it, Hash content, const Span& span) {
  const std::int64_t offset = it.item.use.offset;
  return read(it.run->capture, content, {offset + span.begin, offset + span.end});
}

/// Calls `visit` for parts of what both have of a span, in whole pointers or else whole values.
Span for_each_common_part(const Operand& a, const Operand& b, const Span& span,
                          std::int64_t value_size, const std::function<bool(const Span&)>& visit) {
  Span common = inside(a, inside(b, {span.begin & -8, (span.end + 7) & -8}));
  common = {(common.begin + value_size - 1) & -value_size, common.end & -value_size};
  for (std::int64_t at = common.begin; at < common.end; at += bytes_at_once)
    if (!visit({at, std::min(at + bytes_at_once, common.end)})) break;
  return common;
}

/// Makes B's pointers equal to A's where they lead to the same place.
void level_pointers(const Operand& a, const Operand& b, const Span& part, std::string_view of_a,
                    std::string& of_b) {
  for (auto at = static_cast<std::size_t>(-part.begin & 7); at + 8 <= of_a.size(); at += 8) {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &of_a[at], 8);
    std::memcpy(&words[1], &of_b[at], 8);
    if (words[0] == words[1]) continue;
    const auto offset = a.run->offset_of(words[0], a.item.event);
    if (offset && offset == b.run->offset_of(words[1], b.item.event))
      std::memcpy(&of_b[at], words.data(), 8);
  }
}

std::vector<double> numbers_in(const std::string& bytes, const ValueType& type) {
  std::vector<double> numbers(bytes.size() / static_cast<std::size_t>(size_of(type.dtype)));
  const Volume row =
      volume_of_bytes({std::ssize(numbers), 1, 1}, type.dtype, std::as_bytes(std::span(bytes)));
  (type.is_bfloat16 ? widened(row) : row).view().read_real({}, numbers);
  return numbers;
}

/// For values with other bits. Large integers are one double, and small ones that are taken for
/// floats are NaN or next to nothing.
bool hides_a_difference(double a, double b, const ValueType& type, double tolerance) {
  if (kind_of(type.dtype) != 'f') return a == b && tolerance < 1;
  const auto is_tiny = [](double it) { return it != 0 && std::abs(it) < 1e-38; };
  return !type.is_known && ((std::isnan(a) && std::isnan(b)) || is_tiny(a) || is_tiny(b));
}

}  // namespace

std::optional<std::uint64_t> Run::offset_of(std::uint64_t address, std::size_t event) {
  for (; next_event_ < event; ++next_event_) {
    const auto* made = capture.events[next_event_].as<Allocation>();
    const Memory& memory = capture.memory(made != nullptr ? made->memory : 0);
    if (memory.address == 0 || memory.kind == MemoryKind::array) continue;
    const std::uint64_t end = memory.address + static_cast<std::uint64_t>(memory.size);
    ends_.erase(ends_.lower_bound(memory.address),
                ends_.lower_bound(std::max(end, memory.address)));
    ends_[memory.address] = end;
  }
  auto holder = ends_.upper_bound(address);
  if (holder == ends_.begin() || address > std::prev(holder)->second) return std::nullopt;
  return address - std::prev(holder)->first;
}

std::optional<Span> Operand::changes() const {
  const Use real{.before = item.use.real_before(), .after = item.use.real_after()};
  const std::optional<Span> span =
      is_saved() ? changed_span(run->capture, real, reach) : std::nullopt;
  if (!span) return std::nullopt;
  return Span{span->begin - item.use.offset, span->end - item.use.offset};
}

std::vector<Operand> operands_of(Run& run, std::size_t event) {
  const Capture& capture = run.capture;
  const Event& it = capture.events[event];
  const std::vector<ModuleVariable>& variables = it.as<KernelLaunch>()->variables;
  const CallArguments arguments(capture, it);
  std::vector<Operand> operands;
  for (Item& item : items_of(capture, event)) {
    const Use use = item.use;
    const Memory& memory = capture.memory(use.memory);
    if (memory.kind == MemoryKind::variable && !variables.empty()) continue;
    Span reach = reach_of(capture, it, use);
    // A kernel may count backwards from its first pointer into some memory.
    if (std::ranges::none_of(it.uses, [&](const Use& other) {
          return other.memory == use.memory && other.offset < use.offset;
        }))
      reach.begin = 0;
    operands.push_back({&run, std::move(item),
                        use.route == Use::Route::argument
                            ? fmt::format("{}+{}", use.argument, use.byte)
                            : "stored",
                        memory.size, reach, arguments.may_write(use)});
  }
  // The recorder lists these by their addresses, and ids go by the order of allocation.
  std::ranges::stable_sort(operands, {}, [](const Operand& operand) {
    return operand.role == "stored" ? operand.item.use.memory : 0;
  });
  for (const ModuleVariable& variable : variables) {
    const std::int64_t size = variable.before == 0 ? 0 : size_of_content(capture, variable.before);
    operands.push_back(
        {&run,
         {"variable " + variable.name, event, {.before = variable.before, .after = variable.after}},
         variable.name,
         size,
         {0, size}});
  }
  return operands;
}

Difference compare_results(const Operand& a, const Operand& b, double tolerance) {
  const Use& use_a = a.item.use;
  const Use& use_b = b.item.use;
  if (use_a.real_after() == use_b.real_after() && use_a.offset == use_b.offset) return {};
  const std::optional<Span> in_a = a.changes();
  const std::optional<Span> in_b = b.changes();
  if (!in_a && !in_b) return {};
  const Span one = in_a ? *in_a : *in_b;
  const Span other = in_b.value_or(one);
  const Span changed{std::min(one.begin, other.begin), std::max(one.end, other.end)};
  const ValueType type = value_type_of(in_a ? a : b);
  const std::int64_t size = size_of(type.dtype);
  Difference found;
  const Span common = for_each_common_part(a, b, changed, size, [&](const Span& part) {
    const std::string after_a = bytes_at(a, use_a.real_after(), part);
    const std::string after_b = bytes_at(b, use_b.real_after(), part);
    std::string levelled = after_b;
    level_pointers(a, b, part, after_a, levelled);
    if (after_a == levelled) return true;
    const std::string before_a = bytes_at(a, use_a.real_before(), part);
    const std::string before_b = bytes_at(b, use_b.real_before(), part);
    const std::vector<double> of_a = numbers_in(after_a, type);
    const std::vector<double> of_b = numbers_in(after_b, type);
    for (std::size_t i = 0; i < of_a.size(); ++i) {
      const auto same = [at = i * static_cast<std::size_t>(size), size](const std::string& left,
                                                                        const std::string& right) {
        return std::memcmp(&left[at], &right[at], static_cast<std::size_t>(size)) == 0;
      };
      if (same(after_a, levelled) || (same(before_a, after_a) && same(before_b, after_b))) continue;
      const std::int64_t counted = found.differing;
      found.add(of_a[i], of_b[i], part.begin / size + static_cast<std::int64_t>(i), tolerance);
      if (hides_a_difference(of_a[i], of_b[i], type, tolerance)) found.differing = counted + 1;
    }
    return true;
  });
  found.outside = divide_up(std::max<std::int64_t>(common.begin - changed.begin, 0) +
                                std::max<std::int64_t>(changed.end - common.end, 0),
                            size);
  return found;
}

bool inputs_differ(const Operand& a, const Operand& b) {
  const Use& use_a = a.item.use;
  const Use& use_b = b.item.use;
  if (use_a.before == 0 || use_b.before == 0 ||
      (use_a.before == use_b.before && use_a.offset == use_b.offset))
    return false;
  // In a pool, other arrays follow it.
  const std::int64_t end =
      use_a.memory == 0 || a.run->capture.memory(use_a.memory).kind == MemoryKind::array
          ? a.size
          : shape_of(a.run->capture, a.item.event, use_a).span().end;
  bool differ = false;
  for_each_common_part(a, b, {0, std::min(end, a.reach.end) - use_a.offset}, 1,
                       [&](const Span& part) {
                         const std::string of_a = bytes_at(a, use_a.before, part);
                         std::string of_b = bytes_at(b, use_b.before, part);
                         level_pointers(a, b, part, of_a, of_b);
                         differ = of_a != of_b;
                         return !differ;
                       });
  return differ;
}

}  // namespace voxscope::capture
