#pragma once

#include <unordered_set>

#include "capture/recorder/gpu.hpp"

namespace voxscope::capture {

/// Saves the contents of memory, within a budget.
class Snapshots {
 public:
  Snapshots(Journal& journal, std::int64_t budget);

  /// Returns the content's hash, or 0 if it does not fit. Throws DriverError.
  Hash save(Gpu& gpu, const LiveMemory& live);
  [[nodiscard]] bool is_spent() const { return left_to_save_ <= 0 || left_to_read_ <= 0; }

 private:
  bool add_piece(std::string_view bytes, Content& content);

  Journal* journal_;
  std::int64_t budget_;
  std::int64_t left_to_save_;
  std::int64_t left_to_read_;  ///< Or content that never changes could take any time.
  std::unordered_set<Hash> pieces_;
  std::unordered_set<Hash> contents_;
};

}  // namespace voxscope::capture
