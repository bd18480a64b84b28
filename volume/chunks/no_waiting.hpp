#pragma once

#include <list>

#include "volume/chunks/wish.hpp"

namespace voxscope {

/// While one lives, its thread does not wait for the chunk of a single value. The chunk is asked
/// for, and the read throws ValueMissing.
class NoWaiting : Immovable {
 public:
  NoWaiting();
  ~NoWaiting();

  /// Drops the chunks that have not been asked for since the last call.
  void end_round();
  /// Whether a read has thrown in the last round for a chunk that is to come.
  [[nodiscard]] bool has_missed() const { return has_missed_; }

  /// Null if this thread may wait. Otherwise the chunk, or it throws.
  static ChunkPtr ask_for(const std::shared_ptr<ChunkedArray>& array, std::int64_t number);

 private:
  struct Asked {
    const ChunkedArray* array;
    std::int64_t number;
    std::shared_ptr<ChunkPtr> chunk;  ///< Held here, since a small cache may let go of it.
    ChunkWish wish;
    bool is_wanted;
  };

  std::list<Asked> asked_;
  bool is_missing_ = false;
  bool has_missed_ = false;
};

}  // namespace voxscope
