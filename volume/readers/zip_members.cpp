#include "volume/readers/zip_members.hpp"

// clang-format off
#include <mz.h>
#include <mz_strm.h>
#include <mz_strm_os.h>
#include <mz_zip.h>
// clang-format on

#include "volume/dtype_visit.hpp"

namespace voxscope {
namespace {

void close_stream(void* stream) {
  mz_stream_os_close(stream);
  mz_stream_os_delete(&stream);
}

void close_zip(void* zip) {
  mz_zip_close(zip);
  mz_zip_delete(&zip);
}

void check(std::int32_t status) {
  if (status != MZ_OK)
    refuse("truncated or corrupt: the zip file's list of contents cannot be read");
}

}  // namespace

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
  const Owned<void, close_stream> stream(mz_stream_os_create());
  const Owned<void, close_zip> zip(mz_zip_create());
  check(mz_stream_os_open(stream.get(), path.c_str(), MZ_OPEN_MODE_READ));
  check(mz_zip_open(zip.get(), stream.get(), MZ_OPEN_MODE_READ));
  std::vector<ZipMember> members;
  for (std::int32_t status = mz_zip_goto_first_entry(zip.get()); status != MZ_END_OF_LIST;
       status = mz_zip_goto_next_entry(zip.get())) {
    check(status);
    mz_zip_file* entry = nullptr;
    check(mz_zip_entry_get_info(zip.get(), &entry));
    const bool is_deflated = entry->compression_method == MZ_COMPRESS_METHOD_DEFLATE;
    members.push_back(
        {.name = entry->filename,
         .header = entry->disk_offset,
         .packed_size = entry->compressed_size,
         .size = entry->uncompressed_size,
         .crc = entry->crc,
         .is_deflated = is_deflated,
         .is_readable = (is_deflated || entry->compression_method == MZ_COMPRESS_METHOD_STORE) &&
                        (entry->flag & MZ_ZIP_FLAG_ENCRYPTED) == 0});
  }
  // Or chunks that a damaged list has lost would read as fill values.
  std::uint64_t stated = 0;
  check(mz_zip_get_number_entry(zip.get(), &stated));
  check(stated % 65536 == members.size() % 65536 || stated == 65535 ? MZ_OK : MZ_FORMAT_ERROR);
  return members;
}

}  // namespace voxscope
