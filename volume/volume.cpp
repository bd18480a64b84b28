#include "volume/volume.hpp"

#include <algorithm>

#include "volume/dtype_visit.hpp"

namespace voxscope {
namespace {

std::shared_ptr<const Storage> copy_of(std::span<const std::byte> bytes) {
  const auto storage = allocate(std::ssize(bytes));
  std::ranges::copy(bytes, storage->data());
  return storage;
}

}  // namespace

VoxelView Volume::view(std::int64_t frame, std::int64_t component) const {
  if (frame < 0 || frame >= layout.frames) {
    refuse_file(name, "there is no frame {}; they run from 0 to {}", frame, layout.frames - 1);
  }
  if (component < 0 || component >= layout.components) {
    refuse_file(name, "there is no component {}; they run from 0 to {}", component,
                layout.components - 1);
  }
  VoxelView view{.storage = storage, .layout = layout, .scale = scale};
  view.layout.offset += frame * layout.frame_stride + component * layout.component_stride;
  view.layout.frames = 1;
  view.layout.components = 1;
  return view;
}

Volume make_volume(const Int3& dims, DType dtype, std::span<const double> values) {
  Volume volume;
  volume.layout = packed_layout(dims, dtype);
  if (std::ssize(values) != voxel_count(dims)) {
    refuse("{} values do not fill {}", values.size(), dims_text(dims));
  }
  const auto storage = allocate(span_bytes(volume.layout));
  std::byte* next = storage->data();
  for (const double value : values) {
    if (!fits(dtype, value)) refuse("{} does not fit in {}", value, name_of(dtype));
    store(next, dtype, value);
    next += size_of(dtype);
  }
  volume.storage = storage;
  return volume;
}

Volume volume_of_bytes(const Int3& dims, DType dtype, std::span<const std::byte> bytes) {
  Volume volume;
  volume.layout = packed_layout(dims, dtype);
  if (std::ssize(bytes) != span_bytes(volume.layout)) {
    refuse("{} bytes do not fill {}", bytes.size(), describe(volume.layout));
  }
  volume.storage = copy_of(bytes);
  return volume;
}

Volume snapshot(Volume volume) {
  const std::shared_ptr<const Storage> original = volume.storage;
  if (dynamic_cast<const MappedFile*>(original.get()) == nullptr) return volume;
  volume.storage = copy_of(original->bytes());
  original->check_intact();
  return volume;
}

}  // namespace voxscope
