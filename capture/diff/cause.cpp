#include "capture/diff/cause.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "capture/reading/cubin.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope::capture {
namespace {

/// Empty if it was not saved. The rest of its module may differ for any reason.
std::string instructions_of(const RunLaunch& it) {
  const Hash code = it.launch().code;
  if (code == 0) return "";
  const std::string bytes = read(it.capture, code, {0, size_of_content(it.capture, code)});
  const Cubin cubin(bytes);
  const Cubin::Function* function = cubin.function(it.kernel().symbol);
  return function != nullptr ? std::string(function->instructions) : "";
}

std::string other_kernel(const RunLaunch& a, const RunLaunch& b) {
  if (a.kernel().name != b.kernel().name) {
    const std::string name = actor_of(b.capture, b.event);
    return fmt::format("B launches {}{} in its place.",
                       name == actor_of(a.capture, a.event) ? "another " : "", name);
  }
  const std::string of_a = instructions_of(a);
  const std::string of_b = instructions_of(b);
  return of_a.empty() || of_b.empty() || of_a == of_b ? "" : "Its machine code differs.";
}

/// Leaves out pointers and handles, and what looks like a host's address, as padding often does.
bool members_differ(const Argument& a, const Argument& b) {
  for (std::size_t byte = 0; byte < a.bytes.size(); byte += 8) {
    const auto is_address = [byte](const Argument& it) {
      const auto high = it.as<std::uint32_t>(byte + 4);
      return (high >= 0x5500 && high <= 0xFFFF) ||
             std::ranges::count(it.uses, static_cast<std::int64_t>(byte), &Use::byte) > 0;
    };
    if (a.bytes.substr(byte, 8) != b.bytes.substr(byte, 8) && !(is_address(a) && is_address(b)))
      return true;
  }
  return false;
}

std::string other_argument(const RunLaunch& a, const RunLaunch& b, bool of_structs) {
  const CallArguments of_a(a.capture, a.event);
  const CallArguments of_b(b.capture, b.event);
  for (std::size_t i = 0; i < std::min(of_a.all.size(), of_b.all.size()); ++i) {
    const Argument& one = of_a.all[i];
    const Argument& other = of_b.all[i];
    const bool is_struct =
        !one.type.is_pointer && !one.type.value && (!one.type.text.empty() || one.bytes.size() > 8);
    // An empty struct has one byte, which may hold anything.
    if (is_struct != of_structs || (is_struct && one.bytes.size() == 1)) continue;
    const bool is_number = one.type.value && !one.type.is_pointer && one.uses.empty();
    if (one.bytes.size() == other.bytes.size() &&
        (is_number ? one.bytes == other.bytes : !members_differ(one, other)))
      continue;
    return fmt::format("Argument {} is {} in A, and {} in B.", i + 1,
                       argument_text(a.capture, of_a, one), argument_text(b.capture, of_b, other));
  }
  return "";
}

std::string other_sampler(const RunLaunch& a, const RunLaunch& b, const OperandPairs& pairs) {
  for (const auto& [one, other] : pairs) {
    if (one == nullptr || other == nullptr) continue;
    const TextureObject& of_a = a.capture.texture(one->item.use.texture);
    const TextureObject& of_b = b.capture.texture(other->item.use.texture);
    if (!same_descriptor(of_a.descriptor, of_b.descriptor))
      return fmt::format("The descriptor of {} differs. A has {}. B has {}.", one->item.name,
                         texture_text(a.capture, of_a), texture_text(b.capture, of_b));
  }
  return "";
}

std::string other_launch(const RunLaunch& a, const RunLaunch& b) {
  const std::string of_a = configuration_text(a.launch());
  const std::string of_b = configuration_text(b.launch());
  if (of_a != of_b) return fmt::format("It is launched with {} in A, and {} in B.", of_a, of_b);
  return a.launch().cluster == b.launch().cluster ? "" : "Its clusters have another size.";
}

std::string other_input(const OperandPairs& pairs) {
  for (const auto& [one, other] : pairs)
    if (one != nullptr && other != nullptr && inputs_differ(*one, *other))
      return fmt::format("The values in {} differ before it runs.", one->item.name);
  return "";
}

}  // namespace

CauseFound explain_difference(const RunLaunch& a, const RunLaunch& b, const OperandPairs& pairs) {
  using enum Cause;
  if (const std::string text = other_kernel(a, b); !text.empty()) return {kernel, text};
  if (const std::string text = other_argument(a, b, false); !text.empty()) return {arguments, text};
  if (const std::string text = other_sampler(a, b, pairs); !text.empty()) return {arguments, text};
  if (const std::string text = other_launch(a, b); !text.empty()) return {launch, text};
  if (const std::string text = other_input(pairs); !text.empty()) return {inputs, text};
  if (const std::string text = other_argument(a, b, true); !text.empty()) return {arguments, text};
  for (const auto& [one, other] : pairs) {
    const Operand& either = one != nullptr ? *one : *other;
    const auto is_missing = [](const Operand* it) {
      return it == nullptr || it->item.use.before == 0;
    };
    if (either.item.is_certain && (is_missing(one) || is_missing(other)))
      return {inputs, fmt::format("Its arguments and launch are the same, so the cause may lie in "
                                  "{}, which was gone or not saved.",
                                  either.item.name)};
  }
  return {kernel,
          "Its inputs, arguments and launch are the same. So it may use atomics, have a race, or "
          "call code that differs."};
}

}  // namespace voxscope::capture
