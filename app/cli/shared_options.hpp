// The options that every command on a volume has.
#pragma once

#include "app/cli/command_line.hpp"

namespace voxscope {

void add_shared_options(CLI::App& app, VolumeOptions& options, CommandSetup::Files& files);

/// Turns the files into sources. Throws InputError for options that do not go together.
void finish_shared_options(VolumeOptions& options, CommandSetup::Files files);

/// Those of them that are fields of cudaTextureDesc, but for normalizedCoords.
void add_descriptor_options(const OptionGroup& add, SamplerOptions& sampler);
void add_mipmap_options(const OptionGroup& add, SamplerOptions& sampler);

}  // namespace voxscope
