#include "app/panels/dialogs/texture_dialog.hpp"

#include "app/ui/widgets.hpp"
#include "volume/readers/raw/typed_values.hpp"

namespace voxscope {

void TextureDialog::read() {
  try {
    texels_ = read_typed_values(text_, dtype_of(type_), std::int64_t{1} << channels_);
  } catch (const InputError& error) {
    texels_.reset();
    problem_ = text_.empty() ? "" : fmt::format("Not a texture: {}.", error.what());
  }
}

std::optional<InlineVolume> TextureDialog::draw() {
  ui::paragraph(
      "A line is a row, and an empty line starts the next slice. You can also paste an array from "
      "C or NumPy.");
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  bool changed = ui::text_area({"typed.text", ""}, "1 2\n3 4", text_, 10);
  ui::label("Type");
  changed |= ui::drop_down({"typed.type", "Of each channel"}, type_);
  ui::label("Channels");
  changed |= ui::segments({"typed.channels", "The numbers that make one texel"},
                          name_list("1", "2", "4"), name_list("1", "2", "4"), channels_);
  if (changed) read();
  const std::string status = texels_ ? dims_text(texels_->dims) + " texels" : problem_;
  ui::paragraph(status, texels_ ? ui::good : ui::danger);
  ui::name_item("typed.status", status);
  ImGui::BeginDisabled(!texels_);
  const bool opens = ui::button({"typed.open", ""}, "Open", ui::px(90), texels_.has_value());
  ImGui::EndDisabled();
  return opens ? texels_ : std::nullopt;
}

}  // namespace voxscope
