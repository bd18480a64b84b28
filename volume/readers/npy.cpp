#include <algorithm>

#include "volume/readers/array_shape.hpp"
#include "volume/readers/npy_header.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {

Volume read_npy(const ReadRequest& request) {
  const std::shared_ptr<Storage> file = Storage::map_file(request.path);
  NpyHeader header = parse_npy_header(read_head(*file, max_npy_header));
  if (header.shape.empty()) refuse("it holds a single number, not an array");
  if (!header.fortran_order) std::ranges::reverse(header.shape);

  Volume volume;
  volume.layout = layout_of_shape(header.shape, header.dtype);
  volume.layout.byte_order = header.byte_order;
  read_payload(volume, {payload_at(*file, header.data_offset)}, request);
  return volume;
}

}  // namespace voxscope
