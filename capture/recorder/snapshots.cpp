#include "capture/recorder/snapshots.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace voxscope::capture {

Snapshots::Snapshots(Journal& journal, std::int64_t budget)
    : journal_(&journal),
      budget_(budget),
      left_to_save_(budget),
      left_to_read_(budget * reads_for_each_saved_byte) {}

bool Snapshots::add_piece(std::string_view bytes, Content& content) {
  const Hash hash = content.pieces.emplace_back(XXH3_64bits(bytes.data(), bytes.size()));
  if (pieces_.contains(hash)) return true;
  left_to_save_ -= std::ssize(bytes);
  if (left_to_save_ < 0) return false;
  pieces_.insert(hash);
  MemoryPiece piece{.hash = hash, .bytes = std::string(bytes)};
  journal_->write(piece);
  return true;
}

Hash Snapshots::save(Gpu& gpu, const LiveMemory& live) {
  if (live.memory.size == 0) return 0;
  Content content;
  bool fits = !is_spent() && live.memory.size <= budget_;
  if (fits) {
    left_to_read_ -= live.memory.size;
    std::string piece;
    gpu.read(live, [&](std::string_view bytes) {
      while (fits && !bytes.empty()) {
        const std::string_view part = bytes.substr(0, piece_size - piece.size());
        bytes.remove_prefix(part.size());
        if (part.size() == piece_size) {
          fits = add_piece(part, content);
        } else if (piece.append(part).size() == piece_size) {
          fits = add_piece(std::exchange(piece, {}), content);
        }
      }
      return fits;
    });
    fits = fits && (piece.empty() || add_piece(piece, content));
  }
  if (!fits) {
    journal_->note(Gap::Kind::over_budget);
    return 0;
  }
  content.hash = XXH3_64bits(content.pieces.data(), content.pieces.size() * sizeof(Hash)) | 1;
  if (contents_.insert(content.hash).second) journal_->write(content);
  return content.hash;
}

}  // namespace voxscope::capture
