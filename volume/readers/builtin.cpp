#include "volume/readers/builtin.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxscope {
namespace {

using std::numbers::pi;

/// 1 inside, 0 outside, with a ramp `softness` wide around distance 0.
double inside(double distance, double softness = 1.6) {
  const double t = std::clamp(0.5 - distance / softness, 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

// A ringed planet with unequal moons, off centre, in a sky that differs on every face, so that no
// flip, shift or address mode looks like another.
double planet(const Int3& at, const Int3& dims) {
  const auto unit = [&](std::size_t axis) {
    return (static_cast<double>(at[axis]) + 0.5) / static_cast<double>(dims[axis]);
  };
  const double x = unit(0) * 72 - 39;
  const double y = unit(1) * 56 - 30;
  const double z = unit(2) * 40 - 20.5;
  double value = 0.05 + 0.12 * unit(0) + 0.07 * unit(1) + 0.05 * unit(2) +
                 0.025 * std::sin(0.33 * x + 0.41 * y + 0.3 * z);
  const auto paint = [&value](double colour, double cover) { value += (colour - value) * cover; };

  const double u = 0.906 * x - 0.423 * y;
  const double v = 0.423 * x + 0.906 * y;
  const double height = z - 0.04 * v;
  const double orbit = std::hypot(u, v / 0.72);
  const double thin = inside(std::abs(height) - 1.6);
  paint(0.72, thin * inside(std::abs(orbit - 21) - 1.9));
  paint(0.55, thin * inside(std::abs(orbit - 26.5) - 1.2));

  const double radius = std::hypot(x, y, z);
  paint(0.62 + 0.1 * std::sin(0.9 * z + 0.75 * v + std::sin(0.4 * u)), inside(radius - 11));
  paint(1.0, inside(std::hypot(x - 2, y + 1.5, z) - 4.2, 3));
  paint(0.92, inside(std::hypot(x + 28, y + 19, z - 1) - 5.5));
  paint(0.8, inside(std::hypot(x + 16, y + 24, z + 1) - 2.8));
  paint(0.85, inside(std::hypot(x - 24, y - 18, z - 11) - 4));
  paint(0.7, inside(std::hypot(x + 20, y - 16, z + 13) - 3.2));
  return value;
}

// The digits of a value are its z, y and x.
double ramp(const Int3& at, const Int3& /*dims*/) {
  return static_cast<double>(100 * at[2] + 10 * at[1] + at[0]);
}

double checkerboard(const Int3& at, const Int3& /*dims*/) {
  return (at[0] + at[1] + at[2]) % 2 == 0 ? 255 : 0;
}

double impulse(const Int3& at, const Int3& dims) {
  return at == Int3{dims[0] / 2, dims[1] / 2, dims[2] / 2} ? 1 : 0;
}

// Marschner and Lobb's test signal, with their frequency 6 and amplitude 0.25.
double marschner_lobb(const Int3& at, const Int3& dims) {
  const auto centred = [&](std::size_t axis) {
    return 2 * static_cast<double>(at[axis]) / static_cast<double>(dims[axis] - 1) - 1;
  };
  const double ripple = std::cos(12 * pi * std::cos(pi * std::hypot(centred(0), centred(1)) / 2));
  return (1 - std::sin(pi * centred(2) / 2) + 0.25 * (1 + ripple)) / 2.5;
}

// Rows of 160 floats padded to 256, as cudaMalloc3D would lay them out.
double pitched(const Int3& at, const Int3& dims) {
  constexpr std::int64_t width = 160;
  return at[0] < width ? planet(at, {width, dims[1], dims[2]}) : 0;
}

constexpr std::array<Builtin, 6> table{{
    {"planet", "Ringed planet", {72, 56, 40}, DType::float32, planet},
    {"ramp", "Numbered ramp", {8, 6, 4}, DType::uint16, ramp},
    {"checkerboard", "Checkerboard", {12, 9, 6}, DType::uint8, checkerboard},
    {"impulse", "Single impulse", {9, 7, 5}, DType::float32, impulse},
    {"marschner-lobb", "Marschner-Lobb signal", {41, 41, 41}, DType::float32, marschner_lobb},
    {"pitched", "Padded rows", {256, 120, 9}, DType::float32, pitched},
}};

}  // namespace

std::span<const Builtin> builtins() { return table; }

Volume make_builtin(std::string_view name) {
  const auto* builtin = std::ranges::find(table, name, &Builtin::name);
  if (builtin == table.end()) {
    std::string known;
    for (const Builtin& other : table) known += fmt::format(" {}", other.name);
    refuse("there is no such built-in volume; choose from{}", known);
  }
  std::vector<double> values(static_cast<std::size_t>(voxel_count(builtin->dims)));
  std::int64_t index = 0;
  for (double& value : values)
    value = builtin->value(voxel_at(builtin->dims, index++), builtin->dims);
  Volume volume = make_volume(builtin->dims, builtin->dtype, values);
  volume.name = builtin->title;
  return volume;
}

}  // namespace voxscope
