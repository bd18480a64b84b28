#include "capture/reading/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace voxscope::capture {
namespace {

constexpr std::size_t largest_small_struct = 128;

bool may_have_size(const ParameterType& type, std::int64_t size) {
  return type.is_pointer ? size == 8 : (!type.value || type.value->size() == size);
}

std::string_view bytes_of(const Kernel::Parameter& parameter, std::string_view all) {
  return all.substr(static_cast<std::size_t>(parameter.offset),
                    static_cast<std::size_t>(parameter.size));
}

}  // namespace

bool CallArguments::take_with_types(const Kernel& kernel, std::string_view bytes) {
  std::span<const Kernel::Parameter> rest = kernel.parameters;
  for (const ParameterType& type : capture_->signature(kernel.id).parameters) {
    // Of a launch that the runtime refused, only the first parameters may be known.
    if (rest.empty()) break;
    const std::size_t count = type.parameter_count();
    if (count > rest.size() || !may_have_size(type, rest[0].size)) return false;
    Argument argument{.bytes = bytes_of(rest[type.numba_rank ? 4 : 0], bytes)};
    if (type.numba_rank)
      argument.numba_array = bytes.substr(static_cast<std::size_t>(rest[0].offset), 8 * count);
    argument.type = type;
    indices_.insert(indices_.end(), count, all.size());
    all.push_back(std::move(argument));
    rest = rest.subspan(count);
  }
  return rest.empty();
}

CallArguments::CallArguments(const Capture& capture, const Event& event)
    : capture_(&capture), event_(&event) {
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr) return;
  const Kernel& kernel = capture.kernel(launch->kernel);
  if (!take_with_types(kernel, launch->arguments)) {
    all.clear();
    indices_.clear();
    for (const Kernel::Parameter& parameter : kernel.parameters) {
      indices_.push_back(all.size());
      all.push_back({.bytes = bytes_of(parameter, launch->arguments)});
    }
  }
  for (const Use& use : event.uses) {
    if (use.route == Use::Route::argument && certainty_of(use) != Certainty::no)
      all[index_of(use)].uses.push_back(&use);
  }
}

const ParameterType* CallArguments::type_of(const Use& use) const {
  if (use.route != Use::Route::argument) return nullptr;
  const ParameterType& type = argument_of(use).type;
  return type.is_pointer || type.value ? &type : nullptr;
}

Certainty CallArguments::certainty_of(const Use& use) const {
  const Certainty by_route = use.route == Use::Route::stored ? Certainty::maybe : Certainty::yes;
  const KernelLaunch* launch = event_->as<KernelLaunch>();
  if (use.texture == 0 || launch == nullptr) return by_route;
  if (use.route == Use::Route::argument) {
    const ParameterType& type = argument_of(use).type;
    // That is cudaTextureObject_t, while size_t is unsigned long.
    if (type.text == "unsigned long long") return Certainty::yes;
    if (type.is_pointer || type.value || type.text == "cudaPitchedPtr" ||
        type.text == "cudaExtent" || type.text == "dim3")
      return Certainty::no;
  }
  const TextureObject& texture = capture_->texture(use.texture);
  const bool is_fetched = !texture.is_surface && std::ranges::count(launch->fetches, texture.handle,
                                                                    &TracedFetch::handle) > 0;
  return is_fetched ? Certainty::yes : Certainty::maybe;
}

std::vector<const Use*> CallArguments::uses() const {
  std::vector<const Use*> kept;
  for (const Certainty certainty : {Certainty::yes, Certainty::maybe}) {
    for (const Use& use : event_->uses) {
      const auto is_same = [&](const Use* other) {
        return other->memory == use.memory && other->offset == use.offset &&
               other->texture == use.texture;
      };
      if (certainty_of(use) == certainty && std::ranges::none_of(kept, is_same))
        kept.push_back(&use);
    }
  }
  return kept;
}

bool CallArguments::may_write(const Use& use) const {
  if (use.route == Use::Route::source || certainty_of(use) == Certainty::no) return false;
  if (use.texture != 0) return capture_->texture(use.texture).is_surface;
  const ParameterType* type = type_of(use);
  return type == nullptr || !type->is_const;
}

std::vector<std::int64_t> CallArguments::whole_numbers() const {
  std::vector<std::int64_t> numbers;
  for (const Argument& argument : all) {
    const ParameterType& type = argument.type;
    if (type.is_pointer || (type.value && kind_of(type.value->dtype) == 'f') ||
        argument.bytes.size() > largest_small_struct)
      continue;
    // A size_t is its low word and then a zero.
    for (std::size_t byte = 0; byte + 4 <= argument.bytes.size(); byte += 4) {
      const bool is_reference = std::ranges::any_of(argument.uses, [&](const Use* use) {
        return std::cmp_equal(use->byte, byte / 8 * 8) && certainty_of(*use) == Certainty::yes;
      });
      const auto word = argument.as<std::int32_t>(byte);
      if (!is_reference && word >= 1 && !looks_like_float(static_cast<std::uint32_t>(word)))
        numbers.push_back(word);
    }
  }
  return numbers;
}

std::string CallArguments::name_of(const Use& use) const {
  if (use.route != Use::Route::argument) return "a pointer or handle stored on the GPU";
  const bool is_member = use.byte > 0 || argument_of(use).uses.size() > 1;
  return fmt::format("{}argument {}", is_member ? "a member of " : "", index_of(use) + 1);
}

}  // namespace voxscope::capture
