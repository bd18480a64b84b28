#pragma once

#include "capture/capture.hpp"
#include "replay/kernel_code.hpp"

namespace voxscope::replay {

struct SavedMemory {
  capture::Memory memory;
  std::string label;
  std::function<void(std::byte*)> read;  ///< Its content before the launch.
  capture::Hash before = 0;              ///< These are 0 unless they are in a capture.
  capture::Hash after = 0;
  bool is_in_module = false;
};

/// All that it takes to run a launch again. A shared one never changes.
struct SavedLaunch {
  capture::Kernel kernel;
  std::shared_ptr<const KernelCode> code;
  KernelCall call;
  std::vector<SavedMemory> memories;
  std::vector<capture::TextureObject> textures;
  std::vector<std::string> unsaved;  ///< The labels of memory that it may use.
  bool has_stored_pointers = false;
  /// A pointer into a pool may be meant for the array beside the one that it lies in.
  bool has_doubtful_parts = false;
  bool is_spaced = false;  ///< As in StageRequest.

  /// Among `memories`.
  [[nodiscard]] std::optional<std::size_t> index_of(capture::Id memory) const;
};
using SavedLaunchPtr = std::shared_ptr<const SavedLaunch>;

/// Empty if it can be replayed.
std::string why_not_replayable(const capture::Capture& capture, std::size_t event);

/// `known` spares reading the code again. Throws InputError.
SavedLaunch saved_launch(const std::shared_ptr<const capture::Capture>& capture, std::size_t event,
                         std::shared_ptr<const KernelCode> known = nullptr);

}  // namespace voxscope::replay
