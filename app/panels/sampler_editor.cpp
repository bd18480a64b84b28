#include "app/panels/sampler_editor.hpp"

#include <algorithm>

namespace voxscope {
namespace {

constexpr auto address_titles = name_list("Wrap", "Clamp", "Mirror", "Border");

}  // namespace

void SamplerEditor::filter() const {
  ui::label("Filter");
  ui::segments(about("filter", "cudaTextureDesc::filterMode (F)"), sampler_.filter,
               name_list("Point", "Linear"));
  advise(Advice::About::filter);
}

void SamplerEditor::read_mode() const {
  ui::label("Read mode");
  std::size_t chosen = sampler_.read_mode ? 1 + static_cast<std::size_t>(*sampler_.read_mode) : 0;
  if (ui::segments(
          about(
              "read_mode",
              "cudaTextureDesc::readMode: cudaReadModeElementType or cudaReadModeNormalizedFloat. "
              "Auto is whichever the filter needs."),
          name_list("auto", "element", "normalized-float"),
          name_list("Auto", "Element", "Norm. float"), chosen)) {
    sampler_.read_mode =
        chosen == 0 ? std::nullopt : std::optional(static_cast<ReadMode>(chosen - 1));
  }
  advise(Advice::About::read_mode);
}

std::optional<std::array<Address, 3>> SamplerEditor::address(bool each_axis) const {
  std::array<Address, 3> modes = sampler_.address;
  ImGui::BeginGroup();
  ui::label("Address");
  std::size_t chosen = std::ranges::count(modes, modes[0]) == 3 ? static_cast<std::size_t>(modes[0])
                                                                : address_titles.size();
  if (ui::segments(about("address_all", "cudaTextureDesc::addressMode, for all three axes (A)"),
                   names_of<Address>, address_titles, chosen)) {
    modes.fill(static_cast<Address>(chosen));
  }
  if (each_axis) ui::label("   x, y, z");
  const float width = ui::share_of_row(3);
  for (std::size_t axis = 0; axis < 3 && each_axis; ++axis) {
    if (axis > 0) ui::next_in_row();
    ImGui::SetNextItemWidth(width);
    ui::drop_down(about(fmt::format("address_{}", axis_letters[axis]),
                        fmt::format("cudaTextureDesc::addressMode[{}]", axis)),
                  modes[axis]);
  }
  ImGui::EndGroup();
  ui::name_item(name_ + ".address");
  return modes == sampler_.address ? std::nullopt : std::optional(modes);
}

void SamplerEditor::border() const {
  if (std::ranges::count(sampler_.address, Address::border) == 0) return;
  ui::label("Border");
  ui::number(about("border", "cudaTextureDesc::borderColor[0], in the units that tex3D returns"),
             sampler_.border);
  if (sampler_.border_as_integer) {
    ui::label("");
    ui::checkbox(about("border_as_integer", "Copy the integer's bits into borderColor[0]"),
                 "As an integer's bits", sampler_.border_as_integer);
  }
  advise(Advice::About::border);
}

void SamplerEditor::normalized() const {
  ui::label("Coordinates");
  ui::checkbox(
      about("normalized", "cudaTextureDesc::normalizedCoords: the texture spans 0 to 1 (N)"),
      "Normalized", sampler_.normalized);
  advise(Advice::About::address);
}

void SamplerEditor::coordinates() const {
  ui::label("Passes");
  ui::segments(about("units",
                     "What the kernel passes to tex3D: whatever normalizedCoords wants, or one "
                     "kind regardless"),
               sampler_.units, name_list("Matching", "Texels", "0 to 1"));
  ui::label("");
  ui::checkbox(about("half_texel", "tex3D(t, i + 0.5f, …) rather than tex3D(t, i, …)"),
               "Half-texel offset", sampler_.half_texel_offset);
  advise(Advice::About::coordinates);
}

void SamplerEditor::interpolation() const {
  ui::label("Blends with");
  ui::segments(about("interpolation",
                     "tex3D alone, or our own code around it. These are not CUDA filter modes."),
               sampler_.interpolation, name_list("tex3D", "Cubic", "Exact"));
  if (sampler_.interpolation == Interpolation::cubic)
    ui::paragraph("Ours, not a CUDA filter mode: a cubic B-spline from eight linear fetches.");
  if (sampler_.interpolation == Interpolation::exact)
    ui::paragraph("Ours, not a CUDA filter mode: eight point fetches, blended with float weights.");
}

void SamplerEditor::advise(Advice::About subject) const {
  int count = 0;
  for (const Advice& advice : review(sampler_, type_)) {
    if (advice.about != subject) continue;
    const auto key = name_list("filter", "address", "read_mode", "border",
                               "coordinates")[static_cast<std::size_t>(subject)];
    const std::string name = fmt::format("{}.advice.{}{}", name_, key,
                                         std::string(static_cast<std::size_t>(count++), '+'));
    const std::string message =
        advice.message + (advice.refused ? " The views show the fix meanwhile." : "");
    if (ui::advice(name, message, advice.refused ? ui::danger : ui::warning, advice.fix))
      sampler_ = advice.fixed;
  }
}

}  // namespace voxscope
