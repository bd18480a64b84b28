#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/os/storage.hpp"
#include "volume/layout.hpp"

namespace voxscope {

/// real value = stored value × slope + intercept
struct ValueScale {
  double slope = 1;
  double intercept = 0;

  [[nodiscard]] double real(double stored) const { return stored * slope + intercept; }
  [[nodiscard]] double stored(double real) const { return (real - intercept) / slope; }
  bool operator==(const ValueScale&) const = default;
};

/// One frame and component of a volume: a 3D array of numbers. Cheap to copy.
struct VoxelView {
  std::shared_ptr<const Storage> storage;
  Layout layout;
  ValueScale scale;
  /// A type that is too wide for a texture is divided by two to this power on its way into a
  /// float32, whose range is smaller. What is still too large becomes the largest float32.
  int texel_exponent = 0;

  bool operator==(const VoxelView&) const = default;

  [[nodiscard]] const Int3& dims() const { return layout.dims; }

  [[nodiscard]] std::int64_t byte_offset(const Int3& at) const {
    return layout.offset + at[0] * layout.stride[0] + at[1] * layout.stride[1] +
           at[2] * layout.stride[2];
  }
  [[nodiscard]] const std::byte* address(const Int3& at) const {
    return storage->data() + byte_offset(at);
  }

  /// Exact for every stored type, 64-bit integers included.
  [[nodiscard]] long double stored(const Int3& at) const;
  [[nodiscard]] double real(const Int3& at) const {
    return scale.real(static_cast<double>(stored(at)));
  }
  /// The same with every digit of a 64-bit integer.
  [[nodiscard]] long double exact_real(const Int3& at) const {
    return scale == ValueScale{} ? stored(at) : real(at);
  }
  /// The stored value with all of its digits.
  [[nodiscard]] std::string stored_text(const Int3& at) const;

  /// Copies `count` values along x into `out`, packed, in this machine's byte order.
  void copy_run(const Int3& first, std::int64_t count, std::byte* out) const;
  /// The same, converted. Floats are as `texel_exponent` says.
  void read_stored(const Int3& first, std::span<float> out) const;
  void read_real(const Int3& first, std::span<double> out) const;
};

}  // namespace voxscope
