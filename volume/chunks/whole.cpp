#include "volume/chunks/whole.hpp"

#include <numeric>

#include "base/os/system.hpp"
#include "volume/chunks/cache.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t most_chunks = 1 << 22;
constexpr std::int64_t most_bytes_from_a_server = 256 << 20;

}  // namespace

bool is_worth_reading_whole(const ChunkedArray& array) {
  const ChunkGrid& grid = array.grid();
  return cache::has_room_for(grid.bytes()) && grid.count() <= most_chunks &&
         (!array.is_remote() || (grid.bytes() <= most_bytes_from_a_server && grid.count() <= 4096));
}

ChunkWish wish_for_whole(const std::shared_ptr<ChunkedArray>& array, Urgency urgency) {
  const ChunkGrid& grid = array->grid();
  if (grid.bytes() > physical_memory() || grid.count() > most_chunks) {
    refuse_file(
        array->path,
        "this needs all of it in memory, and its {} bytes in {} chunks are over the limit of "
        "this machine's memory, {} bytes, or of {} chunks{}",
        grid.bytes(), grid.count(), physical_memory(), most_chunks,
        array->coarser.empty() ? "" : ". --level chooses a smaller copy");
  }
  array->start_whole();
  std::vector<std::int64_t> all(static_cast<std::size_t>(grid.count()));
  std::iota(all.begin(), all.end(), 0);
  return {array, std::move(all), urgency};
}

VoxelView read_whole(VoxelView view, Progress& progress) {
  view.storage = read_whole(Volume{.storage = view.storage}, progress).storage;
  return view;
}

Volume as_whole(Volume volume) {
  const std::shared_ptr<ChunkedArray> array = chunks_of(*volume.storage);
  volume.storage = array->whole();
  if (const auto notice = array->notice()) volume.notices.add(*notice);
  return volume;
}

Volume read_whole(Volume volume, Progress& progress) {
  const std::shared_ptr<ChunkedArray> array = chunks_of(*volume.storage);
  if (!array) return volume;
  wish_for_whole(array, Urgency::one_pass).wait_and_report(progress);
  return as_whole(std::move(volume));
}

}  // namespace voxscope
