#include "replay/edits.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "capture/reading/describe.hpp"
#include "volume/volume.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;

/// An argument, or the member of it that starts at `byte`.
struct Target {
  std::size_t index;
  std::optional<std::size_t> byte;

  /// An ordinal is clear both beside --set, which counts from 0, and beside findings.
  [[nodiscard]] std::string in_words() const {
    return fmt::format("{}the {} argument",
                       byte ? fmt::format("the member at byte {} of ", *byte) : "",
                       ordinal(index + 1));
  }
};

/// From a key of TypedArguments.
std::optional<Target> target_named(std::string_view name) {
  const std::size_t plus = name.find('+');
  const auto index = parse_number<std::size_t>(name.substr(0, plus));
  if (!index) return std::nullopt;
  if (plus == std::string_view::npos) return Target{*index, std::nullopt};
  const auto byte = parse_number<std::size_t>(name.substr(plus + 1));
  return byte ? std::optional(Target{*index, byte}) : std::nullopt;
}

std::string number_bytes(std::string_view text, DType dtype) {
  const auto size = static_cast<std::size_t>(size_of(dtype));
  text = trimmed(text);
  if (kind_of(dtype) == 'f') {
    if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
    const std::optional<double> number = parse_number<double>(text);
    if (!number) refuse("{} is not a number", excerpt(text));
    return std::string(make_volume({1, 1, 1}, dtype, {&*number, 1}).storage->text());
  }
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  const int bits = dtype == DType::boolean ? 1 : 8 * static_cast<int>(size);
  const bool is_signed = kind_of(dtype) == 'i';
  const std::optional<std::int64_t> as_signed = parse_number<std::int64_t>(text);
  const std::optional<std::uint64_t> as_unsigned = parse_number<std::uint64_t>(text);
  const bool fits =
      is_signed ? as_signed && (*as_signed >> (bits - 1) == 0 || *as_signed >> (bits - 1) == -1)
                : as_unsigned && *as_unsigned >> (bits - 1) <= 1;
  if (!fits) refuse("{} is not a whole number that fits {}", excerpt(text), name_of(dtype));
  const std::uint64_t word =
      is_signed ? static_cast<std::uint64_t>(as_signed.value()) : as_unsigned.value();
  return {reinterpret_cast<const char*>(&word), size};
}

/// A kernel that is extern "C" names no types, so the old value and the new text tell.
DType guessed_type(std::string_view old, std::string_view text) {
  std::uint64_t bits = 0;
  old.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  const bool is_whole = parse_number<std::int64_t>(text) || text == "true" || text == "false";
  switch (old.size()) {
    case 1: return DType::uint8;
    case 2: return is_whole ? DType::int16 : DType::float16;
    case 4:
      return is_whole && !looks_like_float(static_cast<std::uint32_t>(bits)) ? DType::int32
                                                                             : DType::float32;
    case 8: return is_whole && !looks_like_double(bits) ? DType::int64 : DType::float64;
    default:
      refuse("it is a struct of {} bytes. Name one of its members by its offset, as in 0+8",
             old.size());
  }
}

/// Its new bytes, from `byte` on.
std::string new_bytes(const Argument& argument, std::optional<std::size_t> byte,
                      std::string_view text) {
  if (byte) {
    if (*byte >= argument.bytes.size() || argument.bytes.size() - *byte < 4)
      refuse("it has only {} bytes", argument.bytes.size());
    return number_bytes(text, guessed_type(argument.bytes.substr(*byte, 4), text));
  }
  if (argument.type.is_pointer || std::ranges::any_of(argument.uses, [&](const Use* use) {
        return use->texture == 0 && argument.bytes.size() == 8;
      }))
    refuse("it is a pointer, and only numbers can be changed");
  const std::vector<std::string_view> parts = words(text, ",{}()");
  std::optional<ElementType> type = argument.type.value;
  if (argument.type.text == "dim3") type = {DType::uint32, 3};
  if (argument.type.text == "cudaExtent") type = {DType::uint64, 3};
  if (!type && parts.size() > 1 && argument.bytes.size() == 4 * parts.size()) {
    std::string bytes;
    for (const std::string_view part : parts)
      bytes += number_bytes(part, guessed_type(argument.bytes.substr(bytes.size(), 4), part));
    return bytes;
  }
  if (!type) type = {guessed_type(argument.bytes, text)};
  if (std::ssize(parts) != type->components || type->size() != std::ssize(argument.bytes))
    refuse("it takes {}", amount(type->components, "number"));
  std::string bytes;
  for (const std::string_view part : parts) bytes += number_bytes(part, type->dtype);
  return bytes;
}

/// Each field of cudaTextureDesc, with its value.
std::vector<std::pair<std::string, std::string>> fields_of(const Descriptor& it) {
  const auto filter = [](Filter mode) {
    return mode == Filter::linear ? "cudaFilterModeLinear" : "cudaFilterModePoint";
  };
  const auto number = [](float value) { return fmt::format("{}", value); };
  std::vector<std::pair<std::string, std::string>> fields{
      {"filterMode", filter(it.filter)},
      {"normalizedCoords", it.normalized ? "1" : "0"},
      {"readMode", it.read_mode == ReadMode::element ? "cudaReadModeElementType"
                                                     : "cudaReadModeNormalizedFloat"},
      {"mipmapFilterMode", filter(it.mip_filter)},
      {"mipmapLevelBias", number(it.mip_bias)},
      {"minMipmapLevelClamp", number(it.min_level)},
      {"maxMipmapLevelClamp", number(it.max_level)}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    fields.emplace_back(
        fmt::format("addressMode[{}]", axis),
        fmt::format("cudaAddressMode{}",
                    name_list("Wrap", "Clamp", "Mirror",
                              "Border")[static_cast<std::size_t>(it.address[axis])]));
  }
  for (int channel = 0; channel < 4; ++channel)
    fields.emplace_back(fmt::format("borderColor[{}]", channel),
                        number(of_channel(it, channel).border));
  return fields;
}

/// Names come from the capture, and must stay inside a comment.
std::string comment(std::string_view start, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == '\\'; }, ' ');
  return fmt::format("{} {}\n", start, text);
}

}  // namespace

Descriptor descriptor_for(const Sampler& sampler, const TextureObject& texture) {
  Descriptor descriptor =
      requested_descriptor(sampler, texture.format.type.value_or(TexelType::float32));
  const Descriptor& old = texture.descriptor;
  for (std::size_t i = 0; i < old.other_borders.size(); ++i)
    if (std::cmp_greater_equal(i + 1, sampler.channels))
      descriptor.other_borders[i] = old.other_borders[i];
  if (texture.backing != Backing::mipmapped_array) {
    std::tie(descriptor.mip_filter, descriptor.mip_bias, descriptor.min_level,
             descriptor.max_level) =
        std::tie(old.mip_filter, old.mip_bias, old.min_level, old.max_level);
  }
  return descriptor;
}

std::string edited_arguments(const Capture& capture, std::size_t event,
                             const TypedArguments& typed) {
  const std::string& recorded = capture.events[event].as<KernelLaunch>()->arguments;
  const CallArguments arguments(capture, capture.events[event]);
  std::string bytes = recorded;
  for (const auto& [name, text] : typed) {
    const std::optional<Target> target = target_named(name);
    if (!target || target->index >= arguments.all.size())
      refuse("there is no argument {}: the kernel has {}, which count from 0", excerpt(name),
             arguments.all.size());
    const Argument& argument = arguments.all[target->index];
    try {
      const std::string changed = new_bytes(argument, target->byte, text);
      bytes.replace(static_cast<std::size_t>(argument.bytes.data() - recorded.data()) +
                        target->byte.value_or(0),
                    changed.size(), changed);
    } catch (const InputError& error) {
      refuse("{}: {}", target->in_words(), error.what());
    }
  }
  return bytes;
}

std::string fix_text(const Capture& capture, std::size_t event, const SavedLaunch& launch,
                     const KernelCall& call, const TypedArguments& typed) {
  const Event& it = capture.events[event];
  const bool is_python = capture.site(it.site).file.ends_with(".py");
  const std::string_view remark = is_python ? "#" : "//";
  const auto at = [&](const Event& where) {
    return place_of(capture, where).empty() ? "" : ", at " + place_of(capture, where);
  };
  std::string text;
  for (std::size_t i = 0; i < launch.textures.size(); ++i) {
    const TextureObject& texture = launch.textures[i];
    const auto before = fields_of(texture.descriptor);
    std::string lines;
    for (const auto& field : fields_of(call.descriptors[i])) {
      if (std::ranges::count(before, field) > 0) continue;
      lines += is_python ? comment(remark, field.first + " = " + field.second)
                         : fmt::format("descriptor.{} = {};\n", field.first, field.second);
    }
    const auto creation = std::ranges::find_if(capture.events, [&](const Event& other) {
      return other.as<TextureCreation>() != nullptr &&
             other.as<TextureCreation>()->texture == texture.id;
    });
    if (!lines.empty())
      text += comment(remark, fmt::format("Before {} is made{}:", capture.label(texture.id),
                                          creation == capture.events.end() ? "" : at(*creation))) +
              lines;
  }
  std::string lines;
  for (const auto& [name, now, before] : {std::tuple("grid", call.grid, launch.call.grid),
                                          {"block", call.block, launch.call.block}}) {
    if (now != before)
      lines += is_python ? fmt::format("{} = ({})\n", name, fmt::join(now, ", "))
                         : fmt::format("dim3 {}({});\n", name, fmt::join(now, ", "));
  }
  if (call.shared_bytes != launch.call.shared_bytes)
    lines += comment(remark,
                     fmt::format("Give it {} bytes of dynamic shared memory.", call.shared_bytes));
  for (const auto& [name, value] :
       call.arguments == launch.call.arguments ? TypedArguments() : typed)
    lines += comment(remark,
                     fmt::format("Pass {} as {}.", value, target_named(name).value().in_words()));
  return lines.empty()
             ? text
             : text + comment(remark, fmt::format("For {}{}:", actor_of(capture, it), at(it))) +
                   lines;
}

}  // namespace voxscope::replay
