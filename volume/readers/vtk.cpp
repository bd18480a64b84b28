// Legacy VTK structured points. ITK's reader is passed over: it wants the lines in one order, knows
// neither FIELD nor CELL_DATA, and does not notice a short file.
#include <algorithm>

#include "volume/readers/payload.hpp"
#include "volume/text.hpp"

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

class Parser {
 public:
  explicit Parser(const Storage& file) : file_(&file), rest_(file.text()) {}

  Volume read(const ReadRequest& request) {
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
    while (!read_entry()) {
    }

    const auto start = static_cast<std::int64_t>(file_->text().size() - rest_.size());
    volume_.layout.byte_order = ByteOrder::big;
    read_payload(volume_,
                 {{.file = file_->path(),
                   .encoding = binary_ ? Encoding::raw : Encoding::text,
                   .start = start,
                   .may_go_on = true}},
                 request);
    return volume_;
  }

 private:
  std::string_view word() {
    const std::string_view next = take_word(rest_);
    if (next.empty()) refuse("truncated: the file ends inside its header");
    return next.substr(0, 256);
  }
  std::string keyword() { return lower_case(word()); }

  template <class Number = std::int64_t>
  Number number() {
    const std::string_view text = word();
    const std::optional<Number> value = parse_number<Number>(text);
    if (!value) refuse("its header has {} where a number belongs", excerpt(text));
    return *value;
  }

  template <class Number>
  std::array<Number, 3> triple() {
    return {number<Number>(), number<Number>(), number<Number>()};
  }

  /// Returns true once the first array of voxels is next.
  bool read_entry() {
    const std::string key = keyword();
    if (key == "dimensions") {
      dims_ = triple<std::int64_t>();
    } else if (key == "spacing" || key == "aspect_ratio") {
      volume_.geometry.spacing = triple<double>();
    } else if (key == "origin" || key == "direction") {
      take_line(rest_);
    } else if (key == "point_data" || key == "cell_data") {
      start_data(key == "cell_data");
    } else if (key == "field" && !in_data_) {
      skip_field();
    } else if (in_data_) {
      start_array(key);
      return true;
    } else {
      refuse("its header has the unknown word {}", excerpt(key));
    }
    return false;
  }

  void start_data(bool of_cells) {
    check_dims(dims_);
    if (of_cells) {
      for (std::int64_t& length : dims_) length = std::max<std::int64_t>(length - 1, 1);
    }
    const std::int64_t count = number();
    if (count != voxel_count(dims_)) {
      refuse("inconsistent: {} is {} values, but it announces {}", dims_text(dims_),
             voxel_count(dims_), count);
    }
    in_data_ = true;
  }

  // Arrays of the whole dataset, such as the time.
  void skip_field() {
    word();
    for (std::int64_t arrays = number(); arrays > 0; --arrays) {
      word();
      const std::int64_t count = checked_product({number(), number()});
      const DType dtype = type_named(word());
      take_line(rest_);
      const auto bytes = static_cast<std::size_t>(checked_product({count, size_of(dtype)}));
      if (binary_) rest_.remove_prefix(std::min(bytes, rest_.size()));
      for (std::int64_t i = 0; i < count && !binary_; ++i) word();
    }
  }

  void start_array(const std::string& key) {
    word();  // Its name.
    std::int64_t components = 1;
    DType dtype = binary_ ? DType::uint8 : DType::float32;
    if (key == "color_scalars") {
      components = number();
      // As text, bytes are written as fractions of 255.
      if (!binary_) volume_.scale.slope = 255;
    } else if (key == "field") {
      number();
      word();
      components = number();
      if (number() != voxel_count(dims_)) refuse("inconsistent: its array is not of the voxels");
      dtype = type_named(word());
    } else if (key == "scalars" || key == "vectors" || key == "normals" || key == "tensors") {
      dtype = type_named(word());
      if (key != "scalars") components = key == "tensors" ? 9 : 3;
    } else {
      refuse("VTK {} data is not supported", excerpt(key));
    }
    const std::string_view rest_of_line = take_line(rest_);
    if (key == "scalars") {
      components = parse_number<std::int64_t>(rest_of_line).value_or(1);
      std::string_view ahead = rest_;
      if (lower_case(take_word(ahead).substr(0, 16)) == "lookup_table") {
        take_line(rest_ = ahead);
      }
    }
    volume_.layout = packed_layout(dims_, dtype, 1, components);
  }

  const Storage* file_;
  std::string_view rest_;
  bool binary_ = false;
  bool in_data_ = false;
  Int3 dims_{};
  Volume volume_;
};

}  // namespace

Volume read_vtk(const ReadRequest& request) {
  const std::shared_ptr<Storage> file = Storage::map_file(request.path);
  return Parser(*file).read(request);
}

}  // namespace voxscope
