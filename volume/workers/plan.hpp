// A format that another library parses is read by worker processes, so that a crash or a hang there
// costs only the worker, and Cancel always works. One worker reads the header and returns a plan.
// Any worker can then decode any chunk of that plan, in any order, into memory that it shares.
#pragma once

#include "volume/chunks/chunk.hpp"
#include "volume/labels/painter.hpp"
#include "volume/readers/payload.hpp"

namespace voxscope {

/// Where some chunks are stored: a DICOM frame, a TIFF page or an HDF5 dataset.
struct Piece {
  Path file;                          ///< Empty if it is left out, and is all zeros.
  std::int64_t index = 0;             ///< Which one in that file, as the format counts them,
  std::string dataset;                ///< or names them.
  std::optional<ValueScale> rescale;  ///< Decode to floats, with this applied.
};

/// An array that workers decode, with an equal run of its chunks in each piece.
struct PlannedArray {
  ChunkGrid grid;
  std::vector<Piece> pieces;

  [[nodiscard]] const Piece& piece_of(std::int64_t chunk) const {
    return pieces[static_cast<std::size_t>(chunk / (grid.count() / std::ssize(pieces)))];
  }
};

/// As a ChunkedArray::Level.
struct PlannedLevel {
  PlannedArray array;
  std::vector<double> scale;
  std::vector<double> offset;
};

/// The voxels come in one of three ways.
struct Plan : PlannedArray {
  Volume volume;                      ///< Without storage.
  std::vector<PlannedLevel> coarser;  ///< Of an array in pieces.
  std::vector<Payload> payloads;      ///< If they need no library.
  std::vector<SegmentRun> runs;       ///< If there are neither pieces nor payloads.
};

/// An open file, which a worker keeps for as long as pieces come from it.
class Decoder : Immovable {
 public:
  virtual ~Decoder() = default;

  /// The part of a chunk that lies in the array, with no gaps. Throws InputError.
  virtual void decode(const Piece& piece, const ChunkGrid& grid, std::int64_t chunk,
                      std::span<std::byte> out) = 0;

 protected:
  static void check_unchanged(bool fits_the_plan) {
    if (!fits_the_plan) refuse("it changed while it was being read");
  }
};

/// The object of a format's plugin.
struct WorkerFormat {
  Plan (*plan)(const ReadRequest& request);
  /// Null if its plans have no pieces.
  std::unique_ptr<Decoder> (*open)(const Path& file, const std::string& dataset) = nullptr;
};

/// With the plugin of that name. A volume with pieces is left in chunks, which as many workers as
/// help decode on demand.
Volume read_in_workers(const std::string& format, ReadRequest request);

/// Tells a worker that its next step is on this many bytes, which sets the memory and the processor
/// time that the step may take. Outside a worker it does nothing.
void allow_work_on(std::int64_t bytes);

}  // namespace voxscope
