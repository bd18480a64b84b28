// How stored numbers become values, by the attributes that netCDF, HDF5 and Zarr share (the CF
// conventions). It needs no library, since the Python module applies it to arrays too.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "volume/dtype_visit.hpp"
#include "volume/missing_values.hpp"

namespace voxscope {

/// Empty if it is absent.
struct Attribute {
  std::vector<long double> numbers;
  std::string text;
  bool is_float = false;
};
using Attributes = std::function<Attribute(const char* name)>;

struct ValueCoding {
  DType dtype;  ///< What the stored bits are.
  MissingValues missing;
  double slope = 1;
  double intercept = 0;
};

/// The float that holds every value of a type, and NaN.
constexpr DType with_nan(DType dtype) {
  if (kind_of(dtype) == 'f') return dtype;
  if (size_of(dtype) == 8) return DType::float128;
  return size_of(dtype) == 4 ? DType::float64 : DType::float32;
}

inline ValueCoding coding_in(const Attributes& attributes, DType stored) {
  ValueCoding coding{.dtype = stored};
  if (const std::string flag = attributes("_Unsigned").text;
      !flag.empty() && (kind_of(stored) == 'i' || kind_of(stored) == 'u'))
    coding.dtype = *dtype_of(flag[0] == 't' || flag[0] == 'T' ? 'u' : 'i', size_of(stored));
  const auto number = [&](const char* name, double otherwise) {
    const std::vector<long double> given = attributes(name).numbers;
    const double value = given.size() == 1 ? static_cast<double>(given[0]) : 0;
    return std::isfinite(value) && value != 0 ? value : otherwise;
  };
  coding.slope = number("scale_factor", 1);
  coding.intercept = number("add_offset", 0);

  const auto stored_numbers = [&](const char* name) {
    std::vector<long double> numbers = attributes(name).numbers;
    std::erase_if(numbers, [](long double it) { return std::isnan(it); });
    const long double span = std::ldexp(1.0L, static_cast<int>(8 * size_of(stored)));
    for (long double& it : numbers) {
      if (coding.dtype == stored) break;
      // Its bits are read as the values' are.
      if (kind_of(stored) == 'i' && it < 0) it += span;
      if (kind_of(stored) == 'u' && it >= span / 2) it -= span;
    }
    return numbers;
  };
  MissingValues& missing = coding.missing;
  missing.markers = stored_numbers("_FillValue");
  for (const long double it : stored_numbers("missing_value")) missing.markers.push_back(it);
  const auto narrow_range = [&](const char* name, std::size_t count, bool is_least) {
    const std::vector<long double> ends = stored_numbers(name);
    if (ends.size() != count) return;
    long double end = is_least ? ends.front() : ends.back();
    // Against the conventions, some packed files give it in real values.
    if (attributes(name).is_float && kind_of(stored) != 'f') {
      is_least ^= coding.slope < 0;
      end = std::round((end - coding.intercept) / coding.slope);
    }
    (is_least ? missing.least_valid : missing.most_valid) = end;
  };
  narrow_range("valid_min", 1, true);
  narrow_range("valid_max", 1, false);
  narrow_range("valid_range", 2, true);
  narrow_range("valid_range", 2, false);
  if (missing.least_valid > missing.most_valid) missing = {.markers = missing.markers};
  return coding;
}

/// Turns the missing ones of values that are already of the type with_nan() into NaN.
template <class Float>
void blank_missing(Float* values, std::size_t count, const MissingValues& missing) {
  const auto blank_if = [=](const auto& is_missing) {
    for (std::size_t i = 0; i < count; ++i)
      values[i] = is_missing(values[i]) ? static_cast<Float>(NAN) : values[i];
  };
  // An attribute may have more digits than the values.
  for (const long double marker : missing.markers)
    blank_if([rounded = static_cast<Float>(marker)](Float value) { return value == rounded; });
  if (!missing.has_range()) return;
  blank_if([least = static_cast<Float>(missing.least_valid),
            most = static_cast<Float>(missing.most_valid)](Float value) {
    return value < least || value > most;
  });
}

/// From packed values of `dtype` to aligned ones of with_nan(dtype).
inline void widen_and_blank(const std::byte* from, DType dtype, ByteOrder order, std::size_t count,
                            const MissingValues& missing, std::byte* to) {
  visit_dtype(dtype, [&]<class T>(T) {
    using Wide = std::conditional_t<sizeof(T) == 8, long double,
                                    std::conditional_t<sizeof(T) == 4, double, float>>;
    using Float = std::conditional_t<std::is_integral_v<T>, Wide, T>;
    auto* values = reinterpret_cast<Float*>(to);
    for (std::size_t i = 0; order == ByteOrder::little && i < count; ++i)
      values[i] = static_cast<Float>(load<T>(from + i * sizeof(T)));
    for (std::size_t i = 0; order == ByteOrder::big && i < count; ++i)
      values[i] = static_cast<Float>(load<T>(from + i * sizeof(T), ByteOrder::big));
    blank_missing(values, count, missing);
  });
}

}  // namespace voxscope
