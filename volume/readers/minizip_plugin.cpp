// clang-format off
#include <mz.h>
#include <mz_strm.h>
#include <mz_strm_os.h>
#include <mz_zip.h>
// clang-format on

#include "volume/readers/zip_members.hpp"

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

std::vector<ZipMember> list_members(const Path& path) {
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

}  // namespace

extern "C" const Minizip voxscope_minizip{list_members};

}  // namespace voxscope
