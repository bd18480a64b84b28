// Volumes that another process has on the GPU, and that stay there.
#pragma once

#include "cuda/device.hpp"

namespace voxscope::cuda {

std::unique_ptr<ImportedMemory> import_memory(std::shared_ptr<Backend> backend, int file,
                                              std::int64_t size);

/// Fills one level of a texture, and waits. Returns false, with nothing done, unless its channels
/// are on the GPU in a layout that our kernels can read.
bool copy_within_gpu(std::span<const VoxelView> channels, int channel_count,
                     cudaMemcpy3DParms destination);

}  // namespace voxscope::cuda
