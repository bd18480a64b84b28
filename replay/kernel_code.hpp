#pragma once

#include <map>
#include <mutex>

#include "base/handles.hpp"
#include "capture/reading/cubin.hpp"
#include "replay/messages.hpp"

namespace voxscope::replay {

/// A kernel's machine code, and what that says about how its threads work together. It never
/// changes.
class KernelCode : Immovable {
 public:
  /// Throws InputError if the module has no such kernel.
  KernelCode(std::shared_ptr<const std::string> module, std::string_view symbol);

  /// Marks the accesses that their instructions make volatile or atomic.
  void mark_strong(Trace& trace) const;
  /// "blur.cu:12" or "near blur.cu:12", or empty without line information.
  [[nodiscard]] std::string place_of(const Trace& trace, const Access& access) const;

  std::shared_ptr<const std::string> bytes;
  capture::Hash hash;
  capture::Cubin cubin;
  /// The kernel, and then all that it may call.
  std::vector<capture::Cubin::Function> functions;
  bool has_fences = false;
  bool has_atomics = false;
  bool has_strong_accesses = false;
  bool uses_textures = false;  ///< Or surfaces. Other instructions may pass for such.
  bool syncs_warps = false;
  bool syncs_clusters = false;

 private:
  [[nodiscard]] std::string look_up_line(std::size_t function, std::uint32_t offset) const;
  /// Its function and its offset in that.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::uint32_t>> find(
      const Trace& trace, const Access& access) const;

  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::size_t, std::uint32_t>, std::string> known_places_;
};

}  // namespace voxscope::replay
