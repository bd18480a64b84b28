#include "volume/readers/tiff_description.hpp"

#include <expat.h>

#include <algorithm>
#include <map>

#include "volume/text.hpp"

namespace voxscope {
namespace {

struct Fields {
  std::map<std::string, std::string, std::less<>> values;

  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const {
    const auto found = values.find(key);
    return found == values.end() ? otherwise : found->second;
  }
  [[nodiscard]] std::int64_t count(std::string_view key) const {
    const auto number = parse_number<std::int64_t>(text(key, "1"));
    if (!number || *number < 1) refuse("its description gives {} for {}", excerpt(text(key)), key);
    return *number;
  }
  [[nodiscard]] double size(std::string_view key) const {
    return std::abs(parse_number<double>(text(key)).value_or(1));
  }
};

/// What a length in `unit` is in `wanted`; 1 unless both are metric.
double conversion(const std::string& unit, const std::string& wanted) {
  const std::map<std::string, double> metres{{"m", 1},     {"cm", 1e-2}, {"mm", 1e-3},
                                             {"um", 1e-6}, {"nm", 1e-9}, {"Å", 1e-10}};
  return metres.contains(unit) && metres.contains(wanted) ? metres.at(unit) / metres.at(wanted) : 1;
}

TiffStack from_imagej(const TiffFile& file) {
  Fields fields;
  for (const std::string_view line : words(file.description(), "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos) {
      fields.values.emplace(line.substr(0, equals), line.substr(equals + 1));
    }
  }
  TiffStack stack{.depth = fields.count("slices"),
                  .channels = fields.count("channels"),
                  .frames = fields.count("frames"),
                  .unit = standard_unit(fields.text("unit"))};
  if (stack.pages() == 1) stack.depth = std::max(fields.count("images"), file.page_count());
  const auto [x, y] = file.resolution();
  if (!stack.unit.empty() && !stack.unit.starts_with("pixel") && x > 0 && y > 0) {
    const auto in_unit = [&](std::string_view key) {
      return conversion(standard_unit(fields.text(key)), stack.unit);
    };
    stack.spacing = {1 / x, in_unit("yunit") / y, in_unit("zunit") * fields.size("spacing")};
  }
  return stack;
}

/// The attributes of the first Pixels element.
Fields pixels_element(const std::string& xml) {
  Fields fields;
  const Owned<XML_ParserStruct, XML_ParserFree> parser(XML_ParserCreate(nullptr));
  XML_SetUserData(parser.get(), &fields);
  XML_SetStartElementHandler(
      parser.get(), [](void* data, const char* tag, const char** attributes) {
        auto& values = static_cast<Fields*>(data)->values;
        const std::string_view name(tag);
        if (!values.empty() || (name != "Pixels" && !name.ends_with(":Pixels"))) return;
        for (; *attributes != nullptr; attributes += 2)
          values.emplace(attributes[0], attributes[1]);
      });
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), 1) != XML_STATUS_OK &&
      fields.values.empty()) {
    refuse("its OME-XML is corrupt: {}", XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
  return fields;
}

TiffStack from_ome(const TiffFile& file) {
  const Fields fields = pixels_element(file.description());
  if (fields.values.empty()) return {.depth = file.page_count()};
  const auto unit_of = [&](const std::string& key) {
    return standard_unit(fields.text(key + "Unit", "um"));
  };
  const std::string order = fields.text("DimensionOrder", "XYCZT");
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYCZT"))) {
    refuse("its OME-XML has the dimension order {}", excerpt(order));
  }
  // SizeC counts the samples of RGB pages too.
  TiffStack stack{
      .depth = fields.count("SizeZ"),
      .channels = std::max<std::int64_t>(1, fields.count("SizeC") / file.shape().samples),
      .frames = fields.count("SizeT"),
      .order = order.substr(2),
      .unit = unit_of("PhysicalSizeX")};
  if (fields.values.contains("PhysicalSizeX")) {
    const auto size = [&](const std::string& key) {
      return fields.values.contains(key) ? fields.size(key) * conversion(unit_of(key), stack.unit)
                                         : 1;
    };
    stack.spacing = {size("PhysicalSizeX"), size("PhysicalSizeY"), size("PhysicalSizeZ")};
  }
  return stack;
}

/// tifffile notes the array's shape, and at times its axes: {"shape": [2, 5, 64, 64], "axes":
/// "TZYX"}
TiffStack from_shape(const TiffFile& file) {
  const std::string_view text = file.description();
  const auto between = [text](std::string_view opening, char closing) {
    const std::size_t start = text.find(opening);
    const std::string_view rest =
        start == std::string_view::npos ? "" : text.substr(start + opening.size());
    return rest.substr(0, rest.find(closing));
  };
  std::vector<std::int64_t> shape;
  for (const std::string_view word : words(between("\"shape\": [", ']'), ", ")) {
    shape.push_back(parse_number<std::int64_t>(word).value_or(0));
  }
  const TiffPage& page = file.shape();
  const std::string_view axes = between("\"axes\": \"", '"');
  const std::size_t page_axes = page.samples > 1 ? 3 : 2;
  TiffStack stack{.order = ""};
  // tifffile stores a grey stack of three or four slices as one planar colour page.
  if (page.samples > 1 && axes.empty() && file.page_count() == 1 &&
      shape == std::vector{page.samples, page.height, page.width}) {
    return {.samples_are_slices = true};
  }
  for (std::size_t i = shape.size(); i > page_axes; --i) {
    const std::size_t axis = i - page_axes - 1;
    const char named = axes.size() == shape.size() ? axes[axis] : '?';
    const char unnamed = stack.order.find('Z') == std::string::npos ? 'Z' : 'T';
    const char role = named == 'C' || named == 'T' || named == 'Z' ? named : unnamed;
    if (shape[axis] == 1 && named == '?' && unnamed == 'T') continue;
    stack.order += role;
    if (role == 'C') stack.channels = shape[axis];
    if (role == 'Z') stack.depth = shape[axis];
    if (role == 'T') stack.frames = shape[axis];
  }
  return stack.pages() == file.page_count() ? stack : TiffStack{.depth = file.page_count()};
}

}  // namespace

TiffStack describe_stack(const TiffFile& file) {
  const std::string& text = file.description();
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) return from_imagej(file);
  if (text.find("<OME") != std::string::npos || text.find(":OME") != std::string::npos) {
    return from_ome(file);
  }
  if (text.starts_with("{\"shape\"")) return from_shape(file);
  return {.depth = file.page_count()};
}

}  // namespace voxscope
