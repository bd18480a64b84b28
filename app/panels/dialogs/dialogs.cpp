#include "app/panels/dialogs/dialogs.hpp"

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/net/url.hpp"
#include "base/text.hpp"
#include "volume/series/step_files.hpp"

namespace voxscope {
namespace {

struct DialogLook {
  const char* title;
  const char* ending;  ///< Of the file to save.
  float width;
};

// In the order of Dialog.
constexpr std::array<DialogLook, 24> kinds{{{"", nullptr, 0},
                                            {"Open a volume or a scene", nullptr, 620},
                                            {"Add a layer", nullptr, 620},
                                            {"Open a second volume", nullptr, 620},
                                            {"Open a table of label names", nullptr, 620},
                                            {"Open the next mipmap level", nullptr, 620},
                                            {"Open a kernel's source", nullptr, 620},
                                            {"Save the scene", ".json", 620},
                                            {"Export the view", ".png", 620},
                                            {"Export the view's values", ".npy", 620},
                                            {"Export the stored slice", ".npy", 620},
                                            {"Save the CUDA program", ".cu", 620},
                                            {"Export the measurement", ".csv", 620},
                                            {"Make a figure or a movie", ".png", 620},
                                            {"Open a headerless file", nullptr, 800},
                                            {"Choose what to open", nullptr, 620},
                                            {"Choose what to add", nullptr, 620},
                                            {"Connect to a server?", nullptr, 620},
                                            {"Quit without saving?", nullptr, 480},
                                            {"Type a texture", nullptr, 520},
                                            {"Capture a program", nullptr, 560},
                                            {"Follow a simulation", nullptr, 560},
                                            {"Messages so far", nullptr, 720},
                                            {"Mouse and keys", nullptr, 960}}};

const char* suffix_for(Dialog kind) {
  if (kind == Dialog::save_scene) return "-scene";
  if (kind == Dialog::export_table) return "-measures";
  return kind == Dialog::figure ? "-figure" : "-view";
}

bool draw_how_to_capture(const PanelContext& context) {
  ui::paragraph(
      "In a terminal, put this in front of the command that runs your program. It needs no "
      "rebuild, and the window opens when the program ends.",
      ui::bright);
  ui::code("voxscope capture -- ./a.out\nvoxscope capture -- python script.py", ui::accent);
  ui::paragraph("On a server with no display, it prints a URL for your browser.");
  if (ui::button({"dialog.copy", ""}, "Copy the command"))
    ImGui::SetClipboardText("voxscope capture -- ");
  ImGui::SameLine();
  const bool opens = ui::button({"dialog.example", ""}, "Open an example");
  if (opens) context.ask(command::Open{{{.path = std::string(capture::example_path)}}});
  ImGui::SameLine();
  return opens;
}

bool draw_how_to_follow() {
  constexpr const char* python = "view = voxscope.show(array)\nview.update(array, time=t)";
  ui::paragraph(
      "Send arrays from Python or a notebook, on the host or on a GPU. You can scrub back through "
      "the updates, and the first with a NaN is kept.",
      ui::bright);
  ui::code(python, ui::accent);
  ui::paragraph("From C++, with voxscope/show.hpp:");
  ui::code("voxscope::show(\"u\", pointer, {width, height, depth});", ui::accent);
  ui::paragraph("Or follow a folder with a file for each step. --serve shows it in a browser.");
  ui::code("voxscope FOLDER --watch", ui::accent);
  if (ui::button({"dialog.copy", ""}, "Copy the Python")) ImGui::SetClipboardText(python);
  ImGui::SameLine();
  return false;
}

const DialogLook& kind_of(Dialog dialog) { return kinds[static_cast<std::size_t>(dialog)]; }

}  // namespace

void Dialogs::ask(const PanelContext& context, const Loader::Question& question) {
  if (shown_ != Dialog::none || was_drawn_) return;
  owes_answer_ = true;
  choosing_in_ = question.source;
  choices_ = question.choices;
  urls_ = question.urls;
  context.state.wanted_dialog =
      question.asked.code == Code::choice_needed ? Dialog::choose : Dialog::connect;
  if (question.asked.code == Code::layout_needed) {
    std::optional<RawLayout> likely;
    if (question.is_another_layer)
      likely = RawLayout{.dims = context.chosen().view.dims(),
                         .dtype = context.chosen().view.layout.dtype};
    raw_ =
        std::make_unique<RawDialog>(first_headerless_file(question.source.path), likely, *screen_);
    context.state.wanted_dialog = Dialog::import_raw;
  }
}

void Dialogs::accept(const PanelContext& context, const Source& source) {
  if (std::exchange(owes_answer_, false)) return context.ask(command::Answer{source});
  if (shown_ == Dialog::open) context.ask(command::Open{{source}});
  if (shown_ == Dialog::add_layer || shown_ == Dialog::choose_layer)
    context.ask(command::AddLayers{{source}});
  if (shown_ == Dialog::open_second) context.ask(command::CompareWith{source});
  if (shown_ == Dialog::choose) context.ask(command::ReplaceVolume{context.scene.chosen, source});
  if (shown_ == Dialog::label_table) context.scene.layer().labels.table = source.path;
  if (shown_ == Dialog::kernel_source && context.replay != nullptr)
    context.replay->edits.source = source.path;
  if (shown_ == Dialog::mip_level) context.scene.layer().mip_files.push_back(source.path);
}

void Dialogs::start(const PanelContext& context, Dialog kind) {
  quits_after_saving_ = std::exchange(shown_, kind) == Dialog::quit;
  if ((kind == Dialog::choose || kind == Dialog::choose_layer) && !owes_answer_) {
    choices_ = context.chosen().data->loaded.choices;
    choosing_in_ = {.path = context.scene.layer().source.path};
  }
  if (folder_ == "." && context.scene.layer().source.is_local_file())
    folder_ = absolute(Path(context.scene.layer().source.path)).parent_path();
  const char* ending = kind_of(kind).ending;
  const std::string name =
      context.has_volume() ? context.shown.reference(context.scene).volume().name : "";
  const std::string suggestion =
      ending == nullptr ? "" : name.substr(0, name.find('.')) + suffix_for(kind) + ending;
  if (kind < Dialog::import_raw) files_.start(folder_, suggestion);
  ImGui::OpenPopup("###dialog");
}

bool Dialogs::draw_choices(const PanelContext& context) {
  ui::paragraph(choosing_in_.path + " holds several:");
  bool chosen = false;
  if (ImGui::BeginChild("choices", {0, ui::px(260)}, ImGuiChildFlags_Borders)) {
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      const ImVec2 start = ImGui::GetCursorPos();
      const bool clicked = ImGui::Selectable(fmt::format("##{}", i).c_str(), false, 0,
                                             {0, 2 * ImGui::GetTextLineHeightWithSpacing()});
      ui::name_item(fmt::format("dialog.choice.{}", i), choices_[i].key);
      ImGui::SetCursorPos(start);
      ui::text(choices_[i].description);
      ui::text(choices_[i].key, ui::muted);
      if (clicked) {
        choosing_in_.dataset = choices_[i].key;
        accept(context, choosing_in_);
      }
      chosen |= clicked;
    }
  }
  ImGui::EndChild();
  return chosen;
}

bool Dialogs::draw_consent(const PanelContext& context) {
  ui::paragraph("This scene reads its volumes from:");
  for (const std::string& url : urls_) ui::paragraph(url, ui::bright);
  const bool agrees = ui::button({"dialog.connect", ""}, "Connect", ui::px(90), true);
  if (agrees) accept(context, choosing_in_);
  ImGui::SameLine();
  return agrees;
}

bool Dialogs::draw_quit(const PanelContext& context) {
  ui::paragraph("Some rulers or regions that you drew are not saved.");
  // A kernel's result is no file that a scene could name.
  const bool is_replay = context.session.replayed_layer().has_value();
  if (ui::button({"dialog.save_first", ""}, is_replay ? "Export as CSV…" : "Save the scene…", 0,
                 true)) {
    if (is_replay) context.state.measure = Measure::region;
    context.state.wanted_dialog = is_replay ? Dialog::export_table : Dialog::save_scene;
  }
  ImGui::SameLine();
  const bool quits = ui::button({"dialog.quit", ""}, "Quit without saving");
  if (quits) context.state.quitting = context.state.may_lose_measures = true;
  ImGui::SameLine();
  return quits;
}

bool Dialogs::draw_content(const PanelContext& context, std::optional<SaveRequest>& request) {
  if (shown_ == Dialog::keys) draw_key_list();
  if (shown_ == Dialog::log) draw_log(context.state.log);
  if (shown_ >= Dialog::log) return false;
  if (shown_ == Dialog::choose || shown_ == Dialog::choose_layer) return draw_choices(context);
  if (shown_ == Dialog::how_to_capture) return draw_how_to_capture(context);
  if (shown_ == Dialog::how_to_follow) return draw_how_to_follow();
  if (shown_ == Dialog::connect) return draw_consent(context);
  if (shown_ == Dialog::quit) return draw_quit(context);
  if (shown_ == Dialog::type_texture) {
    const std::optional<InlineVolume> texels = typed_.draw();
    if (texels) context.ask(command::OpenTyped{*texels});
    ImGui::SameLine();
    return texels.has_value();
  }
  if (shown_ == Dialog::import_raw) {
    std::optional<Source> source = raw_->draw();
    // It has shown the first step of a series.
    if (source) source->path = choosing_in_.path;
    if (source) accept(context, *source);
    ImGui::SameLine();
    return source.has_value();
  }
  if (shown_ == Dialog::figure) {
    if (!preview_) preview_.emplace(*scheduler_, *cpu_, *screen_);
    preview_->draw(context,
                   std::clamp(ImGui::GetIO().DisplaySize.y - ui::px(500), ui::px(90), ui::px(400)));
    draw_figure_settings(context);
    const FigureSettings& figure = context.scene.figure;
    const bool suits_mp4 = figure.movie != Movie::none && figure.background;
    files_.allow_endings(suits_mp4 ? std::vector<std::string>{".mp4", ".png"}
                                   : std::vector<std::string>{".png", ".mp4"});
  }
  if (shown_ == Dialog::save_scene &&
      std::ranges::any_of(context.shown.layers, &Timeline::is_live, &ShownLayer::timeline))
    ui::advice("dialog.arrays",
               "A scene names files, so the step that each array shows is saved beside it, as a "
               "new .npy file.",
               ui::muted);
  // A scene names the server's files.
  const bool can_download = screen_->invitation() && shown_ > Dialog::save_scene;
  if (can_download)
    ui::checkbox(
        {"dialog.download", "The file is saved on the server, and your browser gets a copy."},
        "Also download it", downloads_);
  const std::optional<Path> path = files_.draw(ui::px(shown_ == Dialog::figure ? 100 : 320));
  ImGui::SameLine();
  if (!path) return false;
  if (!is_url(path->native())) folder_ = path->parent_path();
  if (kind_of(shown_).ending == nullptr) {
    context.state.log.attempt([&] { accept(context, {.path = source_path_for(*path)}); });
  } else {
    const bool is_many_files = shown_ == Dialog::figure &&
                               context.scene.figure.movie != Movie::none &&
                               lower_case(path->extension().native()) == ".png";
    request = {shown_, *path, can_download && downloads_ && !is_many_files};
    context.state.quitting |= quits_after_saving_;
  }
  return true;
}

std::optional<Dialogs::SaveRequest> Dialogs::draw(const PanelContext& context) {
  std::optional<SaveRequest> request;
  if (context.state.wanted_dialog != Dialog::none)
    start(context, std::exchange(context.state.wanted_dialog, Dialog::none));
  // Not sooner, since the frame in which a dialog closes still draws its preview.
  if (shown_ == Dialog::none) raw_.reset();
  if (shown_ != Dialog::figure) preview_.reset();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float width = std::min(ui::px(kind_of(shown_).width), screen.x - ui::px(16));
  ImGui::SetNextWindowPos(screen / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y - ui::px(16)});
  was_drawn_ =
      ImGui::BeginPopupModal(fmt::format("{}###dialog", kind_of(shown_).title).c_str(), nullptr,
                             ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
  if (!was_drawn_) return request;
  ui::name_area("dialog", ImGui::GetWindowPos(), ImGui::GetWindowPos() + ImGui::GetWindowSize(),
                kind_of(shown_).title);
  const bool is_done = draw_content(context, request);
  if (ui::button({"dialog.cancel", ""}, shown_ >= Dialog::how_to_capture ? "Close" : "Cancel",
                 ui::px(90)) ||
      is_done || ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    ImGui::CloseCurrentPopup();
    shown_ = Dialog::none;
    if (std::exchange(owes_answer_, false)) context.ask(command::Answer{});
  }
  ImGui::EndPopup();
  return request;
}

}  // namespace voxscope
