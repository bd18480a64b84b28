#include "capture/reading/describe.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "capture/reading/items.hpp"
#include "capture/recording/journal_format.hpp"
#include "sampling/explain/explanation_text.hpp"

namespace voxscope::capture {
namespace {

constexpr std::size_t most_members_shown = 12;

std::string format_text(const TexelFormat& format) {
  if (!format.type) return "of another format";
  return fmt::format("{}{}", name_of(*format.type),
                     format.channels == 1 ? "" : fmt::format(" × {}", format.channels));
}

std::string memory_text(const Memory& memory) {
  if (memory.kind == MemoryKind::array) {
    return fmt::format("{} {}{}{}", dims_text(memory.extent), format_text(memory.format),
                       memory.is_layered ? ", layered" : "",
                       memory.levels > 0 ? ", " + amount(memory.levels, "level") : "");
  }
  if (memory.extent != Int3{})
    return fmt::format("{} bytes, pitch {}", dims_text(memory.extent), memory.pitch);
  return amount(memory.size, "byte") +
         (memory.kind == MemoryKind::device ? "" : fmt::format(", {}", name_of(memory.kind)));
}

std::string side_text(const Capture& capture, const Side& side, const Int3& extent) {
  const bool is_hosts = side.place == Side::Place::host || side.place == Side::Place::anywhere;
  std::string text =
      side.memory == 0 && is_hosts ? "host" : capture.label(side.memory, side.offset);
  if (side.level > 0) text += fmt::format(" level {}", side.level);
  if (side.origin != Int3{}) text += fmt::format(" at ({})", fmt::join(side.origin, ", "));
  if (side.pitch > 0 && (extent[1] > 1 || extent[2] > 1))
    text += fmt::format(" (pitch {})", side.pitch);
  return text;
}

std::string extent_text(const Int3& extent) {
  return extent[1] == 1 && extent[2] == 1 ? amount(extent[0], "byte")
                                          : dims_text(extent) + " bytes";
}

std::string word_text(std::uint32_t bits) {
  if (looks_like_float(bits)) return fmt::format("{}f", float_of(bits));
  return std::to_string(static_cast<std::int32_t>(bits));
}

/// Mapping memory for each number would take most of the time of a long report.
class ArgumentBytes final : public Storage {
 public:
  explicit ArgumentBytes(std::string_view bytes) : Storage(std::ssize(bytes)), bytes_(bytes) {
    data_ = reinterpret_cast<std::byte*>(bytes_.data());
  }

 private:
  std::string bytes_;
};

std::string number_text(const Argument& argument, const ElementType& type) {
  const VoxelView numbers{.storage = std::make_shared<ArgumentBytes>(argument.bytes),
                          .layout = packed_layout({type.components, 1, 1}, type.dtype)};
  std::vector<std::string> texts;
  texts.reserve(static_cast<std::size_t>(type.components));
  for (std::int64_t i = 0; i < type.components; ++i)
    texts.push_back(numbers.stored_text({i, 0, 0}));
  return texts.size() == 1 ? texts[0] : fmt::format("{{{}}}", fmt::join(texts, ", "));
}

/// Eight bytes with no type are a pointer if they look like one, and otherwise a number.
std::string long_text(std::uint64_t bits) {
  if (looks_like_double(bits)) return fmt::format("{}", std::bit_cast<double>(bits));
  const auto number = static_cast<std::int64_t>(bits);
  return number >= (std::int64_t{1} << 40) ? fmt::format("{:#x}", bits) : std::to_string(number);
}

std::string gap_text(const Gap& gap, const Settings& settings) {
  switch (gap.kind) {
    case Gap::Kind::no_callbacks: return fmt::format("Nothing could be recorded: {}.", gap.detail);
    case Gap::Kind::over_budget:
      return fmt::format(
          "Some memory was not saved, since it did not fit in the budget of {} MiB. Raise "
          "--budget, or choose launches with --kernel and --skip.",
          settings.budget >> 20);
    case Gap::Kind::over_count:
      return fmt::format(
          "Memory was saved and checked around only {} launches of each kernel, and as many copies "
          "of each buffer. --count and --skip choose which.",
          counted(settings.count));
    case Gap::Kind::still_running:
      return "The recorder waits at most 2 s for the GPU, and some work took longer. Nothing was "
             "saved while it ran, or after the third time.";
    case Gap::Kind::no_arguments:
      return "Kernels' arguments, and so their buffers, are not recorded: that needs driver 550 or "
             "later.";
    case Gap::Kind::reached_otherwise:
      return "Some memory is shared with another process or reached through a table of pointers, "
             "so unread output is not looked for.";
    case Gap::Kind::too_many_events:
      return fmt::format(
          "{} more events are not listed. The list holds {} for each process, and 100 "
          "failures of each kind.",
          with_commas(gap.detail), counted(max_events));
    case Gap::Kind::later_records: return "A later voxscope recorded more than this one can show.";
    case Gap::Kind::unchecked: return gap.detail;
    case Gap::Kind::disk_full:
      return "The disk was full, so the capture ends before the program did.";
    default: return fmt::format("The recorder failed, so events may be missing: {}.", gap.detail);
  }
}

}  // namespace

std::string amount(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", counted(count), noun, count == 1 ? "" : "s");
}

std::string title_of(const Capture& capture, const Event& event) {
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch != nullptr) return capture.signature(launch->kernel).title;
  if (!event.is_graph_node) return event.call;
  if (event.as<Copy>() != nullptr) return "copy node";
  if (event.as<Fill>() != nullptr) return "set node";
  return event.as<Release>() != nullptr ? "free node" : "allocation node";
}

std::string actor_of(const Capture& capture, const Event& event) {
  return title_of(capture, event) + (event.as<KernelLaunch>() != nullptr ? "()" : "");
}

std::string array_text(const Capture& capture, Id memory, std::int64_t offset) {
  const ArrayLayout& array = capture.memory(memory).array;
  const std::optional<ElementType> type = value_type_coded(array.type);
  if (!type) return capture.label(memory, offset);
  const std::string name = type->components > 1 ? fmt::format("complex{}", 8 * type->size())
                                                : std::string(name_of(type->dtype));
  return fmt::format("{} ({}{}[{}])", capture.label(memory, offset), type->is_bfloat16 ? "b" : "",
                     name, fmt::join(array.lengths, ", "));
}

std::string argument_text(const Capture& capture, const CallArguments& arguments,
                          const Argument& argument) {
  const auto use_text = [&](const Use& use) {
    if (use.texture == 0) return array_text(capture, use.memory, use.offset);
    const bool is_certain = arguments.certainty_of(use) == Certainty::yes;
    return is_certain ? capture.label(use.texture)
                      : fmt::format("{} or {}", capture.texture(use.texture).handle,
                                    capture.label(use.texture));
  };
  const std::size_t size = argument.bytes.size();
  if (size == 8 && !argument.uses.empty()) return use_text(*argument.uses[0]);
  if (argument.type.is_pointer) {
    const auto address = argument.as<std::uint64_t>();
    return address == 0 ? "nullptr" : fmt::format("{:#x}", address);
  }
  if (argument.type.value) return number_text(argument, *argument.type.value);
  if (size == 8 && argument.type.text.empty()) return long_text(argument.as<std::uint64_t>());
  if (size == 4) return word_text(argument.as<std::uint32_t>());
  if (size < 4)
    return std::to_string(size == 2 ? argument.as<std::int16_t>() : argument.as<std::uint8_t>());

  // A struct's layout is not known. A small one is shown by its words, and a large one by its uses.
  bool has_long_members = size % 8 == 0 && size >= 24;
  for (std::size_t byte = 0; byte < size; byte += 8) {
    has_long_members &=
        argument.as<std::uint32_t>(byte + 4) == 0 ||
        std::ranges::count(argument.uses, static_cast<std::int64_t>(byte), &Use::byte) > 0;
  }
  const bool is_small = size <= (has_long_members ? 8 : 4) * most_members_shown;
  std::vector<std::string> members;
  for (std::size_t byte = 0; byte + 4 <= size; byte += 4) {
    const auto use = std::ranges::find(argument.uses, static_cast<std::int64_t>(byte), &Use::byte);
    if (use != argument.uses.end()) {
      members.push_back(use_text(**use));
    } else if (is_small) {
      members.push_back(has_long_members ? long_text(argument.as<std::uint64_t>(byte))
                                         : word_text(argument.as<std::uint32_t>(byte)));
    }
    if (use != argument.uses.end() || has_long_members) byte += 4;
  }
  members.resize(std::min(members.size(), most_members_shown));
  if (!is_small) members.emplace_back("...");
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string texture_text(const Capture& capture, const TextureObject& texture) {
  const Sampler sampler = sampler_of(capture, texture);
  std::string text = fmt::format("{} {} in {}", dims_text(texture.extent),
                                 format_text(texture.format), capture.label(texture.memory));
  if (texture.is_surface || sampler.kind == TextureKind::linear) return text;
  text += fmt::format(", {}", name_of(sampler.filter));
  for (unsigned axis = 0; axis < coordinate_count(sampler.kind); ++axis)
    text += fmt::format("{}{}", axis == 0 ? ", " : "/", name_of(sampler.address[axis]));
  return text + (sampler.normalized ? ", normalized" : ", unnormalized");
}

std::string configuration_text(const KernelLaunch& launch) {
  const auto sizes = [](const Int3& it) {
    return it[1] == 1 && it[2] == 1 ? std::to_string(it[0])
                                    : fmt::format("dim3({})", fmt::join(it, ", "));
  };
  return fmt::format("<<<{}, {}{}>>>", sizes(launch.grid), sizes(launch.block),
                     launch.shared_bytes == 0 ? "" : fmt::format(", {}", launch.shared_bytes));
}

std::string summary_of(const Capture& capture, const Event& event) {
  const auto labelled = [&](Id id, const std::string& text) {
    return event.refusal ? text : fmt::format("{}: {}", capture.label(id), text);
  };
  if (const auto* it = event.as<Allocation>())
    return labelled(it->memory, memory_text(capture.memory(it->memory)));
  if (const auto* it = event.as<TextureCreation>())
    return labelled(it->texture, texture_text(capture, capture.texture(it->texture)));
  if (const auto* it = event.as<Release>()) return capture.label(it->memory);
  if (const auto* it = event.as<TextureDestruction>()) return capture.label(it->texture);
  if (const auto* it = event.as<Copy>()) {
    return fmt::format("{} to {}, {}", side_text(capture, it->from, it->extent),
                       side_text(capture, it->to, it->extent), extent_text(it->extent));
  }
  if (const auto* it = event.as<Fill>()) {
    return fmt::format("{}, {} of {:#x}", side_text(capture, it->to, it->extent),
                       extent_text(it->extent), it->value);
  }
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr) return event.as<UnfollowedCall>() != nullptr ? "not followed" : "";
  const CallArguments arguments(capture, event);
  std::vector<std::string> texts;
  texts.reserve(arguments.all.size());
  for (const Argument& it : arguments.all) texts.push_back(argument_text(capture, arguments, it));
  return fmt::format("{}({})", configuration_text(*launch), fmt::join(texts, ", "));
}

std::string place_of(const Capture& capture, const Event& event) {
  const Site& site = capture.site(event.site);
  return site.file.empty() ? ""
                           : fmt::format("{}:{}", Path(site.file).filename().string(), site.line);
}

std::vector<std::uint32_t> results_of(const TracedFetch& fetch, const TextureObject& texture) {
  const auto width = static_cast<std::size_t>(fetch.width);
  const auto unused_bits = static_cast<int>(32 - 8 * width);
  std::vector<std::uint32_t> results(fetch.result.size() / width);
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::memcpy(&results[i], fetch.result.data() + i * width, width);
    if (texture.format.type && is_signed_integer(*texture.format.type)) {
      results[i] = static_cast<std::uint32_t>(
          static_cast<std::int32_t>(results[i] << unused_bits) >> unused_bits);
    }
  }
  return results;
}

std::string fetch_call_text(const TracedFetch& fetch, const TextureObject& texture) {
  std::vector<std::string> arguments;
  for (const double value : argument_values(fetch.function, fetch.arguments)) {
    const bool is_float =
        arguments.size() < coordinate_count(fetch.function) || is_mipmapped(fetch.function);
    arguments.push_back(result_text(is_float ? ResultType::float32 : ResultType::int32, value));
  }
  const ResultType type =
      result_type(texture.format.type.value_or(TexelType::float32), texture.descriptor.read_mode);
  return fmt::format("{}({}) = {}", function_name(fetch.function), fmt::join(arguments, ", "),
                     results_text(type, results_of(fetch, texture), ", "));
}

std::string fetch_text(const TracedFetch& fetch, const TextureObject& texture) {
  return fmt::format("block ({}), thread ({}): {}", fmt::join(fetch.block, ", "),
                     fmt::join(fetch.thread, ", "), fetch_call_text(fetch, texture));
}

Diagnostics notices_of(const Capture& capture) {
  Diagnostics notices;
  const auto add = [&](const std::string& text) { notices.add(a_note(Code::capture, "{}", text)); };
  if (const int signal = capture.run.signal; signal != 0)
    add(fmt::format("The program was ended by signal {} ({}).", signal, strsignal(signal)));
  for (const Gap& gap : capture.gaps) add(gap_text(gap, capture.run.settings));
  if (capture.events.empty() && capture.gaps.empty())
    add("No CUDA call was recorded. Either the program made none, or it found no NVIDIA driver.");
  if (!capture.run.settings.marks && !capture.run.settings.checks && !capture.events.empty())
    add("Fresh memory was not marked and no launch was replayed, so unwritten memory is not looked "
        "for.");
  if (!capture.run.settings.kernels.empty() || capture.run.settings.skip > 0)
    add("Memory was saved only around the launches that --kernel and --skip chose.");
  if (!capture.has_gap(Gap::Kind::too_many_events) &&
      std::ranges::any_of(capture.orderings,
                          [](const auto& it) { return it.second.earlier == Ordering::unknown; }))
    add(fmt::format("Missing waits are looked for only during the first {} waits.",
                    counted(max_orderings)));
  for (const Event& event : capture.events) {
    if (const auto* it = event.as<UnfollowedCall>())
      add(fmt::format("What {} reads and writes is not followed{}{}.", event.call,
                      it->why.empty() ? "" : ", since ", it->why));
    if (event.has_company && event.was_awaited)
      add("Several threads used the GPU at once, so some events may show each other's changes.");
  }
  return notices;
}

}  // namespace voxscope::capture
