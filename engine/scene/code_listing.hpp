#pragma once

#include "engine/scene/scene.hpp"

namespace voxscope {

/// A complete CUDA program for a sampler and a slice launch, which prints what tex3D
/// returns at `coordinate`. Only numbers and our own names go into it, never the user's text.
std::string cuda_program(const Sampler& sampler, const LaunchSettings& settings,
                         const VoxelView& view, Float3 coordinate, std::size_t axis, double index);

/// The lines of it that fill in the cudaTextureDesc.
std::string descriptor_code(const Descriptor& descriptor, TexelType type);

std::string_view c_type_name(TexelType type);

}  // namespace voxscope
