#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {

bool edit_raw_layout(const std::string& name, RawLayout& raw) {
  const RawLayout before = raw;
  const auto bytes = [&](const char* title, const char* key, const char* tooltip,
                         std::int64_t& value, std::int64_t packed = 0) {
    ui::label(title);
    // A packed size is shown as its number, so that dragging starts from there.
    std::int64_t shown = value == 0 ? packed : value;
    const ui::About about{name + "." + key, std::string(tooltip) + "\nDrag, or click and type."};
    if (ui::integer(about, shown, 0, std::int64_t{1} << 40,
                    value == 0 && packed != 0 ? "%ld, no gaps" : "%ld bytes")) {
      value = shown == packed ? 0 : shown;
    }
    return value == 0 ? packed : value;
  };
  ui::label("Size");
  ui::triple({name + ".dims", "cudaExtent: width, height and depth"}, raw.dims, 1, max_axis_length);
  ui::label("Type");
  ImGui::SetNextItemWidth(ui::share_of_row(2));
  ui::drop_down({name + ".dtype", "cudaChannelFormatDesc"}, raw.dtype);
  ui::next_in_row();
  ui::segments({name + ".byte_order", "The byte order"}, raw.byte_order,
               name_list("Little", "Big"));
  ui::label("Axis order");
  ui::segments({name + ".axis_order",
                "From fastest to slowest in memory. A C array indexed [x][y][z] is zyx."},
               raw.axis_order, names_of<AxisOrder>);
  bytes("Offset", "offset", "Where the first voxel starts", raw.offset);
  const auto [fast, middle, slow] = axes_of(raw.axis_order);
  const auto times = [](std::int64_t size, std::int64_t count) {
    return std::min(size, (std::int64_t{1} << 62) / count) * count;
  };
  const std::int64_t record =
      bytes("Record", "record_stride", "sizeof the struct, in an array of structs",
            raw.record_stride, size_of(raw.dtype));
  if (raw.record_stride != 0 || raw.field_offset != 0)
    bytes("   Field at", "field_offset", "offsetof the field to show", raw.field_offset);
  const std::int64_t row = bytes("Row pitch", "row_pitch", "cudaPitchedPtr::pitch", raw.row_pitch,
                                 times(record, raw.dims[fast]));
  bytes("Slice pitch", "slice_pitch", "cudaPitchedPtr::pitch × ysize", raw.slice_pitch,
        times(row, raw.dims[middle]));
  return raw != before;
}

}  // namespace voxscope
