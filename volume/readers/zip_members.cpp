#include "volume/readers/zip_members.hpp"

#include "base/os/plugin.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope {

std::int64_t ZipMember::start_in(const MappedFile& file) const {
  if (!is_readable) refuse("it is encrypted, or compressed with another method than deflate");
  // A header of this size ends with the lengths of a name and of extra fields, which follow it.
  constexpr std::int64_t fixed_size = 30;
  if (header < 0 || header > file.size() - fixed_size ||
      !file.text().substr(static_cast<std::size_t>(header)).starts_with("PK\3\4"))
    refuse("truncated or corrupt: it is not where the zip file's list says");
  const std::byte* lengths = file.data() + header + fixed_size - 4;
  const std::int64_t start =
      header + fixed_size + load<std::uint16_t>(lengths) + load<std::uint16_t>(lengths + 2);
  if (packed_size < 0 || size < 0 || packed_size > file.size() - start) refuse("truncated");
  return start;
}

std::vector<ZipMember> zip_members(const Path& path) {
  return plugin<Minizip>("minizip").list_members(path);
}

}  // namespace voxscope
