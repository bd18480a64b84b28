// A format that another library parses is read by worker processes, so that a crash or a hang there
// costs only the worker, and Cancel always works. One worker reads the header and returns a plan.
// Any worker can then decode any piece of that plan, in any order, into memory that all share.
#pragma once

#include "volume/readers/payload.hpp"

namespace voxscope {

/// The least that can be decoded by itself: a DICOM frame, a TIFF page, a slab of HDF5 chunks.
struct Piece {
  Path file;
  std::int64_t index = 0;   ///< Which one in that file, as the format counts them.
  std::int64_t offset = 0;  ///< Where in the shared memory its first plane goes.
  std::int64_t size = 0;    ///< Of a plane, in bytes.
  std::int64_t planes = 1;  ///< A colour page has several.
  std::int64_t plane_stride = 0;
  std::optional<ValueScale> rescale;  ///< Decode to float32, with this applied.
};

struct Plan {
  Volume volume;                  ///< Without storage.
  std::vector<Payload> payloads;  ///< If the voxels need no library.
  std::vector<Piece> pieces;      ///< Otherwise. Bytes that no piece covers are zero.
  std::string dataset;            ///< For the decoder.
};

/// An open file, which a worker keeps for as long as pieces come from it.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// `out` is the place of the first plane. Throws InputError.
  virtual void decode(const Piece& piece, std::byte* out) = 0;

 protected:
  static void check_unchanged(bool fits_the_plan) {
    if (!fits_the_plan) refuse("it changed while it was being read");
  }
};

struct WorkerFormat {
  std::string_view name;
  Plan (*plan)(const ReadRequest& request);
  /// Null if its plans have no pieces.
  std::unique_ptr<Decoder> (*open)(const Path& file, const std::string& dataset) = nullptr;
};

extern const WorkerFormat dicom_format;
extern const WorkerFormat hdf5_format;
extern const WorkerFormat metaimage_format;
extern const WorkerFormat npz_format;
extern const WorkerFormat nrrd_format;
extern const WorkerFormat tiff_format;

/// Plans and decodes the whole volume, on as many workers as help.
Volume read_in_workers(const WorkerFormat& format, ReadRequest request);

/// Tells a worker that its next step is on this many bytes, which sets the memory and the processor
/// time that the step may take. Outside a worker it does nothing.
void allow_work_on(std::int64_t bytes);

}  // namespace voxscope
