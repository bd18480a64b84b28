// The viewer's side of a slot; see voxscope/show/protocol.hpp.
#pragma once

#include "engine/live/update.hpp"
#include "sampling/backend.hpp"
#include "voxscope/show/posix.hpp"

namespace voxscope::live {

class Slot {
 public:
  /// From an add_slot message. Throws InputError.
  Slot(std::vector<FileNumber> files, std::int64_t gpu_bytes);

  /// Any thread may call these. The number of the update that is all here, or else 0.
  [[nodiscard]] std::uint64_t finished() const;
  /// Whether an update that has not been read is here, or on its way.
  [[nodiscard]] bool has_news() const {
    return claimed() != 0 && claimed() != memory_.header().taken;
  }
  [[nodiscard]] bool is_on_gpu() const { return gpu_bytes_ > 0; }

  /// A copy of that update, unless the program has taken the slot back. For one thread at a time.
  /// Throws InputError, or BackendError if the values are on a GPU that cannot be used.
  std::optional<Arrival> read(std::uint64_t update, Backend* gpu, const Adopt& adopt);

 private:
  [[nodiscard]] std::uint64_t claimed() const { return memory_.header().claim / 2; }
  std::shared_ptr<const Storage> copy_values(const DescribedArray& array, Backend* gpu);

  std::int64_t size_;
  SharedMemory memory_;
  std::int64_t gpu_bytes_;
  FileNumber gpu_file_;  ///< Until it is imported.
  std::unique_ptr<ImportedMemory> imported_;
};

}  // namespace voxscope::live
