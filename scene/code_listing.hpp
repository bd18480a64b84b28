#pragma once

#include "sampling/texture_data.hpp"
#include "scene/scene.hpp"

namespace voxscope {

/// What a program is written for.
struct Listed {
  Sampler sampler;  ///< Of the texture's kind.
  LaunchSettings launch;
  VoxelView view;
  TextureData texture;
  Arguments probe;
  std::size_t axis = 2;  ///< The slice that its kernel samples.
  double index = 0;
};

/// A complete CUDA program, which prints what the probe's fetch returns. Only numbers and our own
/// names go into it, never the user's text.
std::string cuda_program(const Listed& listed);

/// "float", "uchar4"
std::string c_type_name(TexelType type, int channels);

}  // namespace voxscope
