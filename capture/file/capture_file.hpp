// The .vxcap file: a header, the pieces of memory, and then an index with all other records. Each
// piece and the index is a zstd frame. The index lists the pieces, and then the records follow.
#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "capture/file/records.hpp"

namespace voxscope::capture {

inline constexpr std::uint64_t file_version = 2;

template <bool Writing>
using IndexWire = Wire<Writing, WireLayout::tagged>;

class FileWriter {
 public:
  FileWriter();

  void add(Record record);
  /// All that another file holds, with a change to each record but for the pieces.
  void add_file(std::shared_ptr<const Storage> file, const std::function<void(Record&)>& change);
  /// These return the hash of what they add.
  Hash add_piece(std::string bytes);
  Hash add_content(std::vector<Hash> pieces);
  /// A Record, or a variant with the same first alternatives.
  void add_to_index(auto& record) { records_.whole(record); }
  /// The whole file.
  std::string finish() &&;

 private:
  std::string file_;
  std::unordered_set<Hash> known_pieces_;
  std::unordered_set<Hash> added_contents_;
  std::vector<std::array<std::uint64_t, 2>> pieces_;  ///< Hash and compressed size, in order.
  IndexWire<true> records_;
};

/// It never changes, so any thread may use it. Everything throws InputError for a damaged file.
class FileReader {
 public:
  /// It checks every byte, and hands over the records but for the pieces.
  FileReader(std::shared_ptr<const Storage> file, const std::function<void(Record)>& take);

  [[nodiscard]] std::string piece(Hash hash) const;
  /// Each piece as it lies in the file.
  [[nodiscard]] const std::unordered_map<Hash, std::string_view>& frames() const { return pieces_; }

 private:
  void read_index(auto wire, std::string_view frames, const std::function<void(Record)>& take);

  std::shared_ptr<const Storage> file_;
  std::unordered_map<Hash, std::string_view> pieces_;
};

}  // namespace voxscope::capture
