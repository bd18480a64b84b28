// What a launch's arguments, textures and grid say of a buffer's size.
#pragma once

#include "capture/reading/shape.hpp"

namespace voxscope::capture {

/// The lengths of the axes of a buffer with `count` values, and what told them.
std::optional<std::pair<Int3, Shape::Origin>> dims_from(const Capture& capture, const Event& event,
                                                        std::int64_t count);

/// A pool's block, with room for so many values, is far larger than what a kernel uses of it.
std::optional<std::int64_t> count_from_arguments(const Capture& capture, const Event& event,
                                                 const Use& use, std::int64_t room,
                                                 std::int64_t value_size);

}  // namespace voxscope::capture
