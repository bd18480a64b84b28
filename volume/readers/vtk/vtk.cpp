// Legacy VTK structured points. ITK's reader is passed over: it wants the lines in one order, knows
// neither FIELD nor CELL_DATA, and does not notice a short file.
#include <algorithm>

#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/payload.hpp"
#include "volume/readers/vtk/vtk_image.hpp"

namespace voxscope {
namespace {

DType type_named(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, DType>, 14> types{
      {{"unsigned_char", DType::uint8},
       {"char", DType::int8},
       {"signed_char", DType::int8},
       {"unsigned_short", DType::uint16},
       {"short", DType::int16},
       {"unsigned_int", DType::uint32},
       {"int", DType::int32},
       {"vtkidtype", DType::int32},
       {"unsigned_long", DType::uint64},
       {"long", DType::int64},
       {"vtktypeuint64", DType::uint64},
       {"vtktypeint64", DType::int64},
       {"float", DType::float32},
       {"double", DType::float64}}};
  const std::string name = lower_case(word);
  const auto* type = std::ranges::find(types, name, &decltype(types)::value_type::first);
  if (type == types.end()) refuse("the VTK type {} is not supported", excerpt(word));
  return type->second;
}

/// Names have %20 for a space, and so on.
std::string decoded_name(std::string_view word) {
  std::string name;
  for (std::size_t i = 0; i < word.size(); ++i) {
    auto letter = static_cast<std::uint8_t>(word[i]);
    if (letter == '%' && i + 2 < word.size() &&
        std::from_chars(&word[i + 1], &word[i + 2] + 1, letter, 16).ec == std::errc()) {
      i += 2;
    }
    name += static_cast<char>(letter);
  }
  return name;
}

class VtkParser {
 public:
  VtkParser(const MappedFile& file, Progress& progress)
      : file_(&file), progress_(&progress), rest_(file.text()) {}

  Volume read(const ReadRequest& request) {
    read_preamble();
    std::string problem;
    try {
      while (!trimmed(rest_.substr(0, 4096)).empty()) read_entry();
    } catch (const InputError& error) {
      if (arrays_.empty()) throw;
      problem = error.what();
    }
    if (!in_data_) refuse("truncated: the file ends inside its header");
    Volume volume{.times = times_};
    const Place& place = places_[describe_vtk_image(grid_, arrays_, request.dataset, volume)];
    volume.layout.byte_order = ByteOrder::big;
    // As text, colours are written as fractions of 255.
    if (place.is_colour && !binary_) volume.scale.slope = 255;
    read_payload(volume,
                 {{.file = file_->path(),
                   .encoding = binary_ ? Encoding::raw : Encoding::text,
                   .start = place.start,
                   .may_go_on = true}},
                 request);
    if (!problem.empty())
      volume.notices.warn(Code::left_out, "The rest of the file cannot be read: {}.", problem);
    return volume;
  }

 private:
  struct Place {
    std::int64_t start;
    bool is_colour;
  };

  std::string_view word() {
    const std::string_view next = take_word(rest_);
    if (next.empty()) refuse("truncated: the file ends early");
    return next.substr(0, 256);
  }
  std::string keyword() { return lower_case(word()); }

  bool accept(std::string_view key) {
    std::string_view ahead = rest_.substr(0, 256);
    if (lower_case(take_word(ahead)) != key) return false;
    word();
    return true;
  }

  template <class Number = std::int64_t>
  Number number() {
    const std::string_view text = word();
    const std::optional<Number> value = parse_number<Number>(text);
    if (!value) refuse("its header has {} where a number belongs", excerpt(text));
    return *value;
  }

  std::int64_t count() {
    const std::int64_t value = number();
    if (value < 0) refuse("its header gives {} as a count", value);
    return value;
  }

  template <class Number, std::size_t Count>
  std::array<Number, Count> numbers() {
    std::array<Number, Count> values{};
    for (Number& value : values) value = number<Number>();
    return values;
  }

  void read_preamble() {
    if (!lower_case(take_line(rest_).substr(0, 64)).starts_with("# vtk")) {
      refuse("it does not start with \"# vtk DataFile\"");
    }
    take_line(rest_);  // The title.
    const std::string encoding = keyword();
    if (encoding != "ascii" && encoding != "binary") refuse("it is neither ASCII nor BINARY");
    binary_ = encoding == "binary";
    if (keyword() != "dataset") refuse("it names no DATASET");
    const std::string kind = keyword();
    if (kind != "structured_points") {
      refuse("its dataset is {}; only STRUCTURED_POINTS is a volume", excerpt(kind));
    }
  }

  void read_entry() {
    const std::string key = keyword();
    if (key == "point_data" || key == "cell_data") {
      start_data(key == "cell_data");
    } else if (key == "field") {
      read_field();
    } else if (in_data_) {
      read_attribute(key);
    } else if (key == "dimensions") {
      const Int3 dims = numbers<std::int64_t, 3>();
      check_dims(dims);
      grid_.extent = {.last = {dims[0] - 1, dims[1] - 1, dims[2] - 1}};
    } else if (key == "extent") {
      grid_.extent = VtkExtent::of(numbers<std::int32_t, 6>());
    } else if (key == "spacing" || key == "aspect_ratio") {
      grid_.spacing = numbers<double, 3>();
    } else if (key == "origin") {
      grid_.origin = numbers<double, 3>();
    } else if (key == "direction") {
      grid_.direction = numbers<double, 9>();
    } else {
      refuse("its header has the unknown word {}", excerpt(key));
    }
  }

  void start_data(bool of_cells) {
    const Int3 dims = grid_.extent.dims(of_cells);
    tuples_ = number();
    if (tuples_ != voxel_count(dims)) {
      refuse("inconsistent: {} is {} values, but it announces {}", dims_text(dims),
             voxel_count(dims), tuples_);
    }
    of_cells_ = of_cells;
    in_data_ = true;
  }

  /// Before the points and cells, these are of the whole dataset, such as its time.
  void read_field() {
    word();
    for (std::int64_t arrays = count(); arrays > 0; --arrays) {
      VtkArray array{.name = decoded_name(word())};
      if (array.name == "NULL_ARRAY") continue;
      array.components = count();
      const std::int64_t tuples = count();
      const std::string type = keyword();
      take_line(rest_);
      if (in_data_ && tuples == tuples_) offer(array, type);
      const std::string_view values = rest_;
      skip_values(tuples, array.components, type);
      if (!in_data_ && tuples == 1 && array.components == 1 && is_vtk_time(array.name))
        read_time(values, type);
    }
  }

  void read_time(std::string_view values, std::string_view type) {
    const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
    if (!binary_) {
      times_.values = {parse_number<double>(take_word(values)).value_or(NAN)};
    } else if (type == "double" || type == "float") {
      times_.values = {type == "double" ? load<double>(bytes, ByteOrder::big)
                                        : as_typed(load<float>(bytes, ByteOrder::big))};
    }
  }

  void read_attribute(const std::string& key) {
    constexpr std::array<std::pair<std::string_view, int>, 7> sizes{{{"scalars", 1},
                                                                     {"vectors", 3},
                                                                     {"normals", 3},
                                                                     {"tensors", 9},
                                                                     {"tensors6", 6},
                                                                     {"global_ids", 1},
                                                                     {"pedigree_ids", 1}}};
    const auto* size = std::ranges::find(sizes, key, &decltype(sizes)::value_type::first);
    const bool is_colour = key == "color_scalars";
    VtkArray array{.name = decoded_name(word()), .is_scalars = key == "scalars" || is_colour};
    std::string type = binary_ ? "unsigned_char" : "float";
    if (key == "lookup_table") {
      const std::int64_t colours = count();
      take_line(rest_);
      return skip_values(colours, 4, type);
    }
    if (size == sizes.end() && !is_colour && key != "texture_coordinates")
      refuse("VTK {} data is not supported", excerpt(key));
    array.components = size != sizes.end() ? size->second : count();
    if (!is_colour) type = keyword();
    const std::string_view rest_of_line = take_line(rest_);
    if (key == "scalars") {
      array.components = parse_number<std::uint16_t>(rest_of_line).value_or(1);
      if (accept("lookup_table")) take_line(rest_);
    }
    offer(array, type, is_colour);
    skip_values(tuples_, array.components, type);
  }

  static bool is_text(std::string_view type) { return type.ends_with("string"); }

  void offer(VtkArray array, std::string_view type, bool is_colour = false) {
    if (is_text(type) || type == "bit") return;
    array.dtype = type_named(type);
    array.of_cells = of_cells_;
    arrays_.push_back(array);
    places_.push_back({.start = file_->size() - std::ssize(rest_), .is_colour = is_colour});
  }

  void skip_bytes(std::uint64_t size) {
    if (size > rest_.size()) refuse("truncated: the file ends early");
    rest_.remove_prefix(size);
  }

  /// The top two bits say whether the rest of 8, 4, 2 or 1 bytes give its length.
  void skip_binary_text() {
    const std::string_view start = rest_;
    skip_bytes(1);
    const std::size_t width = 8U >> (static_cast<std::uint8_t>(start[0]) >> 6);
    skip_bytes(width - 1);
    std::uint64_t length = static_cast<std::uint8_t>(start[0]) & 0x3F;
    for (std::size_t i = 1; i < width; ++i)
      length = length << 8 | static_cast<std::uint8_t>(start[i]);
    skip_bytes(length);
  }

  void skip_values(std::int64_t tuples, std::int64_t components, std::string_view type) {
    std::int64_t values = checked_product({tuples, components});
    if (binary_ && !is_text(type)) {
      skip_bytes(static_cast<std::uint64_t>(
          type == "bit" ? divide_up(values, 8)
                        : checked_product({values, size_of(type_named(type))})));
      values = 0;
    }
    for (; values > 0; --values) {
      if (values % 65536 == 0) progress_->check();
      if (!is_text(type)) {
        word();
      } else if (binary_ || rest_.empty()) {
        skip_binary_text();
      } else {
        take_line(rest_);
      }
    }
    // Names of components and the like, up to a blank line.
    if (!accept("metadata")) return;
    take_line(rest_);
    for (auto line = take_line(rest_); !line.empty(); line = take_line(rest_)) {
      if (line != "COMPONENT_NAMES") continue;
      // A component with no name has a blank line too.
      for (auto i = components; i > 0 && !rest_.empty(); --i) take_line(rest_);
    }
  }

  const MappedFile* file_;
  Progress* progress_;
  std::string_view rest_;
  bool binary_ = false;
  bool in_data_ = false;
  bool of_cells_ = false;
  std::int64_t tuples_ = 0;
  VtkGrid grid_;
  Times times_;
  std::vector<VtkArray> arrays_;
  std::vector<Place> places_;  ///< One for each array.
};

}  // namespace

Volume read_vtk(const ReadRequest& request) {
  const auto file = map_file(request.path);
  return VtkParser(*file, *request.progress).read(request);
}

}  // namespace voxscope
