// Events in words.
#pragma once

#include "base/diagnostic.hpp"
#include "capture/reading/arguments.hpp"

namespace voxscope::capture {

/// A launch's kernel, the kind of a graph's other nodes, or else the call.
std::string title_of(const Capture& capture, const Event& event);
/// The same for a sentence, where "fill()" is plainly a name.
std::string actor_of(const Capture& capture, const Event& event);
/// "96 bytes, host to buffer 1", or a launch as C++ would write it.
std::string summary_of(const Capture& capture, const Event& event);
/// "main.cu:12", or empty.
std::string place_of(const Capture& capture, const Event& event);

/// "tensor 2+96 (float32[2, 3, 4])", or for other memory its label alone.
std::string array_text(const Capture& capture, Id memory, std::int64_t offset);
/// "8×4×1 float32 in array 1, point, clamp/clamp, unnormalized"
std::string texture_text(const Capture& capture, const TextureObject& texture);
/// "<<<2, dim3(4, 4, 1)>>>"
std::string configuration_text(const KernelLaunch& launch);
std::string argument_text(const Capture& capture, const CallArguments& arguments,
                          const Argument& argument);
/// "tex2D(3.5, 1.5) = 8"
std::string fetch_call_text(const TracedFetch& fetch, const TextureObject& texture);
/// "block (0, 0, 0), thread (3, 1, 0): tex2D(3.5, 1.5) = 8"
std::string fetch_text(const TracedFetch& fetch, const TextureObject& texture);
/// As the model gives them, which is in 32 bits each.
std::vector<std::uint32_t> results_of(const TracedFetch& fetch, const TextureObject& texture);

/// "1 byte", "4,096 bytes"
std::string amount(std::int64_t count, std::string_view noun);

/// What the capture does not hold, and how the program ended if that was not by itself.
Diagnostics notices_of(const Capture& capture);

}  // namespace voxscope::capture
