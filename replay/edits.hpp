// Changing a launch's arguments, and putting all changes into the program's own words.
#pragma once

#include "replay/saved_launch.hpp"
#include "sampling/sampler.hpp"

namespace voxscope::replay {

/// What a user has typed, by "INDEX" or, for four bytes inside a struct, "INDEX+BYTE". Arguments
/// count from 0.
using TypedArguments = std::map<std::string, std::string>;

/// With no edit to sampler_of(), it is the texture's own.
Descriptor descriptor_for(const Sampler& sampler, const capture::TextureObject& texture);

/// The launch's argument bytes with those changes. Throws InputError.
std::string edited_arguments(const capture::Capture& capture, std::size_t event,
                             const TypedArguments& typed);

/// The lines to change in the program. Empty if nothing differs.
std::string fix_text(const capture::Capture& capture, std::size_t event, const SavedLaunch& launch,
                     const KernelCall& call, const TypedArguments& typed);

}  // namespace voxscope::replay
