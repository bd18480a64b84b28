#include "cuda/cuda_texture.hpp"

#include <algorithm>

namespace voxscope::cuda {

std::shared_ptr<const BoundTexture> CudaTexture::bind(const Descriptor& descriptor) const {
  constexpr std::size_t most_kept = 16;  // The gallery alone uses eight.
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find_if(objects_, [&](const auto& object) {
    return same_descriptor(object->descriptor, descriptor);
  });
  if (found == objects_.end()) {
    TextureObject owner = memory_.make_object(descriptor);
    const BoundTexture bound{.object = owner.get(),
                             .result_type = result_type(resource_.type, descriptor.read_mode),
                             .kind = resource_.kind,
                             .channels = resource_.channels,
                             .channel = channel_};
    found = objects_.insert(found,
                            std::make_shared<Object>(Object{descriptor, std::move(owner), bound}));
    if (objects_.size() > most_kept) objects_.pop_front();
  }
  return {*found, &(*found)->bound};
}

SkipCopy CudaTexture::copy_of(const std::shared_ptr<const SkipGrid>& grid,
                              const std::function<SkipCopy(const SkipGrid&)>& upload) const {
  if (!grid) return {};
  std::unique_lock lock(mutex_);
  if (skip_.first == grid) return skip_.second;
  lock.unlock();
  SkipCopy copy = upload(*grid);
  // Before another thread's stream can use it.
  synchronize("copying to the GPU");
  lock.lock();
  skip_ = {grid, copy};
  return copy;
}

}  // namespace voxscope::cuda
