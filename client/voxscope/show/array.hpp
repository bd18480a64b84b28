// Something to be shown, and how its values get into a slot.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "voxscope/show/posix.hpp"

namespace voxscope::live {

/// A slot's values on the GPU.
class GpuBuffer {
 public:
  explicit GpuBuffer(SlotHeader& of_slot) : header(of_slot) {}
  GpuBuffer(const GpuBuffer&) = delete;
  GpuBuffer& operator=(const GpuBuffer&) = delete;
  virtual ~GpuBuffer() = default;

  /// Until the last copy into it has ended, or has failed.
  virtual void wait() const = 0;

  SlotHeader& header;
  FileNumber file;  ///< By which another process can map it.
  std::int64_t size = 0;
};

/// How a GPU tells whether an update is the first bad one. It writes the count and the verdict into
/// the slot's header.
struct GpuCheck {
  static constexpr std::uint64_t no_count = UINT64_MAX;

  /// Two slots, or none. They get the updates in turns, and the viewer gets them once one is bad.
  std::array<GpuBuffer*, 2> keepers{};
  /// The NaN and infinities in the update before. Empty: the GPU has it from its last check.
  std::optional<std::uint64_t> count_before;
};

struct GpuPlace {
  std::uint64_t context_id = 0;  ///< 0 for an array whose values cannot stay on a GPU.
  int device = 0;
  std::string uuid;  ///< As CUDA_VISIBLE_DEVICES takes it.
};

class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  /// Waits for the copy, and returns how many NaN and infinities it has.
  virtual std::uint64_t copy_to_host(char* values) const = 0;
  /// Null if the GPU has no room, or cannot share it.
  virtual std::unique_ptr<GpuBuffer> make_buffer(SlotHeader& /*header*/) const { return nullptr; }
  /// Into a buffer of the same context. Once it has ended, the GPU marks the update as finished.
  virtual void queue_copy(GpuBuffer& /*buffer*/, std::uint64_t /*update*/,
                          const std::optional<GpuCheck>& /*check*/) const {}

  Description description;
  std::int64_t bytes = 0;
  GpuPlace gpu;
};

/// "(64, 32, 3)"
inline std::string shape_text(const std::vector<std::int64_t>& lengths) {
  std::string text;
  for (const std::int64_t length : lengths)
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

/// Sets the type and the lengths, with strides for the last axis to be the fastest. Returns the
/// size in bytes. Throws std::invalid_argument.
inline std::int64_t set_shape(Description& description, const ValueType& type,
                              const std::vector<std::int64_t>& lengths) {
  const auto refuse = [&](const std::string& why) {
    throw std::invalid_argument("an array of shape " + shape_text(lengths) + " " + why);
  };
  if (!is_known(type)) refuse("has a type of number that voxscope cannot show");
  if (lengths.empty()) refuse("is a single number");
  if (lengths.size() > most_axes) refuse("is over the limit of 8 axes");
  const std::int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  description.type = type;
  description.rank = static_cast<std::uint8_t>(lengths.size());
  std::int64_t bytes = type.size;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    if (lengths[axis] < 1) refuse("holds no values");
    if (lengths[axis] > longest_axis) refuse("is over the limit of 8388608 values along an axis");
    if (lengths[axis] > memory / bytes) refuse("is larger than this machine's memory");
    description.lengths[axis] = lengths[axis];
    description.strides[axis] = bytes;
    bytes *= lengths[axis];
  }
  return bytes;
}

}  // namespace voxscope::live
