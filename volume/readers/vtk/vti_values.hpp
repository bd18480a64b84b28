// The values of one array in a VTK XML file.
#pragma once

#include "base/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

enum class VtiEncoding : std::uint8_t { numbers, base64, raw };

struct VtiValues {
  std::string_view text;  ///< From their start on; it may go on after them.
  VtiEncoding encoding;
  ByteOrder byte_order;
  bool has_wide_sizes;          ///< The sizes before binary values take 64 bits, and not 32.
  std::string_view compressor;  ///< VTK's name for it, or empty.
};

/// `layout` is packed. Raw values lie in `file`, and stay there if `may_map`. Throws InputError.
VoxelView read_vti_values(const VtiValues& values, Layout layout,
                          const std::shared_ptr<MappedFile>& file, bool may_map,
                          Progress& progress);

}  // namespace voxscope
