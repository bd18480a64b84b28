#include "app/panels/raw_dialog.hpp"

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "volume/raw_guess.hpp"
#include "volume/text.hpp"

namespace voxscope {

RawDialog::RawDialog(const Path& path, const std::optional<RawLayout>& likely)
    : path_(path),
      bytes_(open_bytes(path)),
      guesses_(guess_raw_layouts(path.filename(), bytes_.storage->size())) {
  if (likely) guesses_.insert(guesses_.begin(), *likely);
  if (const auto guess = guess_from_content(bytes_);
      guess && std::ranges::count(guesses_, *guess) == 0) {
    // What the name says comes first, then what the bytes say, then what merely fits the size.
    guesses_.insert(likely || names_dimensions(path.filename()) ? guesses_.end() : guesses_.begin(),
                    *guess);
  }
  if (!guesses_.empty()) raw_ = guesses_.front();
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

void RawDialog::draw_preview(Context& context, Presenter& presenter, const Area& area) {
  if (previewed_ != raw_) {
    previewed_ = raw_;
    resident_.reset();
    problem_.clear();
    try {
      RawLayout lenient = raw_;
      lenient.allow_extra_bytes = true;
      resident_ = std::make_unique<Resident>(reinterpret(bytes_, lenient).view(),
                                             context.workspace.backends());
    } catch (const InputError& error) {
      problem_ = error.what();
    }
  }
  if (!resident_)
    return ImGui::GetWindowDrawList()->AddRectFilled(area.low, area.high(),
                                                     ui::faded(ui::well, 0.5F));
  const VoxelView& view = resident_->view();
  const Space space({.layout = view.layout}, {});
  const dvec2 size = area.pixels();
  SliceJob job{
      .width = static_cast<int>(size.x),
      .height = static_cast<int>(size.y),
      .plane = Viewport(space, {}, 2, std::round(depth_ * space.stack(2).last), size).plane(),
      .sampling = resolve({}, view)};
  job.launch = LaunchSettings{}.over({job.width, job.height, 1});
  image_.sample(job, *resident_, context.workspace.backends());
  paint_in_panel(presenter, painting_of({.width = job.width,
                                         .height = job.height,
                                         .colours = ui::colour_table(ColourMap::grey, false),
                                         .window = resident_->statistics().automatic_contrast(),
                                         .plane = job.plane,
                                         .extent = job.sampling.extent},
                                        {&image_, nullptr, nullptr}, area));
}

std::optional<Source> RawDialog::draw(Context& context, Presenter& presenter) {
  const std::int64_t size = bytes_.storage->size();
  ui::paragraph(
      fmt::format("{} has {} bytes and no header. Change these until the picture looks right.",
                  bytes_.name, with_commas(std::to_string(size))));
  const float height = ui::px(320);
  if (ImGui::BeginChild("form", {ui::px(330), height})) {
    draw_guesses();
    edit_raw_layout("import", raw_);
    ui::label("");
    if (ui::button({"import.find_pitch",
                    "Find the rows from how the bytes repeat, for this type and offset"},
                   "Find the pitch", -1)) {
      context.attempt([&] { raw_ = guess_pitch(bytes_, raw_).value_or(raw_); });
    }
  }
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginGroup();
  const Area area{
      .low = ImGui::GetCursorScreenPos(),
      .size = {ImGui::GetContentRegionAvail().x, height - ImGui::GetFrameHeightWithSpacing()}};
  draw_preview(context, presenter, area);
  ImGui::Dummy(area.size);
  ui::name_item("import.preview");
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::slider({"import.depth", "Which slice the preview shows"}, depth_, 0, 1, "",
             ImGuiSliderFlags_NoRoundToFormat);
  ImGui::EndGroup();

  std::int64_t unused = 0;
  if (resident_) unused = size - raw_.offset - resident_->view().layout.frame_stride * raw_.frames;
  if (!resident_) ui::paragraph(problem_, ui::danger);
  if (resident_)
    ui::paragraph(unused > 0 ? fmt::format("{} bytes at the end are not used.",
                                           with_commas(std::to_string(unused)))
                             : "This accounts for every byte.",
                  unused > 0 ? ui::warning : ui::good);
  ImGui::BeginDisabled(!resident_);
  const bool accepted = ui::button({"import.accept", ""}, "Open", ui::px(90), true);
  ImGui::EndDisabled();
  if (!accepted) return std::nullopt;
  raw_.allow_extra_bytes = unused > 0;
  return Source{.path = path_, .raw = raw_};
}

}  // namespace voxscope
