// Classic netCDF, in its three variants; netCDF-4 is HDF5. The library is passed over: it fills
// with zeros where a file is short, and would add its own libraries to every start.
#include <algorithm>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/cf_conventions.hpp"
#include "volume/readers/reader.hpp"

namespace voxscope {
namespace {

struct NetcdfDimension {
  std::string name;
  std::int64_t length;  ///< 0 for the one that grows, a record at a time.
};

struct NetcdfVariable {
  std::string name;
  std::vector<std::size_t> dimensions;
  std::map<std::string, Attribute> attributes;
  std::optional<DType> dtype;  ///< Empty for text.
  std::int64_t begin = 0;
  std::int64_t bytes = 0;  ///< In all, or in one record.
  bool has_records = false;
};

long double number_at(const std::byte* address, DType dtype) {
  return visit_dtype(dtype, [=]<class T>(T) {
    return static_cast<long double>(load<T>(address, ByteOrder::big));
  });
}

std::int64_t padded(std::int64_t bytes) { return checked_sum({bytes, 3}) / 4 * 4; }

class NetcdfHeader {
 public:
  explicit NetcdfHeader(const MappedFile& file) : rest_(file.bytes()) {
    if (!file.text().starts_with("CDF")) refuse("it does not start with \"CDF\"; is it packed?");
    variant_ = static_cast<int>(take(4)[3]);
    if (variant_ != 1 && variant_ != 2 && variant_ != 5)
      refuse("netCDF's variant {} is not supported", variant_);
    records = integer(variant_ == 5);
    for (std::int64_t left = list_length(dimension_list); left > 0; --left)
      dimensions.push_back({name(), count()});
    attributes();
    for (std::int64_t left = list_length(variable_list); left > 0; --left)
      variables.push_back(variable());
    measure_records(file.size());
  }

  std::int64_t records = 0;
  std::int64_t record_size = 0;
  std::vector<NetcdfDimension> dimensions;
  std::vector<NetcdfVariable> variables;

 private:
  static constexpr int dimension_list = 10;
  static constexpr int variable_list = 11;
  static constexpr int attribute_list = 12;

  std::span<const std::byte> take(std::int64_t size) {
    if (padded(size) > std::ssize(rest_)) refuse("truncated: it ends inside its netCDF header");
    return std::exchange(rest_, rest_.subspan(static_cast<std::size_t>(padded(size))))
        .first(static_cast<std::size_t>(size));
  }
  std::int64_t integer(bool is_long) {
    return is_long ? load<std::int64_t>(take(8).data(), ByteOrder::big)
                   : load<std::int32_t>(take(4).data(), ByteOrder::big);
  }
  std::int64_t count() {
    const std::int64_t value = integer(variant_ == 5);
    if (value < 0) refuse("corrupt: its header gives {} as a count", value);
    return value;
  }
  std::string text(std::int64_t size) {
    const std::span bytes = take(size);
    return std::string(trimmed({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  std::string name() { return text(count()); }

  std::int64_t list_length(int tag) {
    const std::int64_t found = integer(false);
    const std::int64_t length = count();
    if (found != tag && length > 0) refuse("corrupt: its header's lists are out of order");
    return length;
  }

  std::optional<DType> type() {
    static constexpr std::array<std::optional<DType>, 11> types{
        DType::int8,  std::nullopt,  DType::int16,  DType::int32, DType::float32, DType::float64,
        DType::uint8, DType::uint16, DType::uint32, DType::int64, DType::uint64};
    const std::int64_t code = integer(false);
    if (code < 1 || code > std::ssize(types)) refuse("corrupt: its header has the type {}", code);
    return types[static_cast<std::size_t>(code - 1)];
  }

  std::map<std::string, Attribute> attributes() {
    constexpr std::int64_t most_numbers = 64;
    std::map<std::string, Attribute> all;
    for (std::int64_t left = list_length(attribute_list); left > 0; --left) {
      Attribute& attribute = all[name()];
      const std::optional<DType> dtype = type();
      const std::int64_t length = count();
      if (!dtype) {
        attribute.text = text(length);
        continue;
      }
      attribute.is_float = kind_of(*dtype) == 'f';
      const std::byte* first = take(checked_product({length, size_of(*dtype)})).data();
      for (std::int64_t i = 0; i < std::min(length, most_numbers); ++i)
        attribute.numbers.push_back(number_at(first + i * size_of(*dtype), *dtype));
    }
    return all;
  }

  NetcdfVariable variable() {
    NetcdfVariable found{.name = name(), .bytes = 1};
    for (std::int64_t left = count(); left > 0; --left) {
      const std::size_t index = found.dimensions.emplace_back(count());
      if (index >= dimensions.size() ||
          (dimensions[index].length == 0 && found.dimensions.size() > 1))
        refuse("corrupt: its variable {} has an impossible axis", excerpt(found.name));
      found.has_records |= dimensions[index].length == 0;
      found.bytes =
          checked_product({found.bytes, std::max<std::int64_t>(dimensions[index].length, 1)});
    }
    found.attributes = attributes();
    found.dtype = type();
    found.bytes = checked_product({found.bytes, size_of(found.dtype.value_or(DType::uint8))});
    integer(variant_ == 5);  // Its size again, which is too narrow for a large variable.
    found.begin = integer(variant_ != 1);
    if (found.begin < 0) refuse("corrupt: its variable {} has no place", excerpt(found.name));
    return found;
  }

  void measure_records(std::int64_t file_size) {
    const bool is_alone = std::ranges::count(variables, true, &NetcdfVariable::has_records) == 1;
    std::int64_t begin = file_size;
    for (const NetcdfVariable& it : variables) {
      if (!it.has_records) continue;
      record_size = checked_sum({record_size, is_alone ? it.bytes : padded(it.bytes)});
      begin = std::min(begin, it.begin);
    }
    // A file that was streamed does not say how many there are.
    if (records == -1) records = (file_size - begin) / std::max<std::int64_t>(record_size, 1);
    if (records < 0) refuse("corrupt: its header gives {} records", records);
  }

  std::span<const std::byte> rest_;
  int variant_ = 0;
};

std::vector<std::int64_t> lengths_of(const NetcdfVariable& variable, const NetcdfHeader& header) {
  std::vector<std::int64_t> lengths;
  lengths.reserve(variable.dimensions.size());
  for (const std::size_t index : variable.dimensions)
    lengths.push_back(header.dimensions[index].length);
  if (variable.has_records) lengths[0] = header.records;
  return lengths;
}

void check_is_there(const NetcdfVariable& variable, const NetcdfHeader& header,
                    const MappedFile& file) {
  const std::int64_t before_last =
      variable.has_records
          ? checked_product({std::max<std::int64_t>(header.records - 1, 0), header.record_size})
          : 0;
  if (const std::int64_t end = checked_sum({variable.begin, before_last, variable.bytes});
      end > file.size())
    refuse("truncated: its variable {} needs {} bytes, but the file has {}", excerpt(variable.name),
           end, file.size());
}

Attributes attributes_of(const NetcdfVariable& variable) {
  return [&all = variable.attributes](const char* name) {
    return all.contains(name) ? all.at(name) : Attribute{};
  };
}

cf::Dimension dimension_at(std::size_t index, const NetcdfHeader& header, const MappedFile& file) {
  cf::Dimension dimension{header.dimensions[index].name};
  const auto found = std::ranges::find(header.variables, dimension.name, &NetcdfVariable::name);
  if (found == header.variables.end() || !found->dtype || found->dimensions != std::vector{index})
    return dimension;
  dimension.attributes = attributes_of(*found);
  dimension.read = [&variable = *found, &header, &file] {
    check_is_there(variable, header, file);
    const std::int64_t stride =
        variable.has_records ? header.record_size : size_of(*variable.dtype);
    std::vector<double> values(static_cast<std::size_t>(lengths_of(variable, header)[0]));
    for (std::int64_t at = variable.begin; double& value : values)
      value = static_cast<double>(
          number_at(file.data() + std::exchange(at, at + stride), *variable.dtype));
    return values;
  };
  return dimension;
}

}  // namespace

Volume read_netcdf(const ReadRequest& request) {
  const auto file = map_file(request.path);
  const NetcdfHeader header(*file);
  std::vector<NamedArray> arrays;
  std::vector<const NetcdfVariable*> variables;
  for (const NetcdfVariable& variable : header.variables) {
    if (!variable.dtype) continue;
    arrays.push_back({variable.name, lengths_of(variable, header), *variable.dtype, false});
    variables.push_back(&variable);
  }
  Volume volume{.storage = file};
  const std::string key = request.dataset.substr(request.dataset.starts_with('/') ? 1 : 0);
  const std::size_t chosen = choose_array(arrays, volume, key, "variables");
  const NetcdfVariable& variable = *variables[chosen];
  std::vector<cf::Dimension> dimensions;
  dimensions.reserve(variable.dimensions.size());
  for (const std::size_t index : variable.dimensions)
    dimensions.push_back(dimension_at(index, header, *file));
  volume.layout.byte_order = ByteOrder::big;
  volume.layout.offset = variable.begin;
  describe_array(volume, arrays[chosen].lengths, *variable.dtype, cf::roles_of(dimensions));
  if (variable.has_records) volume.axes[0].stride = header.record_size;
  check_is_there(variable, header, *file);
  cf::place(volume, dimensions);
  cf::read_coding(volume, cf::with_default_fill(attributes_of(variable), *variable.dtype));
  file->check_intact();
  return volume;
}

}  // namespace voxscope
