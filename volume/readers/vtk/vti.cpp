// VTK's XML images: a .vti file, or a .pvti file that lists one for each part of the image.
#include <pugixml.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/vtk/vti_values.hpp"
#include "volume/readers/vtk/vtk_image.hpp"

namespace voxscope {
namespace {

template <class Number, std::size_t Count>
std::optional<std::array<Number, Count>> numbers_in(pugi::xml_node node, const char* name) {
  const std::string_view text = node.attribute(name).value();
  if (text.empty()) return std::nullopt;
  std::string_view rest = text;
  std::array<Number, Count> numbers{};
  for (Number& number : numbers) {
    const std::optional<Number> parsed = parse_number<Number>(take_word(rest));
    if (!parsed) refuse("its {} is {}, where {} numbers belong", name, excerpt(text), Count);
    number = *parsed;
  }
  return numbers;
}

VtkExtent extent_in(pugi::xml_node node, const char* name) {
  const auto bounds = numbers_in<std::int32_t, 6>(node, name);
  if (!bounds) refuse("its {} has no {}", node.name(), name);
  return VtkExtent::of(*bounds);
}

std::optional<DType> xml_type_named(std::string_view name) {
  return enum_named<DType>(name == "Bool" || name == "Float128" ? "" : lower_case(name));
}

class XmlFile {
 public:
  explicit XmlFile(const Path& path) : file_(map_file(path)) {
    // Appended values are not XML, so the document is closed where they begin.
    const std::string_view text = file_->text();
    const std::size_t tag = text.find("<AppendedData");
    std::string head(text.substr(0, tag == std::string_view::npos ? tag : text.find('>', tag)));
    if (tag != std::string_view::npos) {
      const std::size_t mark = text.find('_', head.size());
      if (mark == std::string_view::npos) refuse("truncated: its appended data is missing");
      appended_ = text.substr(mark + 1);
      head += "/></VTKFile>";
    }
    const pugi::xml_parse_result parsed = document_.load_buffer(head.data(), head.size());
    if (!parsed)
      refuse("truncated or corrupt XML: {} at byte {}", parsed.description(), parsed.offset);
    if (!image()) {
      refuse("it holds VTK {}, and only ImageData is a volume",
             excerpt(root().attribute("type").value()));
    }
  }

  [[nodiscard]] const std::shared_ptr<MappedFile>& storage() const { return file_; }
  [[nodiscard]] bool is_a_list() const { return !root().child("PImageData").empty(); }
  [[nodiscard]] pugi::xml_node image() const {
    return root().child(is_a_list() ? "PImageData" : "ImageData");
  }

  [[nodiscard]] VtiValues values_of(pugi::xml_node array) const {
    const std::string_view format = array.attribute("format").value();
    VtiValues values{
        .text = array.child_value(),
        .encoding = format == "ascii" ? VtiEncoding::numbers : VtiEncoding::base64,
        .byte_order = is(root(), "byte_order", "BigEndian") ? ByteOrder::big : ByteOrder::little,
        .has_wide_sizes = is(root(), "header_type", "UInt64"),
        .compressor = root().attribute("compressor").value()};
    if (format == "ascii" || format == "binary") return values;
    if (format != "appended") refuse("an array has the unknown format {}", excerpt(format));
    const auto offset = numbers_in<std::size_t, 1>(array, "offset");
    if (!offset || (*offset)[0] > appended_.size())
      refuse("truncated: an array starts past its end");
    values.text = appended_.substr((*offset)[0]);
    if (is(root().child("AppendedData"), "encoding", "raw")) values.encoding = VtiEncoding::raw;
    return values;
  }

 private:
  static bool is(pugi::xml_node node, const char* name, std::string_view value) {
    return node.attribute(name).value() == value;
  }
  [[nodiscard]] pugi::xml_node root() const { return document_.child("VTKFile"); }

  std::shared_ptr<MappedFile> file_;
  std::string_view appended_;
  pugi::xml_document document_;
};

/// One box of the image, with its arrays.
struct VtiPart {
  VtkExtent extent;
  std::vector<VtkArray> arrays;
  std::vector<pugi::xml_node> nodes;
};

VtiPart read_part(pugi::xml_node piece) {
  VtiPart part{.extent = extent_in(piece, "Extent")};
  for (const bool of_cells : {false, true}) {
    const pugi::xml_node data = piece.child(of_cells ? "CellData" : "PointData");
    for (const pugi::xml_node node : data.children("DataArray")) {
      const std::optional<DType> dtype = xml_type_named(node.attribute("type").value());
      if (!dtype) continue;
      const std::string name = node.attribute("Name").value();
      const auto components = numbers_in<std::int64_t, 1>(node, "NumberOfComponents");
      part.arrays.push_back({.name = name,
                             .of_cells = of_cells,
                             .is_scalars = name == data.attribute("Scalars").value(),
                             .dtype = *dtype,
                             .components = components ? (*components)[0] : 1});
      part.nodes.push_back(node);
    }
  }
  return part;
}

class Reader {
 public:
  explicit Reader(const ReadRequest& request) : request_(&request), top_(request.path) {}

  Volume read() {
    for_each_part([&](const XmlFile& /*file*/, const VtiPart& part) { include(part); });
    const pugi::xml_node image = top_.image();
    grid_.spacing = numbers_in<double, 3>(image, "Spacing").value_or(Double3{1, 1, 1});
    grid_.origin = numbers_in<double, 3>(image, "Origin").value_or(grid_.origin);
    grid_.direction = numbers_in<double, 9>(image, "Direction").value_or(grid_.direction);
    chosen_ = describe_vtk_image(grid_, arrays_, request_->dataset, volume_);
    if (grid_.extent != extent_in(image, "WholeExtent"))
      volume_.notices.warn(Code::missing_data, "It holds only a part of its whole extent.");

    std::vector<std::pair<VtkExtent, VoxelView>> boxes;
    for_each_part([&](const XmlFile& file, const VtiPart& part) {
      if (boxes.empty()) read_time(file);
      boxes.emplace_back(part.extent, read_box(file, part));
    });
    const VoxelView whole = boxes.size() == 1 ? boxes[0].second : joined(boxes);
    volume_.storage = whole.storage;
    volume_.layout = whole.layout;
    return volume_;
  }

 private:
  void read_time(const XmlFile& file) try {
    for (const pugi::xml_node node : file.image().child("FieldData").children("DataArray")) {
      const std::optional<DType> dtype = xml_type_named(node.attribute("type").value());
      if (!dtype || !is_vtk_time(node.attribute("Name").value())) continue;
      const double time = read_vti_values(file.values_of(node), packed_layout({1, 1, 1}, *dtype),
                                          file.storage(), false, *request_->progress)
                              .real({});
      volume_.times.values = {dtype == DType::float32 ? as_typed(static_cast<float>(time)) : time};
    }
  } catch (const InputError& error) {
    volume_.notices.warn(Code::left_out, "Its time cannot be read: {}.", error.what());
  }

  void for_each_part(const auto& visit) {
    const auto in_file = [&](const XmlFile& file) {
      for (const pugi::xml_node piece : file.image().children("Piece")) {
        const VtiPart part = read_part(piece);
        if (std::ranges::equal(part.extent.first, part.extent.last, std::less_equal()))
          visit(file, part);
      }
    };
    if (!top_.is_a_list()) return in_file(top_);
    volume_.files.clear();
    for (const pugi::xml_node piece : top_.image().children("Piece")) {
      request_->progress->check();
      const Path path = request_->path.parent_path() / piece.attribute("Source").value();
      volume_.files.push_back(path);
      naming_file(path, *request_, [&] { in_file(XmlFile(path)); });
    }
  }

  void include(const VtiPart& part) {
    if (std::exchange(is_first_, false)) {
      arrays_ = part.arrays;
      grid_.extent = part.extent;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      grid_.extent.first[axis] = std::min(grid_.extent.first[axis], part.extent.first[axis]);
      grid_.extent.last[axis] = std::max(grid_.extent.last[axis], part.extent.last[axis]);
    }
  }

  [[nodiscard]] VoxelView read_box(const XmlFile& file, const VtiPart& part) const {
    const VtkArray& wanted = arrays_[chosen_];
    if (chosen_ >= part.arrays.size() || part.arrays[chosen_] != wanted)
      refuse("inconsistent: its pieces do not hold the same arrays");
    const Layout layout =
        packed_layout(part.extent.dims(wanted.of_cells), wanted.dtype, 1, wanted.components);
    return read_vti_values(file.values_of(part.nodes[chosen_]), layout, file.storage(),
                           !top_.is_a_list(), *request_->progress);
  }

  [[nodiscard]] VoxelView joined(const std::vector<std::pair<VtkExtent, VoxelView>>& boxes) const {
    Layout layout = volume_.layout;
    layout.byte_order = boxes[0].second.layout.byte_order;
    std::int64_t given = 0;
    for (const auto& [extent, box] : boxes) given += voxel_count(box.dims());
    const auto refuse_gap = [] { refuse("its pieces leave a gap in the image"); };
    if (given < voxel_count(layout.dims)) refuse_gap();

    const auto storage = allocate(span_bytes(layout));
    std::vector<bool> filled(static_cast<std::size_t>(voxel_count(layout.dims)));
    for (const auto& [extent, box] : boxes) {
      const auto [width, height, depth] = box.dims();
      for (std::int64_t row = 0; row < height * depth; ++row) {
        const Int3 from{0, row % height, row / height};
        Int3 to = from;
        for (std::size_t i = 0; i < 3; ++i) to[i] += extent.first[i] - grid_.extent.first[i];
        if (!contains(layout.dims, {to[0] + width - 1, to[1], to[2]}) ||
            box.layout.byte_order != layout.byte_order) {
          refuse("inconsistent: its pieces do not fit together");
        }
        const std::int64_t index = linear_index(layout.dims, to);
        std::copy_n(box.address(from), box.layout.stride[1],
                    storage->data() + index * layout.stride[0]);
        std::fill_n(filled.begin() + index, width, true);
      }
      box.storage->check_intact();
      request_->progress->check();
    }
    if (std::ranges::count(filled, false) > 0) refuse_gap();
    return {.storage = storage, .layout = layout};
  }

  const ReadRequest* request_;
  XmlFile top_;
  VtkGrid grid_;
  std::vector<VtkArray> arrays_;
  bool is_first_ = true;
  std::size_t chosen_ = 0;
  Volume volume_;
};

}  // namespace

Volume read_vti(const ReadRequest& request) { return Reader(request).read(); }

}  // namespace voxscope
