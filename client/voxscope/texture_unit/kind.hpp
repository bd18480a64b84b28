// The kinds of texture. Their numbers are in captures and in show()'s messages, so they never
// change.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace voxscope::texture_unit {

/// A resource and the function that reads it.
enum class Kind : std::uint8_t {
  array_1d,      ///< tex1D
  array_2d,      ///< tex2D
  array_3d,      ///< tex3D
  linear,        ///< tex1Dfetch, of linear memory
  pitch_2d,      ///< tex2D, of pitched memory
  layered_1d,    ///< tex1DLayered
  layered_2d,    ///< tex2DLayered
  gather,        ///< tex2Dgather, of an array made with cudaArrayTextureGather
  mipmapped_2d,  ///< tex2DLod
  mipmapped_3d   ///< tex3DLod
};

constexpr std::array<std::string_view, 10> enum_names(Kind /*tag*/) {
  return {"1d",         "2d",         "3d",     "linear",       "pitch2d",
          "layered-1d", "layered-2d", "gather", "mipmapped-2d", "mipmapped-3d"};
}

}  // namespace voxscope::texture_unit
