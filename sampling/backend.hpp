// A back end is a device that holds textures and images, and runs jobs on them.
#pragma once

#include "base/progress.hpp"
#include "sampling/image.hpp"
#include "sampling/kernel_run.hpp"
#include "sampling/launch/copy.hpp"
#include "sampling/rays/ray_job.hpp"
#include "sampling/slices/blend_job.hpp"
#include "sampling/texture_data.hpp"

namespace voxscope {

/// The back end could not do something; another may.
class BackendError : public std::runtime_error {
 public:
  BackendError(const std::string& message, bool sticky)
      : std::runtime_error(message), is_sticky(sticky) {}

  bool is_sticky;  ///< Nothing will work on this back end again.
};

/// What cudaMalloc3D gives rows of this many bytes on most GPUs.
constexpr std::int64_t usual_pitch(std::int64_t row_bytes) {
  return divide_up(row_bytes, 512) * 512;
}

class Backend;

/// Texels that a back end holds. It never changes, so any thread may use it.
class Texture : Immovable {
 public:
  explicit Texture(std::shared_ptr<Backend> backend) : backend_(std::move(backend)) {}
  virtual ~Texture() = default;

  [[nodiscard]] Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<Backend> backend_;
};

/// A GL texture that a back end has registered, and can fill without a copy through the host.
class SharedImage : Immovable {
 public:
  virtual ~SharedImage() = default;
};

/// An image, and the GL texture whose top left corner it goes to.
struct Handover {
  Image image;
  SharedImage* target;
};

/// A buffer that another process has on a GPU.
class ImportedMemory : Immovable {
 public:
  virtual ~ImportedMemory() = default;

  /// Of its first bytes; bfloat16 becomes float32. Null if the GPU has no room.
  [[nodiscard]] virtual std::shared_ptr<const Storage> copy_on_gpu(std::int64_t bytes,
                                                                   bool is_bfloat16) const = 0;
  virtual void download(std::span<std::byte> out) const = 0;
};

/// Any thread may call it, and several at once, but for the three calls that involve OpenGL. A call
/// returns when its work is done, unless it gives a KernelRun. Textures and images must be its own,
/// and descriptors and launches valid.
class Backend : public std::enable_shared_from_this<Backend>, Immovable {
 public:
  explicit Backend(MemoryPool::Allocate allocate) : pool_(std::move(allocate)) {}
  virtual ~Backend() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// "NVIDIA H100", or "AVX2, 8 threads".
  [[nodiscard]] virtual std::string device() const = 0;
  /// Lines for `doctor`.
  [[nodiscard]] virtual std::vector<std::string> details() const { return {}; }
  [[nodiscard]] virtual DeviceLimits limits() const { return {}; }
  /// Of the device, in bytes; empty if it has no memory of its own.
  [[nodiscard]] virtual std::optional<std::int64_t> free_memory() const { return std::nullopt; }
  /// The pitch that cudaMalloc3D gives rows of this many bytes.
  [[nodiscard]] virtual std::int64_t pitch_for(std::int64_t row_bytes) const {
    return usual_pitch(row_bytes);
  }

  /// Throws BackendError if it does not fit.
  virtual std::unique_ptr<Texture> upload(const TextureData& data, Progress& progress) = 0;
  virtual Image make_image(int width, int height) {
    Image image{.width = width, .height = height};
    image.pixels = room_for<std::uint32_t>(image.size());
    return image;
  }
  virtual std::vector<std::uint32_t> download(const Image& image) = 0;

  virtual std::vector<Results> sample(const Texture& texture, const Descriptor& descriptor,
                                      std::span<const Arguments> calls) = 0;
  /// These three fill images of the job's size.
  virtual KernelRun slice(const Texture& texture, const SliceJob& job, const Image& values,
                          Progress& progress) = 0;
  /// There is a texture for each of the job's layers. `depths` may be without pixels.
  virtual KernelRun render(std::span<const Texture* const> textures, const RayJob& job,
                           const Image& pixels, const Image& depths, Progress& progress) = 0;
  virtual KernelRun blend(const BlendJob& job, std::span<const LayerImages> layers,
                          const Image& colours) = 0;
  /// Runs exactly the launch given; see launch_to_run().
  virtual CopyResult copy(const Texture& texture, const CopyJob& job, Progress& progress) = 0;
  /// Empty without a GPU.
  virtual std::optional<KernelTiming> time_copy(const Texture& /*texture*/,
                                                const CopyJob& /*job*/) {
    return std::nullopt;
  }

  /// By the file descriptor that the other process has exported. Throws BackendError if it cannot.
  virtual std::unique_ptr<ImportedMemory> import_memory(int /*file*/, std::int64_t /*size*/) {
    throw BackendError("this back end does not share memory with other processes", false);
  }

  /// Registers an RGBA8 texture of the current GL context. Throws BackendError if it cannot.
  virtual std::unique_ptr<SharedImage> share(unsigned /*gl_texture*/) {
    throw BackendError("this back end does not share images with OpenGL", false);
  }
  /// Returns at once. A GPU that has been running OpenGL takes 0.2 ms to turn to CUDA, and can do
  /// so while the caller works out what to draw.
  virtual void expect_work() {}
  /// All at once, since a GPU is slow to turn from CUDA to OpenGL and back.
  virtual void hand_over(std::span<const Handover> /*images*/) {}

  /// From a pool of the device's memory.
  template <class T>
  std::shared_ptr<T> room_for(std::size_t count) {
    return std::static_pointer_cast<T>(pool_.take(count * sizeof(T)));
  }

 private:
  MemoryPool pool_;
};

}  // namespace voxscope
