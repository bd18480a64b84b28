#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

using ui::px;

// In the order of ByteFate.
constexpr std::array<ImU32, 5> fate_colours{ui::faded(ui::muted, 0.15F), ui::faded(ui::muted, 0.6F),
                                            ui::faded(ui::good, 0.6F), ui::faded(ui::warning, 0.8F),
                                            ui::faded(ui::danger, 0.85F)};

void edit_fields(StructLoop& record) {
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    RecordField& field = record.fields[i];
    const std::string name = fmt::format("record.field.{}", i);
    const float width = ui::share_of_row(3);
    ImGui::SetNextItemWidth(width);
    ui::drop_down({name + ".type", "The type of its elements"}, field.dtype);
    ui::next_in_row();
    ImGui::SetNextItemWidth(width);
    ui::text_field({name + ".name", "Its name"}, "name", field.name);
    ui::next_in_row();
    ImGui::SetNextItemWidth(-FLT_MIN);
    ui::integer({name + ".count", "How many elements it has"}, field.count, 1, max_record_index,
                "[%ld]");
  }
  if (ui::button({"record.add", "At the end"}, "Add a field", ui::share_of_row(2)) &&
      std::ssize(record.fields) < max_record_fields) {
    record.fields.push_back(
        {.name = std::string(1, static_cast<char>('a' + record.fields.size()))});
  }
  ui::next_in_row();
  if (ui::button({"record.remove", "The last one"}, "Remove one", -1) && record.fields.size() > 1)
    record.fields.pop_back();
}

void draw_bytes(const StructLoop& record, const RecordAnalysis& analysis) {
  const std::size_t columns = analysis.bytes.size() > 48 ? 16 : 8;
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const ImVec2 cell(std::floor(ImGui::GetContentRegionAvail().x / static_cast<float>(columns)),
                    px(20));
  const ui::Font font(ui::Face::text, 12);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (std::size_t byte = 0; byte < analysis.bytes.size(); ++byte) {
    const std::size_t row = byte / columns;
    const ImVec2 low =
        start + cell * ImVec2(static_cast<float>(byte % columns), static_cast<float>(row));
    list.AddRectFilled(low, low + cell - ImVec2(px(2), px(2)),
                       fate_colours[static_cast<std::size_t>(analysis.bytes[byte])], px(2));
    for (std::size_t f = 0; f < record.fields.size(); ++f) {
      const RecordField& field = record.fields[f];
      const std::int64_t within = static_cast<std::int64_t>(byte) - analysis.offsets[f];
      const std::int64_t element = within / size_of(field.dtype);
      if (within < 0 || element >= field.count || within % size_of(field.dtype) != 0) continue;
      ui::draw_label(list, low + (cell - ImVec2(px(2), px(2))) / 2, {0.5F, 0.5F},
                     columns == 8 ? fmt::format("{:.2}[{}]", field.name, element)
                                  : fmt::format("{:.1}{}", field.name, element));
    }
  }
  const std::size_t rows = (analysis.bytes.size() + columns - 1) / columns;
  ImGui::Dummy(cell * ImVec2(static_cast<float>(columns), static_cast<float>(rows)));
  ui::name_item("record.bytes");
}

}  // namespace

void draw_record_panel(const PanelContext& context) {
  StructLoop& record = context.scene.record;
  ui::heading("A struct, byte by byte");
  edit_fields(record);
  ImGui::BeginGroup();
  ui::label("Loop over i");
  ImGui::SetNextItemWidth(ui::share_of_row(2));
  ui::integer({"record.first", "The loop writes element i of every field"}, record.first_index, 0,
              max_record_index, "from %ld");
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::integer({"record.last", "The last index written"}, record.last_index, 0, max_record_index,
              "to %ld");
  ui::label("Copy");
  ui::integer({"record.copy", "cudaMemcpy's count, from an allocation of one record"},
              record.copy_bytes, 0, std::int64_t{1} << 40, "%ld bytes");
  ImGui::EndGroup();
  ui::name_item("record.indices");

  const RecordAnalysis analysis = analyse(record);
  draw_bytes(record, analysis);
  const auto count = [&](std::string_view name, std::string_view title, ByteFate fate, ImU32 colour,
                         std::string_view meaning) {
    if (analysis.count(fate) > 0)
      ui::readout(name, title, fmt::format("{} of the bytes{}", analysis.count(fate), meaning),
                  colour);
  };
  ui::readout("record.size", "sizeof", fmt::format("{} bytes", analysis.size));
  count("record.written", "Written", ByteFate::written, ui::good, "");
  count("record.missed", "Missed", ByteFate::missed, ui::muted, ", which keep their junk");
  count("record.spilled", "Spilled", ByteFate::spilled_into, ui::warning,
        ", from the field before");
  count("record.overrun", "Overrun", ByteFate::overrun, ui::danger, ", past the record");
  if (analysis.copy_problem &&
      ui::advice("record.advice", *analysis.copy_problem, ui::danger, "Copy sizeof the record"))
    record.copy_bytes = analysis.size;
}

}  // namespace voxscope
