#pragma once

#include "sampling/copy.hpp"
#include "sampling/ray_job.hpp"
#include "volume/progress.hpp"

namespace voxscope {

/// The back end could not do something; another may.
class BackendError : public std::runtime_error {
 public:
  BackendError(const std::string& message, bool sticky)
      : std::runtime_error(message), is_sticky(sticky) {}

  bool is_sticky;  ///< Nothing will work on this back end again.
};

/// A GL texture that a back end has registered, and can write without a copy through the host.
class SharedImage {
 public:
  SharedImage() = default;
  SharedImage(const SharedImage&) = delete;
  SharedImage& operator=(const SharedImage&) = delete;
  virtual ~SharedImage() = default;
};

/// Where a job's pixels go: `shared` if it is set, else `host`, with the top row first.
struct ImageTarget {
  std::span<std::uint32_t> host;
  SharedImage* shared = nullptr;
};

/// A volume on a back end. Any thread may call it. Descriptors and launches must be valid.
class Texture {
 public:
  Texture() = default;
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  virtual ~Texture() = default;

  /// The bits that tex3D returns at each coordinate.
  virtual std::vector<std::uint32_t> sample(const Descriptor& descriptor,
                                            std::span<const Float3> coordinates) = 0;
  /// Says that this one sample will soon be asked for, perhaps again and again. A GPU takes it
  /// along with its next image, which spares it a turn from OpenGL to CUDA, and keeps the result.
  virtual void announce(const Descriptor& /*descriptor*/, Float3 /*coordinate*/) {}
  /// These two return the kernel's time in milliseconds.
  virtual double slice(const SliceJob& job, const ImageTarget& target) = 0;
  virtual double render(const RayJob& job, const ImageTarget& target, Progress& progress) = 0;
  /// Runs exactly the launch given; see launch_to_run().
  virtual CopyResult copy(const CopyJob& job, Progress& progress) = 0;
  /// Empty without a GPU.
  virtual std::optional<KernelTiming> time_copy(const CopyJob& /*job*/) { return std::nullopt; }
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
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
    constexpr std::int64_t usual_alignment = 512;
    return divide_up(row_bytes, usual_alignment) * usual_alignment;
  }

  /// Throws BackendError if the volume does not fit.
  virtual std::unique_ptr<Texture> upload(const VoxelView& view, Progress& progress) = 0;
  /// Registers an R32UI texture of the current GL context. Throws BackendError if it cannot.
  virtual std::unique_ptr<SharedImage> share(unsigned /*gl_texture*/) {
    throw BackendError("this back end does not share images with OpenGL", false);
  }
};

}  // namespace voxscope
