#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include "python/native/bindings.hpp"
#include "volume/readers/value_coding.hpp"

namespace voxscope::python {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::c_contig, nb::device::cpu>;
using GivenAttributes = std::map<std::string, std::tuple<nb::bytes, std::string, bool>>;

Attribute attribute_in(const GivenAttributes& given, const char* name) {
  const auto found = given.find(name);
  if (found == given.end()) return {};
  const auto& [bytes, text, is_float] = found->second;
  std::vector<long double> numbers(bytes.size() / sizeof(long double));
  std::copy_n(bytes.c_str(), numbers.size() * sizeof(long double),
              reinterpret_cast<char*>(numbers.data()));
  return {numbers, text, is_float};
}

nb::tuple decode(const Bytes& stored, char kind, std::int64_t size, const GivenAttributes& given) {
  const std::optional<DType> stored_type = dtype_of(kind, size);
  if (!stored_type) throw std::invalid_argument("the array does not hold real numbers");
  const ValueCoding coding =
      coding_in([&](const char* name) { return attribute_in(given, name); }, *stored_type);
  DType dtype = coding.dtype;
  nb::object values = nb::none();
  if (coding.missing.any()) {
    const std::size_t count = stored.size() / static_cast<std::size_t>(size);
    dtype = with_nan(dtype);
    nb::bytearray widened(nullptr, count * static_cast<std::size_t>(size_of(dtype)));
    widen_and_blank(reinterpret_cast<const std::byte*>(stored.data()), coding.dtype,
                    ByteOrder::little, count, coding.missing,
                    static_cast<std::byte*>(widened.data()));
    values = widened;
  }
  return nb::make_tuple(values, kind_of(dtype) + std::to_string(size_of(dtype)), coding.slope,
                        coding.intercept);
}

}  // namespace

void bind_values(nb::module_& module) { module.def("decode", decode); }

}  // namespace voxscope::python
