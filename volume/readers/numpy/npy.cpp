#include "volume/readers/numpy/npy_header.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {

Volume read_npy(const ReadRequest& request) {
  const auto file = map_file(request.path);
  const NpyHeader header = parse_npy_header(read_head(*file, max_npy_header));
  Volume volume = describe_npy(header);
  read_payload(volume, {payload_at(*file, header.data_offset)}, request);
  return volume;
}

}  // namespace voxscope
