// Arithmetic for code that both back ends run. It uses only operations that IEEE 754 defines to the
// bit, and the build forbids fusing them, so host and device round alike.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define VOXSCOPE_SHARED __host__ __device__ __forceinline__
#else
#define VOXSCOPE_SHARED inline
#endif

namespace voxscope {

struct Float3 {
  float x = 0;
  float y = 0;
  float z = 0;

  bool operator==(const Float3&) const = default;
};

VOXSCOPE_SHARED Float3 operator+(Float3 a, Float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
VOXSCOPE_SHARED Float3 operator-(Float3 a, Float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
VOXSCOPE_SHARED Float3 operator*(Float3 a, Float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
VOXSCOPE_SHARED Float3 operator*(Float3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
VOXSCOPE_SHARED float dot(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// Unlike fminf and fmaxf, these say which zero wins, and keep `a` when `b` is NaN.
VOXSCOPE_SHARED float lesser(float a, float b) { return b < a ? b : a; }
VOXSCOPE_SHARED float greater(float a, float b) { return b > a ? b : a; }

/// For a job's parameters: one with a NaN would never equal itself, and be run again and again.
inline float finite_float(double value) {
  return std::isnan(value) ? 0 : static_cast<float>(std::fmax(-FLT_MAX, std::fmin(value, FLT_MAX)));
}

VOXSCOPE_SHARED std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

VOXSCOPE_SHARED float float_of(std::uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// Images hold the bits of floats, with every NaN as this one,
inline constexpr std::uint32_t nan_pixel = 0x7FFFFFFFU;
/// which leaves another free to mark a pixel that no thread wrote, or a ray that met nothing.
inline constexpr std::uint32_t unwritten_pixel = 0xFFFFFFFFU;

VOXSCOPE_SHARED bool is_nan(float value) { return value != value; }

VOXSCOPE_SHARED std::uint32_t pixel_of(float value) {
  return is_nan(value) ? nan_pixel : bits_of(value);
}

}  // namespace voxscope
