#include "app/panels/cuda/sampler_editor.hpp"

#include <algorithm>

#include "sampling/backend.hpp"
#include "scene/code_listing.hpp"

namespace voxscope {
namespace {

constexpr auto address_titles = name_list("Wrap", "Clamp", "Mirror", "Border");

}  // namespace

bool shows_same_picture(const Sampler& sampler) {
  return sampler.normalized && sampler.units == Sampler{}.units &&
         std::ranges::none_of(sampler.address, [](Address it) {
           return it == Address::wrap || it == Address::mirror;
         });
}

void SamplerEditor::kind() const {
  std::array<std::string_view, names_of<TextureKind>.size()> titles;
  for (const TextureKind kind : all_values<TextureKind>())
    titles[static_cast<std::size_t>(kind)] =
        kind == TextureKind::pitch_2d ? "tex2D, pitched" : function_name(kind);
  ui::label("Kind");
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - ui::px(72));
  auto chosen = static_cast<std::size_t>(sampler_.kind);
  if (ui::drop_down(
          about("kind", fmt::format("The function that the kernel calls. This one reads {}.",
                                    resource_name(sampler_.kind))),
          titles, chosen))
    sampler_.kind = static_cast<TextureKind>(chosen);
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  const std::array types{c_type_name(type_, 1), c_type_name(type_, 2), c_type_name(type_, 4)};
  chosen = static_cast<std::size_t>(sampler_.channels / 2);
  if (ui::drop_down(
          about("channels",
                "The type of a texel: 1, 2 or 4 channels, filled from the volume's components"),
          std::array<std::string_view, 3>{types[0], types[1], types[2]}, chosen))
    sampler_.channels = 1 << chosen;
  if (sampler_.kind == TextureKind::pitch_2d) pitch();
  if (sampler_.kind != TextureKind::gather) return;
  ui::label("Shows");
  chosen = static_cast<std::size_t>(sampler_.gathered);
  if (ui::segments(about("gathered", "Which of the four texels that tex2Dgather returns"),
                   name_list("x", "y", "z", "w"), name_list(".x", ".y", ".z", ".w"), chosen))
    sampler_.gathered = static_cast<int>(chosen);
}

void SamplerEditor::pitch() const {
  ui::label("Pitch");
  std::int64_t bytes =
      sampler_.pitch.value_or(usual_pitch(width_ * sampler_.channels * size_of(type_)));
  if (ui::button(about("pitch.auto", "Whatever cudaMallocPitch gives"), "Auto", 0, !sampler_.pitch))
    sampler_.pitch = sampler_.pitch ? std::nullopt : std::optional(bytes);
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ui::integer(about("pitch", "cudaResourceDesc::res.pitch2D.pitchInBytes"), bytes, 1, max_dim3,
                  "%ld bytes"))
    sampler_.pitch = bytes;
  advise(Advice::About::pitch);
}

void SamplerEditor::mipmaps(std::optional<int> levels) const {
  MipSettings& mip = sampler_.mip;
  if (levels) {
    ui::label("Detail");
    ui::unbounded_slider(
        about("lod", "The level of detail that the kernel passes. Ctrl+click to type any number."),
        mip.lod, 0, std::max(*levels - 1, 1), "level %.2f");
  }
  ui::label("Between");
  ui::segments(about("mip_filter",
                     "cudaTextureDesc::mipmapFilterMode: read the nearest level, or blend two"),
               mip.filter, name_list("Point", "Linear"));
  ui::label("Bias, clamps");
  const float width = ui::share_of_row(3);
  for (const auto& [key, field, value] : {std::tuple("lod_bias", "mipmapLevelBias", &mip.bias),
                                          {"lod_min", "minMipmapLevelClamp", &mip.min_level},
                                          {"lod_max", "maxMipmapLevelClamp", &mip.max_level}}) {
    if (value != &mip.bias) ui::next_in_row();
    ImGui::SetNextItemWidth(width);
    ui::number(about(key, fmt::format("cudaTextureDesc::{}", field)), *value);
  }
  advise(Advice::About::mipmaps);
}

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
  // tex1D is tex2D of one row, and y's mode changes its result.
  const std::size_t axes =
      sampler_.kind == TextureKind::array_1d ? 2 : coordinate_count(sampler_.kind);
  if (axes == 0) return std::nullopt;
  each_axis &= axes > 1;
  ImGui::BeginGroup();
  ui::label("Address");
  std::size_t chosen =
      std::cmp_equal(std::ranges::count(std::span(modes).first(axes), modes[0]), axes)
          ? static_cast<std::size_t>(modes[0])
          : address_titles.size();
  if (ui::segments(about("address_all", "cudaTextureDesc::addressMode, for every axis (A)"),
                   names_of<Address>, address_titles, chosen)) {
    modes.fill(static_cast<Address>(chosen));
  }
  if (each_axis) ui::label(axes == 3 ? "   x, y, z" : "   x, y");
  const float width = ui::share_of_row(axes);
  for (std::size_t axis = 0; axis < axes && each_axis; ++axis) {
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
  if (std::ranges::count(sampler_.address, Address::border) == 0 ||
      sampler_.kind == TextureKind::linear)
    return;
  ui::label("Border");
  const float width = ui::share_of_row(static_cast<std::size_t>(sampler_.channels));
  for (int channel = 0; channel < sampler_.channels; ++channel) {
    if (channel > 0) ui::next_in_row();
    ImGui::SetNextItemWidth(width);
    ui::number(
        about(channel == 0 ? "border" : fmt::format("border_{}", channel),
              fmt::format("cudaTextureDesc::borderColor[{}], in the units that a fetch returns",
                          channel)),
        sampler_.border_of(channel));
  }
  if (sampler_.border_as_integer) {
    ui::label("");
    ui::checkbox(about("border_as_integer", "Copy the integer's bits into borderColor"),
                 "As an integer's bits", sampler_.border_as_integer);
  }
  advise(Advice::About::border);
}

void SamplerEditor::normalized(bool kernel_adapts) const {
  if (sampler_.kind == TextureKind::linear) return;
  ui::label("Coordinates");
  ui::checkbox(
      about("normalized", "cudaTextureDesc::normalizedCoords: the texture spans 0 to 1 (N)"),
      "Normalized", sampler_.normalized);
  if (kernel_adapts && shows_same_picture(sampler_))
    ui::advice(name_ + ".same_picture", same_picture_note, ui::muted);
  advise(Advice::About::address);
}

void SamplerEditor::coordinates() const {
  if (sampler_.kind == TextureKind::linear)
    return ui::paragraph(
        "tex1Dfetch takes an index, and has no address mode. An index out of range gives 0.");
  ui::label("Fetches at");
  ui::segments(
      about(
          "units",
          "The coordinates that the kernel passes. Auto is those that normalizedCoords calls for."),
      sampler_.units, name_list("Auto", "Texels", "0 to 1"));
  ui::label("");
  ui::checkbox(about("half_texel", fmt::format("{0}(t, i + 0.5f, …) rather than {0}(t, i, …)",
                                               function_name(sampler_.kind))),
               "Half-texel offset", sampler_.half_texel_offset);
  advise(Advice::About::coordinates);
}

void SamplerEditor::interpolation() const {
  if (!can_interpolate(sampler_.kind)) return;
  ui::label("Interpolator");
  ui::segments(about("interpolation",
                     "A single fetch, or several that the kernel blends itself. Cubic and Exact "
                     "are not CUDA filter modes."),
               sampler_.interpolation, name_list(function_name(sampler_.kind), "Cubic", "Exact"));
  if (sampler_.interpolation == Interpolation::cubic)
    ui::paragraph("Ours, not a CUDA filter mode: a cubic B-spline from eight linear fetches.");
  if (sampler_.interpolation == Interpolation::exact)
    ui::paragraph("Ours, not a CUDA filter mode: eight point fetches, blended with float weights.");
}

void SamplerEditor::advise(Advice::About subject) const {
  int count = 0;
  for (const Advice& advice : review(sampler_, type_, width_)) {
    if (advice.about != subject) continue;
    const std::string name = fmt::format("{}.advice.{}{}", name_, name_of(subject),
                                         std::string(static_cast<std::size_t>(count++), '+'));
    const std::string message =
        advice.message + (advice.refused ? " The views show the fix meanwhile." : "");
    if (ui::advice(name, message, advice.refused ? ui::danger : ui::warning, advice.fix))
      sampler_ = advice.fixed;
  }
}

}  // namespace voxscope
