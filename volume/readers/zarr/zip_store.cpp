#include <libdeflate.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "base/text.hpp"
#include "volume/chunks/chunk.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/zarr/store.hpp"
#include "volume/readers/zip_members.hpp"

namespace voxscope::zarr {
namespace {

/// Where the store starts, since people often zip the folder and not its content.
std::string top_folder(const std::vector<ZipMember>& members) {
  std::map<std::ptrdiff_t, std::set<std::string>> by_depth;
  for (const ZipMember& member : members) {
    const Path path(member.name);
    if (const Path name = path.filename();
        name == "zarr.json" || name == ".zarray" || name == ".zgroup" || name == "attributes.json")
      by_depth[std::ranges::count(member.name, '/')].insert(path.parent_path());
  }
  if (by_depth.empty()) return "";
  const std::set<std::string>& highest = by_depth.begin()->second;
  if (highest.size() > 1) refuse("it holds {} Zarr stores; unpack it first", highest.size());
  return *highest.begin();
}

class ZipStore final : public Store {
 public:
  explicit ZipStore(const Path& path) : file_(map_file(path)) {
    std::vector<ZipMember> members = zip_members(path);
    for (ZipMember& member : members) std::ranges::replace(member.name, '\\', '/');
    top_ = top_folder(members);
    // What is written again is added at the end.
    for (const ZipMember& member : members) members_[member.name] = member;
  }

  std::optional<ByteBuffer> get(const std::string& key, const ByteRange& range,
                                const Progress& /*progress*/) override {
    const auto found = members_.find(joined(top_, key));
    if (found == members_.end()) return std::nullopt;
    const ZipMember& member = found->second;
    const auto packed = file_->bytes().subspan(static_cast<std::size_t>(member.start_in(*file_)),
                                               static_cast<std::size_t>(member.packed_size));
    const auto [offset, size] = range.within(member.is_deflated ? member.size : member.packed_size);
    const std::shared_ptr<const ByteBuffer> inflated =
        member.is_deflated ? inflate(member, packed) : nullptr;
    const std::byte* first = (inflated ? inflated->data() : packed.data()) + offset;
    ByteBuffer bytes(first, first + size);
    file_->check_intact();
    if (!inflated && size == member.size &&
        libdeflate_crc32(0, bytes.data(), bytes.size()) != member.crc)
      refuse("corrupt (wrong checksum)");
    // Or the pages of a large file would pile up beside the cache.
    if (++reads_ % 64 == 0) file_->release_before(file_->size());
    return bytes;
  }

  std::vector<std::string> folders_in(const std::string& path) override {
    const std::string folder = joined(top_, path);
    const std::string start = folder.empty() ? "" : folder + "/";
    std::set<std::string> names;
    for (auto member = members_.lower_bound(start);
         member != members_.end() && member->first.starts_with(start); ++member) {
      if (const std::size_t end = member->first.find('/', start.size()); end != std::string::npos)
        names.insert(member->first.substr(start.size(), end - start.size()));
    }
    return {names.begin(), names.end()};
  }

  bool has_numbered_key_below(const std::string& path) override {
    const std::string folder = joined(top_, path);
    const std::string start = folder.empty() ? "" : folder + "/";
    for (auto member = members_.lower_bound(start);
         member != members_.end() && member->first.starts_with(start); ++member) {
      if (!member->first.empty() && is_digit(member->first.back())) return true;
    }
    return false;
  }

 private:
  /// The last one is kept, since a shard is read in many parts.
  std::shared_ptr<const ByteBuffer> inflate(const ZipMember& member,
                                            std::span<const std::byte> packed) {
    if (const std::scoped_lock lock(mutex_); last_member_ == &member) return last_bytes_;
    if (member.size > std::min(max_chunk_bytes, best_deflate_ratio * (member.packed_size + 1)))
      refuse("it claims {} bytes once unpacked, which is too many", member.size);
    const auto bytes = std::make_shared<ByteBuffer>(member.size);
    const std::unique_ptr<Decompressor> stream = Decompressor::bare_deflate(packed, member.crc);
    std::byte beyond{};
    if (stream->read(*bytes) != member.size || stream->read({&beyond, 1}) != 0 ||
        !stream->complete())
      refuse("the compressed data is corrupt");
    const std::scoped_lock lock(mutex_);
    last_member_ = &member;
    return last_bytes_ = bytes;
  }

  std::shared_ptr<MappedFile> file_;
  std::string top_;
  std::map<std::string, ZipMember> members_;
  std::atomic<unsigned> reads_ = 0;
  std::mutex mutex_;
  const ZipMember* last_member_ = nullptr;
  std::shared_ptr<const ByteBuffer> last_bytes_;
};

}  // namespace

std::shared_ptr<Store> open_zip(const Path& path) { return std::make_shared<ZipStore>(path); }

}  // namespace voxscope::zarr
