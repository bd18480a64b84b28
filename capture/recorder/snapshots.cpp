#include "capture/recorder/snapshots.hpp"

#include "capture/file/hashes.hpp"

namespace voxscope::capture {
namespace {

/// Returns whether `take` has accepted them all.
bool for_each_piece(Gpu& gpu, const LiveMemory& live,
                    const std::function<bool(std::string_view)>& take) {
  bool is_taken = true;
  std::string piece;
  gpu.read(live, [&](std::string_view bytes) {
    while (is_taken && !bytes.empty()) {
      const std::string_view part = bytes.substr(0, piece_size - piece.size());
      bytes.remove_prefix(part.size());
      if (part.size() == piece_size) {
        is_taken = take(part);
      } else if (piece.append(part).size() == piece_size) {
        is_taken = take(std::exchange(piece, {}));
      }
    }
    return is_taken;
  });
  return is_taken && (piece.empty() || take(piece));
}

}  // namespace

Snapshots::Snapshots(Journal& journal, std::int64_t budget)
    : journal_(&journal),
      budget_(budget),
      left_to_save_(budget - budget / 8),
      left_to_read_(budget * reads_for_each_saved_byte),
      fresh_left_to_read_(left_to_read_) {}

bool Snapshots::add_piece(std::string_view bytes, Content& content) {
  const Hash hash = content.pieces.emplace_back(hash_of_piece(bytes));
  if (pieces_.contains(hash)) return true;
  left_to_save_ -= std::ssize(bytes);
  if (left_to_save_ < 0) return false;
  pieces_.insert(hash);
  MemoryPiece piece{.hash = hash, .bytes = std::string(bytes)};
  journal_->write(piece);
  return true;
}

Hash Snapshots::add_content(Content& content, bool fits) {
  if (!fits) {
    journal_->note(Gap::Kind::over_budget);
    return 0;
  }
  content.hash = hash_of_content(content.pieces);
  if (contents_.insert(content.hash).second) journal_->write(content);
  return content.hash;
}

Hash Snapshots::save(Gpu& gpu, const LiveMemory& live) {
  if (live.memory.size == 0) return 0;
  Content content;
  if (is_spent() || live.memory.size > budget_) return add_content(content, false);
  left_to_read_ -= live.memory.size;
  return add_content(content, for_each_piece(gpu, live, [&](std::string_view piece) {
                       return add_piece(piece, content);
                     }));
}

Hash Snapshots::save(std::string_view bytes) {
  Content content;
  bool fits = std::ssize(bytes) <= left_to_save_;
  for (std::size_t at = 0; fits && at < bytes.size(); at += piece_size)
    fits = add_piece(bytes.substr(at, piece_size), content);
  return add_content(content, fits);
}

Hash Snapshots::save_past_budget(std::string_view bytes) {
  const std::int64_t left = std::exchange(left_to_save_, largest_size);
  const Hash hash = save(bytes);
  left_to_save_ = left;
  return hash;
}

Hash Snapshots::hash_of_fresh(Gpu& gpu, const LiveMemory& live) {
  if (is_spent() || live.memory.size > std::min(budget_, fresh_left_to_read_)) return 0;
  fresh_left_to_read_ -= live.memory.size;
  std::vector<Hash> pieces;
  for_each_piece(gpu, live, [&](std::string_view piece) {
    pieces.push_back(hash_of_piece(piece));
    return true;
  });
  return hash_of_content(pieces);
}

}  // namespace voxscope::capture
