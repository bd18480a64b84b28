#include "capture/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace voxscope::capture {
namespace {

constexpr std::size_t largest_small_struct = 128;

bool may_have_size(const ParameterType& type, std::int64_t size) {
  return type.is_pointer ? size == 8 : (!type.value || type.value->size() == size);
}

}  // namespace

CallArguments::CallArguments(const Capture& capture, const Event& event)
    : capture_(&capture), event_(&event) {
  const KernelLaunch* launch = event.as<KernelLaunch>();
  if (launch == nullptr) return;
  const Kernel& kernel = capture.kernel(launch->kernel);
  std::vector<ParameterType> types = parameter_types(kernel.name);
  // Numba's names have one type for the several parameters of an array.
  bool types_fit = types.size() >= kernel.parameters.size();
  for (std::size_t i = 0; types_fit && i < kernel.parameters.size(); ++i)
    types_fit = may_have_size(types[i], kernel.parameters[i].size);
  for (const Kernel::Parameter& parameter : kernel.parameters) {
    all.push_back({.type = types_fit ? std::move(types[all.size()]) : ParameterType{},
                   .bytes = std::string_view(launch->arguments)
                                .substr(static_cast<std::size_t>(parameter.offset),
                                        static_cast<std::size_t>(parameter.size))});
  }
  for (const Use& use : event.uses) {
    if (use.route == Use::Route::argument && certainty_of(use) != Certainty::no)
      all[static_cast<std::size_t>(use.argument)].uses.push_back(&use);
  }
}

const ParameterType* CallArguments::type_of(const Use& use) const {
  if (use.route != Use::Route::argument) return nullptr;
  const ParameterType& type = all[static_cast<std::size_t>(use.argument)].type;
  return type.is_pointer || type.value ? &type : nullptr;
}

Certainty CallArguments::certainty_of(const Use& use) const {
  const Certainty by_route = use.route == Use::Route::stored ? Certainty::maybe : Certainty::yes;
  const KernelLaunch* launch = event_->as<KernelLaunch>();
  if (use.texture == 0 || launch == nullptr) return by_route;
  if (use.route == Use::Route::argument) {
    const ParameterType& type = all[static_cast<std::size_t>(use.argument)].type;
    // That is cudaTextureObject_t, while size_t is unsigned long.
    if (type.text == "unsigned long long") return Certainty::yes;
    if (type.is_pointer || type.value || type.text == "cudaPitchedPtr" ||
        type.text == "cudaExtent" || type.text == "dim3")
      return Certainty::no;
  }
  const TextureObject& texture = capture_->texture(use.texture);
  const bool is_fetched = !texture.is_surface &&
                          std::ranges::count(launch->fetches, texture.handle, &Fetch::handle) > 0;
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
  const bool is_member = all[static_cast<std::size_t>(use.argument)].bytes.size() > 8;
  return fmt::format("{}argument {}", is_member ? "a member of " : "", use.argument + 1);
}

}  // namespace voxscope::capture
