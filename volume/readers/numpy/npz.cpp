// NumPy's zip files of arrays. The members' voxels go through read_payload(), which maps a stored
// one.
#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/numpy/npy_header.hpp"
#include "volume/readers/zip_members.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope {
namespace {

NpyHeader header_of(const ZipMember& member, const MappedFile& file) {
  const auto start = static_cast<std::size_t>(member.start_in(file));
  if (!member.is_deflated) return parse_npy_header(file.text().substr(start, max_npy_header));
  std::string head(max_npy_header, '\0');
  head.resize(
      static_cast<std::size_t>(Decompressor::bare_deflate(file.bytes().subspan(start), member.crc)
                                   ->read(std::as_writable_bytes(std::span(head)))));
  return parse_npy_header(head);
}

Plan plan_npz(const ReadRequest& request) {
  const auto file = map_file(request.path);
  allow_work_on(file->size());
  std::string key = request.dataset;
  if (key.ends_with(".npy")) key.resize(key.size() - 4);

  std::vector<NamedArray> arrays;
  std::vector<std::pair<ZipMember, NpyHeader>> readable;
  std::vector<std::string> problems;
  for (ZipMember& member : zip_members(request.path)) {
    if (!member.name.ends_with(".npy")) continue;
    member.name.resize(member.name.size() - 4);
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
  const auto& [member, header] = readable[choose_array(arrays, listing, key, "arrays")];
  Plan plan{.volume = describe_npy(header)};
  plan.volume.choices = listing.choices;
  for (const std::string& problem : problems)
    plan.volume.notices.warn(Code::left_out, "Its {}. It is left out.", problem);
  const std::int64_t needed = checked_sum({header.data_offset, span_bytes(plan.volume.layout)});
  if (needed > member.size) {
    refuse("truncated, or the header is wrong: {} needs {} bytes, but its array {} has {}",
           describe(plan.volume.layout), needed, excerpt(member.name), member.size);
  }
  plan.payloads = {{.file = request.path,
                    .encoding = member.is_deflated ? Encoding::bare_deflate : Encoding::raw,
                    .start = member.start_in(*file),
                    .skip = header.data_offset,
                    .may_go_on = !member.is_deflated,
                    .crc = member.crc}};
  return plan;
}

}  // namespace

extern "C" const WorkerFormat voxscope_npz{.plan = plan_npz};

}  // namespace voxscope
