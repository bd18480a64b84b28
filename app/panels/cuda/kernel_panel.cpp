// The sampler, the launch, the arguments and the source of a user's own kernel.
#include "app/panels/cuda/sampler_editor.hpp"
#include "app/panels/panels.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope {
namespace {

/// Larger ones are shown, and changed only on the command line.
constexpr std::size_t largest_typed_struct = 48;

void edit_textures(LiveReplay& replay) {
  if (replay.sampler() == nullptr) return;
  const ReplaySubject& subject = replay.subject();
  ui::heading("Texture");
  if (replay.edits.samplers.size() > 1) {
    std::vector<std::string> labels;
    labels.reserve(replay.edits.samplers.size());
    for (const auto& [id, sampler] : replay.edits.samplers)
      labels.push_back(subject.capture->label(id));
    auto chosen = static_cast<std::size_t>(
        std::distance(replay.edits.samplers.begin(), replay.edits.samplers.find(replay.texture)));
    ui::label("Which");
    if (ui::drop_down(
            {"sampler.texture", "The one that these controls and the keys F, A and N change"},
            std::vector<std::string_view>(labels.begin(), labels.end()), chosen))
      replay.texture =
          std::next(replay.edits.samplers.begin(), static_cast<std::ptrdiff_t>(chosen))->first;
  }
  Sampler& sampler = *replay.sampler();
  const capture::TextureObject* texture =
      subject.capture ? &subject.capture->texture(replay.texture) : nullptr;
  const SamplerEditor editor =
      texture != nullptr
          ? SamplerEditor("sampler", sampler, texture->format.type.value(), texture->extent[0])
          : SamplerEditor("sampler", sampler, subject.view);
  editor.filter();
  sampler.address = editor.address(true).value_or(sampler.address);
  editor.border();
  editor.normalized(false);
  editor.read_mode();
  if (is_mipmapped(sampler.kind)) editor.mipmaps(std::nullopt);
}

void edit_arguments(const capture::Capture& capture, std::size_t event,
                    replay::TypedArguments& typed) {
  const capture::CallArguments arguments(capture, capture.events[event]);
  if (!arguments.all.empty()) ui::heading("Arguments");
  for (std::size_t i = 0; i < arguments.all.size(); ++i) {
    const capture::Argument& argument = arguments.all[i];
    const std::string key = std::to_string(i);
    const std::string name = "kernel.argument." + key;
    const std::string recorded = argument_text(capture, arguments, argument);
    const auto is_certain = [&](const capture::Use* use) {
      return arguments.certainty_of(*use) == capture::Certainty::yes;
    };
    const std::string number = std::to_string(i + 1);  // As findings count.
    const std::string title = argument.type.text.empty() || argument.type.text.size() > 10
                                  ? number
                                  : number + "  " + argument.type.text;
    if (argument.type.is_pointer || std::ranges::any_of(argument.uses, is_certain) ||
        argument.bytes.size() > largest_typed_struct) {
      ui::readout(name, number, recorded, ui::muted);
      continue;
    }
    // It counts once it is finished, since half a number may be a wild one.
    std::string text = typed.contains(key) ? typed[key] : recorded;
    ui::label(title);
    ui::name_item("kernel.label." + key, title);
    ui::text_field({name, fmt::format("The program passed {}. Type another value, and press Enter.",
                                      recorded)},
                   "", text, ImGuiInputTextFlags_AutoSelectAll);
    if (!ImGui::IsItemDeactivatedAfterEdit()) continue;
    typed[key] = text;
    if (text.empty() || text == recorded) typed.erase(key);
  }
}

void edit_source(const PanelContext& context, LiveReplay& replay) {
  Path& source = replay.edits.source;
  const bool has_own_code = replay.subject().capture != nullptr;
  ui::heading("Code");
  if (has_own_code) {
    if (ui::button({"kernel.recorded_code", "The machine code that the program ran"},
                   "The program's", ui::share_of_row(2), source.empty()))
      source.clear();
    ui::next_in_row();
  }
  if (ui::button({"kernel.source",
                  "A .cu file, which is compiled and run in this launch's place at each save"},
                 source.empty() ? "From a file…" : source.filename().string(), -1, !source.empty()))
    context.state.wanted_dialog = Dialog::kernel_source;
}

}  // namespace

void draw_kernel_panel(const PanelContext& context, LiveReplay& replay) {
  const ReplaySubject& subject = replay.subject();
  ReplayEdits& edits = replay.edits;
  edit_textures(replay);
  ui::heading("Launch");
  edit_launch("launch", edits.launch, subject.extent(), context.shown.limits);
  if (replay.recorded().shared_bytes > 0 || !edits.source.empty()) {
    ui::label("Shared");
    ui::integer({"launch.shared", "Dynamic shared memory for each block"}, edits.shared_bytes, 0,
                1 << 20, "%ld bytes");
  }
  ui::label("Overlay");
  ui::checkbox({"kernel.writes",
                "Hatched: not written. Amber: written more than once. Red, outside the volume: "
                "stray accesses."},
               "Count the writes", edits.shows_writes);
  if (subject.capture) edit_arguments(*subject.capture, subject.event, edits.arguments);
  edit_source(context, replay);
}

}  // namespace voxscope
