// Settings that a texture ignores, and textures whose memory is gone.
#include <set>

#include "capture/findings/checks.hpp"

namespace voxscope::capture {
namespace {

void check_address_modes(Examination& examination, std::size_t index,
                         const TextureObject& texture) {
  const Capture& capture = examination.capture;
  const Sampler sampler = sampler_of(capture, texture);
  const std::span modes = std::span(sampler.address).first(coordinate_count(sampler.kind));
  const std::string name = capture.label(texture.id);
  if (sampler.normalized && modes.size() > 1 && modes.back() == Address::wrap &&
      modes[modes.size() - 2] != Address::wrap) {
    examination.report.remarks[index] = fmt::format(
        "addressMode[{}] is wrap, unlike the one before it. Wrap is what a zeroed descriptor has, "
        "so it may have been left out.",
        modes.size() - 1);
  }
  if (sampler.normalized || capture.memory(texture.memory).is_cube_map) return;
  for (const Address mode : {Address::mirror, Address::wrap}) {
    std::vector<std::string> members;
    for (std::size_t axis = 0; axis < modes.size(); ++axis) {
      if (modes[axis] == mode) members.push_back(fmt::format("addressMode[{}]", axis));
    }
    if (members.empty()) continue;
    const bool is_wrap = mode == Address::wrap;
    const std::string what =
        fmt::format("{} is ignored in {}", name_of(mode), fmt::join(members, ", "));
    return examination.add(
        examination.origin_of(capture.events[index]) + what,
        {.kind = FindingKind::ignored_setting,
         .level = is_wrap ? Level::note : Level::warning,
         .event = index,
         .text = fmt::format(
             "{} of {}: it acts as clamp, because normalizedCoords is 0. {} normalizedCoords and "
             "divide the coordinates by the size.",
             as_sentence(what), name,
             is_wrap ? "Wrap is also what a zeroed descriptor has. If it is meant, set" : "Set"),
         .lesson = "wrap-needs-normalized",
         .subject = texture.id});
  }
}

void check_memory_is_there(Examination& examination, std::size_t index, const Event& event) {
  const Capture& capture = examination.capture;
  for (const Use& use : event.uses) {
    const std::size_t freed_at = capture.end_of(use.memory).value_or(index);
    if (use.texture == 0 || freed_at >= index || event.has_company) continue;
    const CallArguments arguments(capture, event);
    const Certainty certainty = arguments.certainty_of(use);
    if (certainty == Certainty::no) continue;
    const bool is_certain = certainty == Certainty::yes;
    examination.add(
        std::to_string(use.texture),
        {.kind = FindingKind::freed,
         .level = is_certain ? Level::error : Level::note,
         .event = index,
         .text = fmt::format("{} {} {} as {}, but its memory, {}, was freed at event {}. A texture "
                             "object does not keep its memory: free that after the last launch.",
                             actor_of(capture, event), is_certain ? "gets" : "may get",
                             capture.label(use.texture), arguments.name_of(use),
                             capture.label(use.memory), freed_at),
         .subject = use.texture});
  }
}

/// What has become of the texture objects, up to some event.
struct TextureHistory {
  std::map<std::pair<std::int64_t, std::uint64_t>, Id> destroyed;  ///< By process and handle.
  std::set<Id> used;
  std::set<std::pair<Id, std::size_t>> texture_arguments;  ///< By kernel and place.
};

void check_object_is_there(Examination& examination, std::size_t index, const Event& event,
                           TextureHistory& history) {
  const Capture& capture = examination.capture;
  const KernelLaunch* launch = event.as<KernelLaunch>();
  for (const Use& use : event.uses) history.used.insert(use.texture);
  if (launch == nullptr || !(event.was_awaited || event.fault) || event.has_company) return;
  const CallArguments arguments(capture, event);
  for (std::size_t i = 0; i < arguments.all.size(); ++i) {
    const Argument& argument = arguments.all[i];
    if (argument.type.text != "unsigned long long") continue;
    const auto handle = argument.as<std::uint64_t>();
    const auto gone = history.destroyed.find({event.process, handle});
    if (!argument.uses.empty()) {
      history.texture_arguments.insert({launch->kernel, i});
    } else if (gone != history.destroyed.end()) {
      // A seed or a count has the same type.
      const bool is_certain = event.fault || !history.used.contains(gone->second) ||
                              history.texture_arguments.contains({launch->kernel, i}) ||
                              std::ranges::count(launch->fetches, handle, &TracedFetch::handle) > 0;
      examination.add(
          std::to_string(gone->second),
          {.kind = FindingKind::freed,
           .level = is_certain ? Level::error : Level::note,
           .event = index,
           .text = fmt::format("{} {} {} as argument {}, but that was destroyed at event {}. "
                               "Destroy it, and free its memory, after the last launch.",
                               actor_of(capture, event), is_certain ? "gets" : "may get",
                               capture.label(gone->second), i + 1,
                               capture.end_of(gone->second).value())});
    }
  }
}

}  // namespace

void find_texture_mistakes(Examination& examination) {
  TextureHistory history;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (event.refusal) return;
    check_memory_is_there(examination, index, event);
    check_object_is_there(examination, index, event, history);
    if (const auto* ended = event.as<TextureDestruction>(); ended != nullptr && ended->texture != 0)
      history.destroyed[{event.process, examination.capture.texture(ended->texture).handle}] =
          ended->texture;
    const auto* made = event.as<TextureCreation>();
    const TextureObject& texture = examination.capture.texture(made != nullptr ? made->texture : 0);
    if (texture.memory != 0 && !texture.is_surface)
      check_address_modes(examination, index, texture);
  });
}

}  // namespace voxscope::capture
