// CUDA does not know what a buffer holds. Its type and shape are worked out from the program's
// calls.
#pragma once

#include "capture/reading/arguments.hpp"
#include "capture/reading/contents.hpp"

namespace voxscope::capture {

struct Shape {
  enum class Origin : std::uint8_t {
    descriptor,
    framework,
    strides,
    pitch,
    arguments,
    texture,
    launch,
    size  ///< Only the number of values is known.
  };

  Layout layout;  ///< In the whole of the memory.
  Origin origin = Origin::size;
  bool is_type_known = false;  ///< Otherwise it is what the values look like.
  bool is_bfloat16 = false;    ///< The layout then says float16.

  [[nodiscard]] std::int64_t value_size() const {
    return size_of(layout.dtype) * layout.components;
  }
  [[nodiscard]] Span span() const { return {layout.offset, layout.offset + span_bytes(layout)}; }
  /// ", from the kernel's arguments"
  [[nodiscard]] std::string origin_text() const;
  /// Where a byte of the memory lies. Empty if that is outside.
  [[nodiscard]] std::optional<Int3> voxel_at_offset(std::int64_t offset) const;
};

/// Of the buffer that a pointer leads to, or of an array or a texture. It always lies inside the
/// memory. Throws InputError if that has no values that voxscope can show.
Shape shape_of(const Capture& capture, std::size_t event, const Use& use);

/// Of one level of an array.
Layout level_layout(const Memory& array, std::int64_t level);

/// What the types in the kernels' names say, if anything.
std::optional<ElementType> declared_type(const Capture& capture, std::size_t event, const Use& use);

}  // namespace voxscope::capture
