// How light is absorbed, reflected and shadowed in the 3D view, for host and device.
#pragma once

#include "sampling/rays/ray_job.hpp"

namespace voxscope {

/// The opacity of part of a step: 1 - (1 - opacity)^part, by square roots, which round alike
/// everywhere, as powf does not.
VOXSCOPE_SHARED float partial_opacity(float opacity, float part) {
  float root = 1 - opacity;
  float clear = 1;
  VOXSCOPE_KEEP_LOOP
  for (int digit = 0; digit < 12; ++digit) {
    root = sqrtf(root);
    part *= 2;
    if (part < 1) continue;
    clear *= root;
    part -= 1;
  }
  return 1 - clear;
}

VOXSCOPE_SHARED Rgba operator+(Rgba a, Rgba b) {
  return {a.r + b.r, a.g + b.g, a.b + b.b, a.a + b.a};
}
VOXSCOPE_SHARED Rgba operator*(Rgba a, float b) { return {a.r * b, a.g * b, a.b * b, a.a * b}; }

/// Whether even white, with the light that is left, could change no byte of the colour.
VOXSCOPE_SHARED bool stays_the_same(Rgba sum, float clear) {
  const float most = clear * 1.01F + 1e-5F;
  return packed(sum) == packed(sum + Rgba{most, most, most, most});
}

/// Under a lamp at the eye. `colour` is premultiplied. Where the slope is no use, the surface is
/// taken to face the eye.
VOXSCOPE_SHARED Rgba lit(Rgba colour, Float3 slope, Float3 heading) {
  const float facing = lesser(1, fabsf(dot(slope, heading)) / sqrtf(dot(slope, slope)));
  float shine = facing * facing;
  for (int squarings = 0; squarings < 4; ++squarings) shine *= shine;
  shine *= 0.14F * colour.a;
  const float diffuse = 0.22F + 0.72F * facing;
  return {lesser(colour.a, colour.r * diffuse + shine),
          lesser(colour.a, colour.g * diffuse + shine),
          lesser(colour.a, colour.b * diffuse + shine), colour.a};
}

/// Ambient occlusion: how much of the space in front of a surface is filled, from 0 to 1.
/// `filled(offsets)` sums that over a batch of offsets, in the world, that are at most 2 long.
/// Every pixel takes the same offsets, so the shadows have no grain.
template <int Batches, class Filled>
VOXSCOPE_SHARED float filled_share(Float3 unit_normal, const Filled& filled) {
  constexpr int count = Batches * batch_size;
  // A spiral over a sphere that touches the surface. It is turned by multiplying, which rounds
  // alike everywhere, as sinf does not.
  constexpr float golden_cosine = -0.73736888F;
  constexpr float golden_sine = 0.67549029F;
  float x = 1;
  float y = 0;
  float depth = 0;
  float sum = 0;
  VOXSCOPE_KEEP_LOOP
  for (int first = 0; first < count; first += batch_size) {
    Batch<Float3> offsets;
    for (unsigned k = 0; k < batch_size; ++k) {
      const float z = 1 - static_cast<float>(2 * (first + static_cast<int>(k)) + 1) / count;
      const float radius = sqrtf(1 - z * z);
      const float turned = x * golden_cosine - y * golden_sine;
      y = x * golden_sine + y * golden_cosine;
      x = turned;
      depth += depth < 0.24512233F ? 0.75487767F : -0.24512233F;
      offsets[k] =
          (unit_normal * 1.1F + Float3{x * radius, y * radius, z} * 0.9F) * (0.12F + 0.88F * depth);
    }
    sum += filled(offsets);
  }
  return sum / count;
}

VOXSCOPE_SHARED std::uint32_t in_shadow(std::uint32_t pixel, float filled) {
  const float light = 1 / (1 + 4.5F * filled);
  const Rgba colour = unpacked(pixel);
  return packed({colour.r * light, colour.g * light, colour.b * light, colour.a});
}

}  // namespace voxscope
