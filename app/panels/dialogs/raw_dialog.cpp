#include "app/panels/dialogs/raw_dialog.hpp"

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "engine/pictures/view_pictures.hpp"
#include "volume/readers/raw/raw_guess.hpp"

namespace voxscope {

namespace {

std::vector<RawLayout> guesses_for(const Path& path, const std::optional<RawLayout>& likely) {
  const Volume bytes = open_bytes(path);
  std::vector<RawLayout> guesses = guess_raw_layouts(path.filename(), bytes.storage->size());
  if (likely) guesses.insert(guesses.begin(), *likely);
  if (const auto guess = guess_from_content(bytes);
      guess && std::ranges::count(guesses, *guess) == 0) {
    // What the name says comes first, then what the bytes say, then what merely fits the size.
    guesses.insert(likely || names_dimensions(path.filename()) ? guesses.end() : guesses.begin(),
                   *guess);
  }
  return guesses;
}

}  // namespace

RawDialog::RawDialog(const Path& path, const std::optional<RawLayout>& likely, Screen& screen)
    : path_(path),
      size_(stamp_of(path).size),
      engine_({.backend = BackendChoice::cpu, .wake = screen.waker()}),
      image_(engine_.scheduler(), engine_.backends().cpu(), screen),
      guessing_(engine_.scheduler().start(
          Priority::loading,
          [path, likely](Progress& /*progress*/) { return guesses_for(path, likely); })) {
  engine_.loader().open(
      {.scene = {
           .layers = {{.source = {.path = path, .raw = RawLayout{.allow_extra_bytes = true}}}}}});
}

bool RawDialog::is_busy() const {
  return guessing_.is_pending() || engine_.is_busy() ||
         (!engine_.shown().layers.empty() && !image_.is_final());
}

void RawDialog::draw_guesses() {
  std::vector<std::string> titles;
  titles.reserve(guesses_.size() + 1);
  for (const RawLayout& guess : guesses_) {
    titles.push_back(fmt::format("{} {}{}", dims_text(guess.dims), name_of(guess.dtype),
                                 guess.row_pitch == 0 ? "" : ", pitched"));
  }
  auto chosen = static_cast<std::size_t>(std::ranges::find(guesses_, raw_) - guesses_.begin());
  if (chosen == guesses_.size()) titles.emplace_back("your own");
  ui::label("Guesses");
  if (ui::drop_down({"import.guess", "From the file's name, size and content"},
                    std::vector<std::string_view>(titles.begin(), titles.end()), chosen) &&
      chosen < guesses_.size()) {
    raw_ = guesses_[chosen];
  }
}

void RawDialog::draw_preview(const Area& area) {
  Scene& scene = engine_.scene();
  // The first update may replace the scene.
  engine_.update();
  scene.layer().reinterpretation.emplace(raw_).allow_extra_bytes = true;
  engine_.update();
  const Shown& shown = engine_.shown();
  if (shown.layers.empty()) return;
  const double index = std::round(depth_ * shown.space(scene).stack(2).last);
  image_.show(slice_picture(scene, shown, {scene, shown, {.index = index, .size = area.pixels()}}),
              area);
  image_.canvas().collect(10);
  ViewImage::upload(std::array{&image_});
  if (const auto painting = image_.painting(); painting && !shown.layers[0].data->layout_problem)
    return paint_in_panel(*painting, area);
  ImGui::GetWindowDrawList()->AddRectFilled(area.low, area.high(), ui::faded(ui::well, 0.5F));
}

bool RawDialog::draw_verdict() const {
  const std::vector<ShownLayer>& layers = engine_.shown().layers;
  const auto& problem = layers.empty() ? failure_ : layers[0].data->layout_problem;
  if (layers.empty() || problem) {
    ui::paragraph(problem ? problem->full_text() : "", ui::danger);
    return false;
  }
  const std::int64_t unused = unused_bytes();
  ui::paragraph(unused > 0 ? fmt::format("{} bytes at the end are not used.", counted(unused))
                           : "This accounts for every byte.",
                unused > 0 ? ui::warning : ui::good);
  return !engine_.loader().is_busy();
}

std::int64_t RawDialog::unused_bytes() const {
  const Layout& layout = engine_.shown().layers[0].volume().layout;
  return size_ - raw_.offset - layout.frame_stride * layout.frames;
}

void RawDialog::take_guesses() {
  try {
    engine_.loader().throw_if_failed();
    if (!guessing_.is_done()) return;
    const std::vector<RawLayout> found = guessing_.take();
    if (!found.empty()) raw_ = found.front();
    if (guesses_.empty()) guesses_ = found;
  } catch (const InputError& error) {
    failure_ = error.diagnostic;
  }
}

std::optional<Source> RawDialog::draw() {
  take_guesses();
  ui::paragraph(
      fmt::format("{} has {} bytes and no header. Change these until the picture looks right.",
                  path_.filename().string(), counted(size_)));
  const float height = ui::px(320);
  if (ImGui::BeginChild("form", {ui::px(330), height})) {
    draw_guesses();
    edit_raw_layout("import", raw_);
    ui::label("");
    if (ui::button({"import.find_pitch",
                    "Find the rows from how the bytes repeat, for this type and offset"},
                   "Find the pitch", -1)) {
      guessing_ = engine_.scheduler().start(
          Priority::loading, [path = path_, from = raw_](Progress& /*progress*/) {
            return std::vector{guess_pitch(open_bytes(path), from).value_or(from)};
          });
    }
  }
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginGroup();
  const Area area{
      .low = ImGui::GetCursorScreenPos(),
      .size = {ImGui::GetContentRegionAvail().x, height - ImGui::GetFrameHeightWithSpacing()}};
  draw_preview(area);
  ImGui::Dummy(area.size);
  ui::name_item("import.preview");
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::slider({"import.depth", "Which slice the preview shows"}, depth_, 0, 1, "",
             ImGuiSliderFlags_NoRoundToFormat);
  ImGui::EndGroup();

  ImGui::BeginDisabled(!draw_verdict());
  const bool accepted = ui::button({"import.accept", ""}, "Open", ui::px(90), true);
  ImGui::EndDisabled();
  if (!accepted) return std::nullopt;
  raw_.allow_extra_bytes = unused_bytes() > 0;
  return Source{.path = path_, .raw = raw_};
}

}  // namespace voxscope
