// One Zarr array: what its metadata says, and reading its chunks.
#pragma once

#include "volume/chunks/chunked_array.hpp"
#include "volume/readers/zarr/codecs.hpp"
#include "volume/readers/zarr/store.hpp"

namespace voxscope::zarr {

/// Many chunks in one file, with an index of where each lies.
struct Shards {
  PerAxis chunks;  ///< In a shard, along each axis.
  Steps index_steps;
  ByteOrder index_order = ByteOrder::little;
  bool has_index_at_end = true;
};

struct ZarrArray {
  std::string path;  ///< In its store.
  ChunkGrid grid;
  ZarrElement element;
  ByteBuffer fill;
  std::vector<std::size_t> stored_axes;  ///< In a chunk, slowest first.
  Steps steps;
  std::optional<Shards> shards;
  std::string key_prefix;  ///< A key is this, and then each index after the separator.
  char separator = '.';
  bool is_separator_stated = true;  ///< Early writers nested their chunks without saying so.
  bool is_n5 = false;  ///< Then keys list the fastest axis first, and chunks have headers.
  std::vector<std::string> axis_names;
};

/// From the bytes of one of an N5 array's blocks. Throws InputError.
Chunk decode_n5_block(const ZarrArray& array, std::int64_t number, ByteBuffer stored);

std::shared_ptr<ChunkedArray> open_array(const std::shared_ptr<Store>& store,
                                         const ZarrArray& array);

}  // namespace voxscope::zarr
