// From the metadata of an array, in any of the formats, to how its chunks are read.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/zarr/nodes.hpp"

namespace voxscope::zarr {
namespace {

std::string quote(const Json& json) {
  return excerpt(json.is_string() ? json.get<std::string>()
                                  : json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

PerAxis sizes_in(const Json& object, const char* key) {
  constexpr std::size_t most_axes = 32;
  const Json& list = member(object, key);
  const auto is_size = [](const Json& it) { return it.is_number_unsigned() && it <= 1LL << 48; };
  if (!list.is_array() || list.size() > most_axes ||
      !std::all_of(list.begin(), list.end(), is_size))
    refuse("its {} must be a list of up to {} sizes, and is {}", key, most_axes, quote(list));
  return list.get<PerAxis>();
}

/// "<u2" or "uint16".
ZarrElement element_named(const Json& json) {
  std::string name = json.is_string() ? json.get<std::string>() : "";
  ZarrElement element{.order = name.starts_with('>') ? ByteOrder::big : ByteOrder::little};
  if (name.find_first_of("<>|=") == 0) name.erase(0, 1);
  if (name == "complex64" || name == "complex128") name = name == "complex64" ? "c8" : "c16";
  element.is_complex = name.starts_with('c');
  std::optional<DType> dtype = enum_named<DType>(name);
  if (const auto size = parse_number<int>(name.empty() ? "" : name.substr(1)))
    dtype = element.is_complex ? dtype_of('f', *size / 2) : dtype_of(name[0], *size);
  if (!dtype || dtype == DType::float128)
    refuse("its type {} is not one of the numbers that voxscope reads", quote(json));
  element.dtype = *dtype;
  if (size_of(*dtype) == 1) element.order = ByteOrder::little;
  return element;
}

void store_fill(const Json& value, DType dtype, std::byte* out) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const std::optional<double> number =
      value.is_number() ? value.get<double>() : parse_number<double>(text);
  std::uint64_t bits = value.is_boolean() && value.get<bool>() ? 1 : 0;
  const char* end = text.data() + text.size();
  const bool is_float = kind_of(dtype) == 'f';
  if (value.is_null() || value.is_boolean()) return store(out, dtype, bits);
  if (is_float && text.starts_with("0x") && std::ssize(text) == 2 + 2 * size_of(dtype) &&
      std::from_chars(text.data() + 2, end, bits, 16).ptr == end)
    return void(std::memcpy(out, &bits, static_cast<std::size_t>(size_of(dtype))));
  // A double would round the largest integers.
  if (value.is_number_unsigned() && dtype == DType::uint64)
    return store(out, dtype, value.get<std::uint64_t>());
  if (value.is_number_integer() && dtype == DType::int64 &&
      (!value.is_number_unsigned() || value.get<std::uint64_t>() <= INT64_MAX))
    return store(out, dtype, value.get<std::int64_t>());
  if (!number || !fits(dtype, *number) || (!is_float && *number != std::trunc(*number)))
    refuse("its fill value {} is no {}", quote(value), name_of(dtype));
  store(out, dtype, *number);
}

ByteBuffer fill_of(const Json& value, const ZarrElement& element) {
  ByteBuffer fill(static_cast<std::size_t>(element.size()));
  const bool has_parts = element.is_complex && value.is_array() && value.size() == 2;
  for (std::size_t part = 0; part < (has_parts ? 2 : 1); ++part) {
    std::byte* out = fill.data() + static_cast<std::int64_t>(part) * size_of(element.dtype);
    store_fill(has_parts ? value[part] : value, element.dtype, out);
    if (element.order == ByteOrder::big) std::reverse(out, out + size_of(element.dtype));
  }
  return fill;
}

Conversion conversion_of(const std::string& name, const Json& settings, const ZarrElement& before) {
  const auto type_or = [&](const char* key, const ZarrElement& otherwise) {
    return member(settings, key).is_null() ? otherwise : element_named(settings[key]);
  };
  Conversion step{.is_delta = name == "delta"};
  step.plain = type_or(name == "astype" ? "decode_dtype" : "dtype", before);
  step.stored = type_or(name == "astype" ? "encode_dtype" : "astype", step.plain);
  if (step.plain.is_complex || step.stored.is_complex)
    refuse("the filter {} is not supported for complex numbers", name);
  if (name != "fixedscaleoffset") return step;
  if (!member(settings, "scale").is_number() || !member(settings, "offset").is_number())
    refuse("its filter {} lacks a scale or an offset", name);
  step.scale = settings["scale"].get<double>();
  step.offset = settings["offset"].get<double>();
  return step;
}

/// A codec of numcodecs, or one of version 3 that is like it. `element` is what it is given, and
/// becomes what it stores.
void add_step(const std::string& name, const Json& settings, ZarrElement& element, Steps& steps) {
  static const std::map<std::string, Codec> codecs{
      {"blosc", Codec::blosc}, {"zlib", Codec::zlib}, {"gzip", Codec::zlib}, {"zstd", Codec::zstd},
      {"lz4", Codec::lz4},     {"bz2", Codec::bzip2}, {"lzma", Codec::lzma}};
  static const std::map<std::string, Checksum::Kind> checksums{
      {"crc32", Checksum::Kind::crc32},
      {"crc32c", Checksum::Kind::crc32c},
      {"adler32", Checksum::Kind::adler32}};
  constexpr std::size_t most_steps = 8;
  if (steps.size() == most_steps) refuse("it is over the limit of {} codecs", most_steps);
  constexpr int raw_lzma = 3;
  if (codecs.contains(name) && member(settings, "format") != raw_lzma) {
    steps.emplace_back(Compression{codecs.at(name)});
  } else if (checksums.contains(name)) {
    const std::string place = text_in(settings, "location");
    steps.emplace_back(
        Checksum{checksums.at(name), place.empty() ? name == "crc32c" : place == "end"});
  } else if (name == "shuffle") {
    const Json& size = member(settings, "elementsize");
    steps.emplace_back(Shuffle{size.is_number_integer() ? size.get<std::int64_t>() : 4});
  } else if (name == "delta" || name == "fixedscaleoffset" || name == "astype" ||
             name == "quantize") {
    element = get<Conversion>(steps.emplace_back(conversion_of(name, settings, element))).stored;
  } else if (name != "bitround") {  // That leaves nothing to undo.
    refuse("its codec {} is not supported", excerpt(name));
  }
}

void describe_version_2(const Json& json, ZarrArray& array) {
  if (member(json, "zarr_format") != 2) refuse("it is not of Zarr's version 2");
  array.element = element_named(member(json, "dtype"));
  array.grid.chunk = sizes_in(json, "chunks");
  const std::string order = text_in(json, "order");
  if (order != "C" && order != "F") refuse("its order must be C or F");
  if (order == "F") std::ranges::reverse(array.stored_axes);
  const std::string separator = text_in(json, "dimension_separator");
  if (separator.size() > 1 || separator.find_first_not_of("./") != std::string::npos)
    refuse("its dimension_separator must be . or /");
  array.separator = separator.empty() ? '.' : separator[0];
  array.is_separator_stated = !separator.empty();
  ZarrElement element = array.element;
  for (const Json& filter : member(json, "filters"))
    add_step(text_in(filter, "id"), filter, element, array.steps);
  if (const Json& compressor = member(json, "compressor"); !compressor.is_null())
    add_step(text_in(compressor, "id"), compressor, element, array.steps);
}

/// An extension is an object with a name, or only that name.
std::string name_of_extension(const Json& json) {
  return json.is_string() ? json.get<std::string>() : text_in(json, "name");
}

void transpose(const Json& settings, ZarrArray& array) {
  const std::vector<std::size_t> before = array.stored_axes;
  // Early writers gave NumPy's letter.
  const std::string letter = text_in(settings, "order");
  if (letter == "F") std::ranges::reverse(array.stored_axes);
  if (letter == "F" || letter == "C") return;
  const PerAxis order = sizes_in(settings, "order");
  std::vector<std::size_t> wanted(order.begin(), order.end());
  if (!std::ranges::is_permutation(wanted, before))
    refuse("its transpose, ({}), is no order of its axes", fmt::join(order, ", "));
  for (std::size_t i = 0; i < before.size(); ++i) array.stored_axes[i] = before[wanted[i]];
}

void add_codecs(const Json& codecs, ZarrArray& array);

void divide_into_shards(const Json& settings, ZarrArray& array) {
  if (array.shards) refuse("shards inside shards are not supported");
  const PerAxis outer = std::exchange(array.grid.chunk, sizes_in(settings, "chunk_shape"));
  Shards& shards = array.shards.emplace();
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const std::int64_t inner = array.grid.chunk.size() == outer.size() ? array.grid.chunk[i] : 0;
    if (inner < 1 || outer[i] < inner || outer[i] % inner != 0)
      refuse("its shards are not made of whole chunks");
    shards.chunks.push_back(outer[i] / inner);
  }
  ZarrArray index{.element = {DType::uint64}};
  add_codecs(member(settings, "index_codecs"), index);
  if (!std::ranges::all_of(index.steps,
                           [](const Step& it) { return holds_alternative<Checksum>(it); }))
    refuse("the index of its shards may have no other codec than a checksum");
  shards.index_steps = index.steps;
  shards.index_order = index.element.order;
  const std::string place = text_in(settings, "index_location");
  if (!place.empty() && place != "start" && place != "end")
    refuse("its index_location must be start or end");
  shards.has_index_at_end = place != "start";
  add_codecs(member(settings, "codecs"), array);
}

void add_codecs(const Json& codecs, ZarrArray& array) {
  if (!codecs.is_array() || codecs.empty()) refuse("it lists no codecs");
  ZarrElement element = array.element;
  for (const Json& codec : codecs) {
    const std::string name = name_of_extension(codec);
    const Json& settings = member(codec, "configuration");
    if (name == "sharding_indexed") {
      if (codecs.size() > 1) refuse("codecs around whole shards are not supported");
      divide_into_shards(settings, array);
    } else if (name == "transpose") {
      transpose(settings, array);
    } else if (name == "bytes" || name == "endian") {
      const std::string order = text_in(settings, "endian");
      if (order != "little" && order != "big" && element.size() > 1)
        refuse("its codec bytes must say little or big");
      ZarrElement* stored = &array.element;
      for (Step& step : array.steps) {
        if (auto* conversion = get_if<Conversion>(&step)) stored = &conversion->stored;
      }
      stored->order = order == "big" && element.size() > 1 ? ByteOrder::big : ByteOrder::little;
    } else {
      add_step(name.substr(name.starts_with("numcodecs.") ? name.find('.') + 1 : 0), settings,
               element, array.steps);
    }
  }
  const bool has_delta = std::ranges::any_of(array.steps, [](const Step& step) {
    return holds_alternative<Conversion>(step) && get<Conversion>(step).is_delta;
  });
  // Writers disagree on the order of the differences then.
  if (has_delta && !std::ranges::is_sorted(array.stored_axes))
    refuse("the filter delta is not supported together with transpose");
}

void describe_version_3(const Json& json, ZarrArray& array) {
  constexpr std::string_view known =
      "zarr_format node_type shape data_type chunk_grid chunk_key_encoding fill_value codecs "
      "attributes dimension_names";
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::count(words(known), key) == 0 && !value.empty() &&
        member(value, "must_understand") != false)
      refuse("its {} is not supported", excerpt(key));
  }
  array.element = element_named(member(json, "data_type"));
  const Json& grid = member(json, "chunk_grid");
  if (name_of_extension(grid) != "regular")
    refuse("its chunk grid {} is not supported", excerpt(name_of_extension(grid)));
  array.grid.chunk = sizes_in(member(grid, "configuration"), "chunk_shape");
  const Json& keys = member(json, "chunk_key_encoding");
  const std::string scheme = name_of_extension(keys);
  std::string separator = text_in(member(keys, "configuration"), "separator");
  if (separator.empty()) separator = scheme == "default" ? "/" : ".";
  if ((scheme != "default" && scheme != "v2") || (separator != "/" && separator != "."))
    refuse("its chunk key encoding {} is not supported", quote(keys));
  array.separator = separator[0];
  if (scheme == "default") array.key_prefix = "c" + separator;
  add_codecs(member(json, "codecs"), array);
}

/// It lists its axes fastest first, and is big-endian.
void describe_n5(const Json& json, ZarrArray& array) {
  if (member(json, "isLabelMultiset") == true) refuse("N5's label multisets are not supported");
  array.element = element_named(member(json, "dataType"));
  if (array.element.size() > 1) array.element.order = ByteOrder::big;
  array.grid.chunk = sizes_in(json, "blockSize");
  std::ranges::reverse(array.grid.chunk);
  array.separator = '/';
  array.is_n5 = true;
  std::string name = text_in(member(json, "compression"), "type");
  if (name.empty()) name = text_in(json, "compressionType");
  ZarrElement element = array.element;
  if (name == "lz4") {
    array.steps.emplace_back(Compression{Codec::lz4});
  } else if (name != "raw") {
    add_step(name == "bzip2" ? "bz2" : (name == "xz" ? "lzma" : name), {}, element, array.steps);
  }
}

}  // namespace

Json shape_of(const Node& node) {
  Json shape = member(node.metadata, node.format == StoreFormat::n5 ? "dimensions" : "shape");
  if (!node.is_array || !shape.is_array()) return {};
  if (node.format == StoreFormat::n5) std::reverse(shape.begin(), shape.end());
  return shape;
}

ZarrArray describe(const Node& node) {
  const bool is_n5 = node.format == StoreFormat::n5;
  ZarrArray array{.path = node.path,
                  .grid = {.lengths = sizes_in(node.metadata, is_n5 ? "dimensions" : "shape")}};
  if (is_n5) std::ranges::reverse(array.grid.lengths);
  if (array.grid.lengths.empty()) refuse("it holds a single number, not an array");
  array.stored_axes.resize(array.grid.lengths.size());
  std::iota(array.stored_axes.begin(), array.stored_axes.end(), 0);
  if (is_n5) describe_n5(node.metadata, array);
  if (node.format == StoreFormat::zarr_2) describe_version_2(node.metadata, array);
  if (node.format == StoreFormat::zarr_3) describe_version_3(node.metadata, array);
  array.grid.value_size = array.element.size();
  array.fill = fill_of(member(node.metadata, "fill_value"), array.element);
  // The second is xarray's.
  for (const Json& name : node.format == StoreFormat::zarr_3
                              ? member(node.metadata, "dimension_names")
                              : member(node.attributes, "_ARRAY_DIMENSIONS"))
    array.axis_names.push_back(name.is_string() ? name.get<std::string>() : "");
  return array;
}

}  // namespace voxscope::zarr
