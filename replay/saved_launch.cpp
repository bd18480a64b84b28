#include "replay/saved_launch.hpp"

#include "base/error.hpp"
#include "capture/reading/arguments.hpp"
#include "capture/reading/contents.hpp"

namespace voxscope::replay {
namespace {

using namespace capture;

SavedMemory saved_memory(const std::shared_ptr<const Capture>& capture, Memory memory,
                         std::string label, Hash before, Hash after) {
  const Span all{0, memory.size};
  return {std::move(memory), std::move(label),
          [=](std::byte* out) { read_into(out, *capture, before, all); }, before, after};
}

void add_variables(SavedLaunch& saved, const std::shared_ptr<const Capture>& capture,
                   const KernelLaunch& launch) {
  for (const ModuleVariable& variable : launch.variables) {
    const auto& declared = saved.code->cubin.variables;
    const auto found = std::ranges::find(declared, variable.name, &Cubin::Variable::name);
    const std::string label = "variable " + variable.name;
    if (found == declared.end() || variable.before == 0) {
      saved.unsaved.push_back(label);
      continue;
    }
    const Memory memory{.kind = MemoryKind::variable,
                        .address = variable.address,
                        .size = found->size,
                        .name = variable.name};
    saved.memories.push_back(saved_memory(capture, memory, label, variable.before, variable.after));
    saved.memories.back().is_in_module = true;
  }
}

void add_use(SavedLaunch& saved, const std::shared_ptr<const Capture>& capture, const Use& use,
             bool is_certain) {
  const Memory& memory = capture->memory(use.memory);
  const auto variable = std::ranges::find_if(saved.memories, [&](const SavedMemory& it) {
    return it.is_in_module && it.memory.address == memory.address;
  });
  if (variable != saved.memories.end()) {
    variable->memory.id = memory.id;
  } else if (use.before == 0) {
    if (is_certain || use.texture == 0) saved.unsaved.push_back(capture->label(use.memory));
    return;
  } else if (!saved.index_of(use.memory)) {
    saved.memories.push_back(saved_memory(capture, memory, capture->label(use.memory),
                                          use.real_before(), use.real_after()));
  }
  saved.has_doubtful_parts |= memory.pool != 0 && (use.offset > 0 || memory.is_size_guessed);
  saved.has_stored_pointers |= use.route == Use::Route::stored && use.texture == 0;
  if (use.texture != 0 && std::ranges::count(saved.textures, use.texture, &TextureObject::id) == 0)
    saved.textures.push_back(capture->texture(use.texture));
  if (use.texture != 0 && use.route == Use::Route::argument) {
    saved.call.handles.push_back(
        {.offset = static_cast<std::size_t>(
             saved.kernel.parameters[static_cast<std::size_t>(use.argument)].offset + use.byte),
         .texture = static_cast<std::size_t>(
             std::ranges::find(saved.textures, use.texture, &TextureObject::id) -
             saved.textures.begin())});
  }
}

void add_stored_handles(SavedLaunch& saved, const Capture& capture, const KernelLaunch& launch) {
  for (const std::uint64_t address : launch.stored_handles) {
    const auto holder = std::ranges::find_if(saved.memories, [&](const SavedMemory& it) {
      return it.memory.kind != MemoryKind::array && it.memory.size >= 8 &&
             std::cmp_less_equal(address - it.memory.address, it.memory.size - 8);
    });
    if (holder == saved.memories.end()) continue;
    const auto offset = static_cast<std::int64_t>(address - holder->memory.address);
    std::uint64_t word = 0;
    read_into(reinterpret_cast<std::byte*>(&word), capture, holder->before, {offset, offset + 8});
    if (const auto texture = std::ranges::find(saved.textures, word, &TextureObject::handle);
        texture != saved.textures.end())
      saved.call.handles.push_back({holder - saved.memories.begin(),
                                    static_cast<std::size_t>(offset),
                                    static_cast<std::size_t>(texture - saved.textures.begin())});
  }
}

}  // namespace

std::optional<std::size_t> SavedLaunch::index_of(Id memory) const {
  const auto found =
      std::ranges::find(memories, memory, [](const SavedMemory& it) { return it.memory.id; });
  return memory == 0 || found == memories.end()
             ? std::nullopt
             : std::optional<std::size_t>(found - memories.begin());
}

std::string why_not_replayable(const Capture& capture, std::size_t event) {
  if (event >= capture.events.size())
    return fmt::format("there are only {} events", capture.events.size());
  const Event& it = capture.events[event];
  const KernelLaunch* launch = it.as<KernelLaunch>();
  if (launch == nullptr) return fmt::format("it is a call of {}, and not a launch", it.call);
  if (launch->code != 0) return "";
  if (it.is_in_graph) return "it was put into a graph, and did not run then";
  if (capture.kernel(launch->kernel).symbol.empty())
    return "this capture is from before voxscope saved code. Capture the program again";
  if (it.refusal) return "CUDA refused it before its code and memory could be saved";
  if (it.was_awaited && !capture.has_gap(Gap::Kind::over_budget))
    return "the driver did not hand over its code";
  return "its code and memory were not saved. --budget, --kernel, --skip and --count choose what "
         "is";
}

SavedLaunch saved_launch(const std::shared_ptr<const Capture>& capture, std::size_t event,
                         std::shared_ptr<const KernelCode> known) {
  if (const std::string why = why_not_replayable(*capture, event); !why.empty())
    refuse("event {} cannot be replayed: {}", event, why);
  const Event& it = capture->events[event];
  const KernelLaunch& launch = *it.as<KernelLaunch>();
  SavedLaunch saved{.kernel = capture->kernel(launch.kernel),
                    .code = std::move(known),
                    .call = {launch.grid, launch.block, launch.cluster, launch.shared_bytes,
                             launch.is_cooperative, launch.arguments}};
  if (!saved.code) {
    saved.code = std::make_shared<KernelCode>(
        std::make_shared<std::string>(
            read(*capture, launch.code, {0, size_of_content(*capture, launch.code)})),
        saved.kernel.symbol);
  }
  add_variables(saved, capture, launch);
  const CallArguments arguments(*capture, it);
  for (const Use& use : it.uses) {
    const Certainty certainty = arguments.certainty_of(use);
    // A size can look like a handle.
    if (use.texture != 0 && !saved.code->uses_textures) continue;
    if (certainty != Certainty::no) add_use(saved, capture, use, certainty == Certainty::yes);
  }
  add_stored_handles(saved, *capture, launch);
  for (const TextureObject& texture : saved.textures)
    saved.call.descriptors.push_back(texture.descriptor);
  return saved;
}

}  // namespace voxscope::replay
