#pragma once

#include <unordered_set>

#include "capture/recorder/gpu.hpp"

namespace voxscope::capture {

/// Saves the contents of memory, within a budget.
class Snapshots {
 public:
  Snapshots(Journal& journal, std::int64_t budget);

  /// Returns the content's hash, or 0 if it does not fit. Throws DriverFailure.
  Hash save(Gpu& gpu, const LiveMemory& live);
  Hash save(std::string_view bytes);
  /// For the few launches that make a NaN. An eighth of the budget is kept for them.
  Hash save_past_budget(std::string_view bytes);
  /// The hash alone, for memory that has just been allocated. 0 if it could not be saved later.
  Hash hash_of_fresh(Gpu& gpu, const LiveMemory& live);
  [[nodiscard]] bool is_spent() const { return left_to_save_ <= 0 || left_to_read_ <= 0; }

 private:
  bool add_piece(std::string_view bytes, Content& content);
  Hash add_content(Content& content, bool fits);

  Journal* journal_;
  std::int64_t budget_;
  std::int64_t left_to_save_;
  std::int64_t left_to_read_;  ///< Or content that never changes could take any time.
  std::int64_t fresh_left_to_read_;
  std::unordered_set<Hash> pieces_;
  std::unordered_set<Hash> contents_;
};

}  // namespace voxscope::capture
