// The settings of a figure, above the choice of its file.
#include "app/figure/movie.hpp"
#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

void edit_background(std::optional<Colour>& background) {
  const std::array<std::optional<Colour>, 3> choices{Colour{}, Colour{1, 1, 1}, std::nullopt};
  auto chosen = static_cast<std::size_t>(std::ranges::find(choices, background) - choices.begin());
  ui::label("Background");
  Colour colour = background.value_or(Colour{});
  if (ImGui::ColorEdit3("##background", colour.data(), ImGuiColorEditFlags_NoInputs))
    background = colour;
  ui::describe({"figure.colour", "Any other colour"});
  ui::next_in_row();
  if (ui::segments({"figure.background", "Around the volume"},
                   name_list("black", "white", "transparent"),
                   name_list("Black", "White", "Transparent"), chosen))
    background = choices[chosen];
}

void edit_size(FigureSettings& figure) {
  ui::label("Size");
  const float width = ui::share_of_row(5);
  for (const auto& [name, side] : {std::pair("figure.width", 0UL), {"figure.height", 1UL}}) {
    ImGui::SetNextItemWidth(width);
    if (figure.millimetres) {
      double& length = (*figure.millimetres)[side];
      if (ui::number({name, side == 0 ? "Its width in print" : "Its height in print"}, length))
        length = std::clamp(length, 1.0, most_millimetres);
    } else {
      std::int64_t pixels = figure.size[side];
      ui::integer({name, "The views are drawn anew at this size. Click and type."}, pixels, 1,
                  max_figure_side, side == 0 ? "%ld wide" : "%ld high");
      figure.size[side] = static_cast<int>(pixels);
    }
    ui::next_in_row();
  }
  std::size_t unit = figure.millimetres ? 1 : 0;
  for (const auto& [name, title, index] :
       {std::tuple("figure.pixels", "Pixels", 0UL), {"figure.mm", "mm", 1UL}}) {
    if (index > 0) ui::next_in_row();
    if (!ui::button({name, "In millimetres, the lettering has 8 points"}, title, width * 0.8F,
                    unit == index) ||
        unit == index)
      continue;
    const double dots = figure.dpi.value_or(usual_dpi) / 25.4;
    const auto in_print = [dots](int pixels) {
      return std::clamp(std::round(pixels / dots), 1.0, most_millimetres);
    };
    figure.millimetres =
        index == 0 ? std::nullopt
                   : std::optional(Double2{in_print(figure.size[0]), in_print(figure.size[1])});
  }
  if (!figure.millimetres) return;
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  std::int64_t dpi = std::llround(figure.dpi.value_or(usual_dpi));
  const auto [columns, rows] = figure.pixels();
  if (ui::integer(
          {"figure.dpi", fmt::format("Dots an inch, which makes {}×{} pixels", columns, rows)}, dpi,
          static_cast<std::int64_t>(least_dpi), static_cast<std::int64_t>(most_dpi), "%ld dpi"))
    figure.dpi = static_cast<double>(dpi);
}

void edit_movie(const PanelContext& context) {
  FigureSettings& figure = context.scene.figure;
  ui::label("Movie");
  if (ui::segments({"figure.movie", "What changes from one picture to the next"}, figure.movie,
                   name_list("None", "Sweep the slices", "Play time", "Turn the 3D view")))
    figure.steps.reset();
  if (figure.movie == Movie::none) return;
  ui::label("");
  ImGui::SetNextItemWidth(ui::share_of_row(2));
  std::int64_t steps = movie_steps(context.scene, context.shown);
  if (ui::integer({"figure.steps", "Drag, or click and type"}, steps, 1, max_movie_steps,
                  "%ld pictures"))
    figure.steps = steps;
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  double rate = movie_rate(context.scene, context.shown);
  if (ui::slider({"figure.rate", "Of an MP4 file"}, rate, 1, 60, "%.0f a second"))
    figure.rate = rate;
  try {
    check_movie(context.scene, context.shown);
    ui::paragraph("A name that ends in .png gives numbered pictures, and .mp4 one file.");
  } catch (const InputError& error) {
    ui::advice("figure.problem", fmt::format("This cannot be made: {}.", error.what()));
  }
}

}  // namespace

void draw_figure_settings(const PanelContext& context) {
  FigureSettings& figure = context.scene.figure;
  edit_size(figure);
  edit_background(figure.background);
  ui::label("With");
  for (const auto& [name, title, value] : {std::tuple("scale_bar", "Scale bar", &figure.scale_bar),
                                           {"colour_bar", "Colour bar", &figure.colour_bar},
                                           {"letters", "Letters", &figure.letters},
                                           {"crosshair", "Crosshair", &figure.crosshair},
                                           {"positions", "Slice positions", &figure.positions},
                                           {"label_key", "Key of labels", &figure.label_key},
                                           {"rulers", "Rulers and regions", &figure.rulers}}) {
    if (value == &figure.positions) {
      ui::label("");
    } else if (value != &figure.scale_bar) {
      ImGui::SameLine(0, ui::px(16));
    }
    ui::checkbox({fmt::format("figure.{}", name), ""}, title, *value);
  }
  if (bool is_stamped = figure.time_stamp.value_or(figure.movie == Movie::time);
      context.shown.frames() > 1) {
    ImGui::SameLine(0, ui::px(16));
    if (ui::checkbox({"figure.time_stamp", ""}, "Time", is_stamped)) figure.time_stamp = is_stamped;
  }
  edit_movie(context);
  ImGui::Separator();
}

}  // namespace voxscope
