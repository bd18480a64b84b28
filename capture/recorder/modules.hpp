#pragma once

#include <cuda.h>

#include <mutex>
#include <thread>

#include "capture/reading/cubin.hpp"
#include "capture/recorder/resources.hpp"

namespace voxscope::capture {

struct LiveModule {
  struct Variable {
    LiveMemory live;
    bool is_constant = false;
  };

  LiveModule(std::uint32_t given_id, std::string_view bytes) : id(given_id), code(bytes) {}

  /// It must be of the current context.
  const std::vector<Variable>& variables();

  std::uint32_t id;  ///< CUPTI's.
  std::string code;
  Cubin cubin{code};
  std::thread::id loader = std::this_thread::get_id();
  CUmodule handle = nullptr;  ///< Once that is known.
  Hash saved_code = 0;

 private:
  std::optional<std::vector<Variable>> variables_;
};

/// The code that the driver has loaded. CUPTI hands it over in the middle of any call, the
/// recorder's own too, so this has a lock of its own, which is never held across a call.
class Modules {
 public:
  void add(std::uint32_t id, std::string_view code);
  void remove(std::uint32_t id);
  /// CUPTI does not name a module's handle, so this gives it to what this thread has loaded last.
  void name_last(CUmodule handle);
  /// Null if its code is not known.
  std::shared_ptr<LiveModule> holding(CUfunction function, std::string_view symbol);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<LiveModule>> loaded_;
  std::size_t bytes_ = 0;
};

}  // namespace voxscope::capture
