// NumPy's zip files of arrays. minizip finds the members; their voxels go through read_payload(),
// which maps a stored one.
// clang-format off
#include <mz.h>
#include <mz_strm.h>
#include <mz_strm_os.h>
#include <mz_zip.h>
// clang-format on

#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/npy_header.hpp"
#include "volume/workers/plan.hpp"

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
  if (status != MZ_OK) refuse("truncated or corrupt: its list of arrays cannot be read");
}

struct Member {
  std::string name;
  Payload payload;
  std::int64_t size;
  bool is_readable;
};

std::vector<Member> members_of(const Path& path) {
  const Owned<void, close_stream> stream(mz_stream_os_create());
  const Owned<void, close_zip> zip(mz_zip_create());
  check(mz_stream_os_open(stream.get(), path.c_str(), MZ_OPEN_MODE_READ));
  check(mz_zip_open(zip.get(), stream.get(), MZ_OPEN_MODE_READ));
  std::vector<Member> members;
  for (std::int32_t status = mz_zip_goto_first_entry(zip.get()); status != MZ_END_OF_LIST;
       status = mz_zip_goto_next_entry(zip.get())) {
    check(status);
    mz_zip_file* entry = nullptr;
    check(mz_zip_entry_get_info(zip.get(), &entry));
    const std::string_view name = entry->filename;
    if (!name.ends_with(".npy")) continue;
    const bool is_deflated = entry->compression_method == MZ_COMPRESS_METHOD_DEFLATE;
    Member member{
        .name = std::string(name.substr(0, name.size() - 4)),
        .payload = {.file = path,
                    .encoding = is_deflated ? Encoding::bare_deflate : Encoding::raw,
                    .may_go_on = !is_deflated,
                    .crc = entry->crc},
        .size = entry->uncompressed_size,
        .is_readable = (is_deflated || entry->compression_method == MZ_COMPRESS_METHOD_STORE) &&
                       (entry->flag & MZ_ZIP_FLAG_ENCRYPTED) == 0};
    if (member.is_readable) {
      // Opening a member leaves the stream at its first byte.
      check(mz_zip_entry_read_open(zip.get(), 1, nullptr));
      member.payload.start = mz_stream_tell(stream.get());
      check(mz_zip_entry_close(zip.get()));
    }
    members.push_back(member);
  }
  return members;
}

NpyHeader header_of(const Member& member, const Storage& file) {
  if (!member.is_readable)
    refuse("it is encrypted, or compressed with another method than deflate");
  if (member.payload.start < 0 || member.payload.start > file.size()) refuse("truncated");
  const auto start = static_cast<std::size_t>(member.payload.start);
  if (member.payload.encoding == Encoding::raw)
    return parse_npy_header(file.text().substr(start, max_npy_header));
  std::string head(max_npy_header, '\0');
  head.resize(static_cast<std::size_t>(
      Decompressor::bare_deflate(file.bytes().subspan(start), member.payload.crc)
          ->read(std::as_writable_bytes(std::span(head)))));
  return parse_npy_header(head);
}

Plan plan_npz(const ReadRequest& request) {
  const std::shared_ptr<Storage> file = Storage::map_file(request.path);
  allow_work_on(file->size());
  std::string key = request.dataset;
  if (key.ends_with(".npy")) key.resize(key.size() - 4);

  std::vector<NamedArray> arrays;
  std::vector<std::pair<Member, NpyHeader>> readable;
  std::vector<std::string> problems;
  for (const Member& member : members_of(request.path)) {
    try {
      const NpyHeader& header = readable.emplace_back(member, header_of(member, *file)).second;
      arrays.push_back({member.name, header.shape, header.dtype, header.is_complex});
      if (header.fortran_order) std::ranges::reverse(arrays.back().lengths);
    } catch (const NotNumbers& error) {
      if (member.name == key) refuse("its array {}: {}", excerpt(member.name), error.what());
    } catch (const InputError& error) {
      problems.push_back(fmt::format("array {}: {}", excerpt(member.name), error.what()));
      if (member.name == key) refuse("its {}", problems.back());
    }
  }
  const auto is_image = [](const NamedArray& array) { return array.lengths.size() > 1; };
  if (!problems.empty() && std::ranges::none_of(arrays, is_image)) refuse("its {}", problems[0]);

  Volume listing;
  auto [member, header] = readable[choose_array(arrays, listing, key, "arrays")];
  Plan plan{.volume = describe_npy(header)};
  plan.volume.choices = listing.choices;
  for (const std::string& problem : problems)
    plan.volume.notices.push_back(fmt::format("Its {}. It is left out.", problem));
  const std::int64_t needed = checked_sum({header.data_offset, span_bytes(plan.volume.layout)});
  if (needed > member.size) {
    refuse("truncated, or the header is wrong: {} needs {} bytes, but its array {} has {}",
           describe(plan.volume.layout), needed, excerpt(member.name), member.size);
  }
  member.payload.skip = header.data_offset;
  plan.payloads = {member.payload};
  return plan;
}

}  // namespace

const WorkerFormat npz_format{.name = "npz", .plan = plan_npz};

}  // namespace voxscope
