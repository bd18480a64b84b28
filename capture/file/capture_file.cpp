#include "capture/file/capture_file.hpp"

#include <zstd.h>

#include "base/error.hpp"
#include "capture/file/capture_version_1.hpp"
#include "capture/file/hashes.hpp"

namespace voxscope::capture {
namespace {

constexpr std::array<char, 8> magic{'\x89', 'V', 'X', 'C', 'A', 'P', '\r', '\n'};
constexpr std::size_t largest_index = std::size_t{1} << 31;

/// Little-endian.
struct FileHeader {
  std::array<char, 8> start = magic;
  std::uint64_t version = file_version;
  std::uint64_t size = 0;
  std::uint64_t index_offset = 0;
  std::uint64_t checksum = 0;  ///< XXH3 of all that follows, with the index's offset as its seed.
};
static_assert(std::endian::native == std::endian::little);

std::uint64_t checksum_of(std::string_view file, const FileHeader& header) {
  return XXH3_64bits_withSeed(file.data() + sizeof header, file.size() - sizeof header,
                              header.index_offset);
}

std::size_t append_compressed(std::string& file, std::string_view bytes, int level) {
  const std::size_t start = file.size();
  file.resize(start + ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress(file.data() + start, file.size() - start, bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size) != 0) refuse("cannot compress the capture: {}", ZSTD_getErrorName(size));
  file.resize(start + size);
  return size;
}

std::string decompressed(std::string_view frame, std::size_t largest) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes(size <= largest ? size : 0, 0);
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size ||
      size > largest)
    refuse("it is damaged: a part of it cannot be decompressed");
  return bytes;
}

FileHeader checked_header(std::string_view file) {
  FileHeader header;
  if (!file.starts_with(std::string_view(magic.data(), std::min(magic.size(), file.size()))))
    refuse("it is not a capture");
  if (file.size() < sizeof header) refuse("it is cut short: it has only {} bytes", file.size());
  file.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.version < 1 || header.version > file_version)
    refuse("it is a capture of version {}, and this voxscope reads versions 1 to {}",
           header.version, file_version);
  if (file.size() < header.size)
    refuse("it is cut short: it has {} of its {} bytes", file.size(), header.size);
  if (file.size() > header.size || header.index_offset < sizeof header ||
      header.index_offset > header.size || checksum_of(file, header) != header.checksum)
    refuse("it is damaged: its bytes do not match its checksum");
  return header;
}

}  // namespace

FileWriter::FileWriter() : file_(sizeof(FileHeader), 0) {}

void FileWriter::add_file(std::shared_ptr<const Storage> file,
                          const std::function<void(Record&)>& change) {
  const FileReader reader(std::move(file), [&](Record record) {
    change(record);
    add_to_index(record);
  });
  for (const auto& [hash, frame] : reader.frames()) {
    if (!known_pieces_.insert(hash).second) continue;
    pieces_.push_back({hash, frame.size()});
    file_ += frame;
  }
}

Hash FileWriter::add_piece(std::string bytes) {
  const Hash hash = hash_of_piece(bytes);
  add(MemoryPiece{hash, std::move(bytes)});
  return hash;
}

Hash FileWriter::add_content(std::vector<Hash> pieces) {
  const Hash hash = hash_of_content(pieces);
  if (added_contents_.insert(hash).second) add(Content{hash, std::move(pieces)});
  return hash;
}

void FileWriter::add(Record record) {
  const MemoryPiece* piece = std::get_if<MemoryPiece>(&record);
  if (piece == nullptr) {
    add_to_index(record);
  } else if (known_pieces_.insert(piece->hash).second) {
    pieces_.push_back({piece->hash, append_compressed(file_, piece->bytes, 1)});
  }
}

std::string FileWriter::finish() && {
  FileHeader header{.index_offset = file_.size()};
  append_compressed(file_, Wire<true>()(pieces_).bytes() + records_.bytes(), 9);
  header.size = file_.size();
  header.checksum = checksum_of(file_, header);
  file_.replace(0, sizeof header, reinterpret_cast<const char*>(&header), sizeof header);
  return std::move(file_);
}

void FileReader::read_index(auto wire, std::string_view frames,
                            const std::function<void(Record)>& take) {
  std::vector<std::array<std::uint64_t, 2>> pieces;
  wire.whole(pieces);
  for (const auto& [hash, size] : pieces) {
    if (size > frames.size()) throw GarbledBytes();
    pieces_[hash] = frames.substr(0, size);
    frames.remove_prefix(size);
  }
  while (!wire.is_at_end()) {
    Record record;
    wire.whole(record);
    take(std::move(record));
  }
}

FileReader::FileReader(std::shared_ptr<const Storage> file,
                       const std::function<void(Record)>& take) try
    : file_(std::move(file)) {
  const FileHeader header = checked_header(file_->text());
  const std::string index = decompressed(file_->text().substr(header.index_offset), largest_index);
  const std::string_view frames =
      file_->text().substr(0, header.index_offset).substr(sizeof header);
  if (header.version == 1) {
    read_index(Version1Wire(index), frames, take);
  } else {
    read_index(IndexWire<false>(index), frames, take);
  }
} catch (const GarbledBytes& error) {
  refuse("it is damaged: {}", error.what());
}

std::string FileReader::piece(Hash hash) const {
  const auto found = pieces_.find(hash);
  if (found == pieces_.end()) refuse("it is damaged: a piece of its memory is missing");
  std::string bytes = decompressed(found->second, piece_size);
  file_->check_intact();
  return bytes;
}

}  // namespace voxscope::capture
