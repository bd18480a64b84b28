// One line from a CUDA program to a live view:
//
//   voxscope::show("density", pointer, {width, height, depth});
//
// The first call opens a window, which outlives the program. Each name is a layer, and a call with
// the same name updates it. It needs C++17 and Linux, and links to nothing of voxscope's or CUDA's.
//
// Any thread may call these. They never throw: they print what is wrong, and return false. They
// also return false, without a word, once the window has been closed.
#pragma once

#include <cstdio>
#include <set>
#include <sstream>

#include "voxscope/show/element.hpp"
#include "voxscope/show/host_array.hpp"
#include "voxscope/show/viewer.hpp"

#if __has_include(<cuda.h>) && __has_include(<driver_types.h>)
#include <driver_types.h>

#include "voxscope/show/textures.hpp"
#define VOXSCOPE_SHOW_VARIANT with_cuda
#define VOXSCOPE_SHOW_HAS_CUDA
#else
#define VOXSCOPE_SHOW_VARIANT without_cuda
struct CUstream_st;
#endif

// The CMake package sets it to the viewer that it was installed with.
#ifndef VOXSCOPE_VIEWER
#define VOXSCOPE_VIEWER "voxscope"
#endif

namespace voxscope {

/// In elements, and never in bytes.
struct ShowSize {
  template <class Width, class Height = int, class Depth = int,
            class = std::enable_if_t<std::is_integral_v<Width> || std::is_enum_v<Width>>>
  ShowSize(Width along_x, Height along_y = 1, Depth along_z = 1)
      : width(static_cast<std::int64_t>(along_x)),
        height(static_cast<std::int64_t>(along_y)),
        depth(static_cast<std::int64_t>(along_z)) {}
#ifdef VOXSCOPE_SHOW_HAS_CUDA
  ShowSize(const cudaExtent& extent) : ShowSize(extent.width, extent.height, extent.depth) {
    // An array's extent has 0 for an axis that it lacks.
    height = std::max<std::int64_t>(height, 1);
    depth = std::max<std::int64_t>(depth, 1);
  }
  template <class Dim3, class = std::enable_if_t<std::is_same_v<Dim3, dim3>>>
  ShowSize(const Dim3& size) : ShowSize(size.x, size.y, size.z) {}
#endif

  std::int64_t width;
  std::int64_t height;
  std::int64_t depth;
};

struct ShowOptions {
  CUstream_st* stream = nullptr;    ///< GPU memory is copied after what is queued here.
  std::array<double, 3> spacing{};  ///< A voxel's size along x, y and z.
  bool labels = false;
  std::size_t pitch = 0;   ///< The bytes from one row to the next, if there are gaps.
  std::size_t stride = 0;  ///< The same from one element to the next.
  std::optional<double> time{};
  std::int64_t history = live::usual_history;       ///< How many of the latest updates to keep.
  std::optional<std::array<double, 2>> contrast{};  ///< The values at the ends of the colour map.
  std::string colour_map{};                         ///< Such as "viridis".
  std::string vectors{};                            ///< "arrows" or "streamlines".
  std::string look{};  ///< JSON, with any keys that a layer has in a scene.
};

using BadUpdate = live::BadUpdate;

namespace live {

/// Throws std::invalid_argument.
inline Extras extras_of(const ShowOptions& options) {
  if ((options.colour_map + options.vectors).find_first_not_of("abcdefghijklmnopqrstuvwxyz-") !=
      std::string::npos)
    throw std::invalid_argument(
        "colour_map and vectors take names in small letters, such as viridis and arrows");
  std::ostringstream changes;
  changes.imbue(std::locale::classic());
  changes.precision(17);
  if (!options.vectors.empty()) changes << R"(,{"vectors":{"style":")" << options.vectors << "\"}}";
  if (!options.colour_map.empty())
    changes << R"(,{"contrast":{"map":")" << options.colour_map << "\"}}";
  if (const auto& ends = options.contrast) {
    if (!std::isfinite((*ends)[1] - (*ends)[0]) || (*ends)[1] <= (*ends)[0])
      throw std::invalid_argument("a contrast must rise from one finite value to another");
    changes << R"(,{"contrast":{"window":{"low":)" << (*ends)[0] << R"(,"high":)" << (*ends)[1]
            << "}}}";
  }
  if (!options.look.empty()) changes << ',' << options.look;
  const std::string list = changes.str();
  Extras extras{options.time, options.history, list.empty() ? "" : "[" + list.substr(1) + "]"};
  extras.check();
  return extras;
}

/// The one window of a C++ program.
class ProgramWindow {
 public:
  /// It is never destroyed, since CUDA may have gone by then.
  static ProgramWindow& get() {
    static auto* const instance = new ProgramWindow;
    return *instance;
  }

  /// Null before the first array.
  std::shared_ptr<ViewerProcess> window() {
    const std::scoped_lock lock(mutex_);
    return window_;
  }

  std::shared_ptr<ViewerProcess> window_for(const Array& array) {
    const std::scoped_lock lock(mutex_);
    // A forked child gets a window of its own, and must leave its parent's GPU memory alone.
    if (window_ && !window_->is_ours()) inherited_.push_back(std::move(window_));
    if (!window_)
      window_ = std::make_shared<ViewerProcess>(launch_viewer(VOXSCOPE_VIEWER, array.gpu),
                                                array.gpu.device);
    // Again after CUDA has started, so that it runs before CUDA's own clean-up.
    if (leaves_at_exit_.insert(array.gpu.context_id != 0).second && std::atexit(leave) != 0)
      throw std::runtime_error("cannot arrange to finish at the program's end");
    return window_;
  }

  void forget() {
    const std::scoped_lock lock(mutex_);
    if (window_ && window_->is_ours()) window_.reset();
  }

  /// Prints what `work` throws, and what the viewer has to say. A loop's error is printed once.
  template <class Work>
  bool attempt(const std::string& subject, const Work& work) {
    std::vector<std::string> problems;
    bool succeeded = false;
    try {
      succeeded = work();
    } catch (const std::exception& error) {
      problems.push_back(subject + ": " + error.what());
    }
    if (const std::shared_ptr<ViewerProcess> open = window()) {
      for (const std::string& problem : open->take_problems()) problems.push_back(problem);
    }
    const std::scoped_lock lock(mutex_);
    for (const std::string& problem : problems) {
      if (printed_.insert(problem).second)
        static_cast<void>(std::fprintf(stderr, "voxscope: %s\n", problem.c_str()));
    }
    return succeeded;
  }

 private:
  static void leave() {
    get().attempt("at exit", [] {
      const std::shared_ptr<ViewerProcess> open = get().window();
      if (open && open->is_ours()) open->leave();
      return true;
    });
  }

  std::mutex mutex_;
  std::shared_ptr<ViewerProcess> window_;
  std::vector<std::shared_ptr<ViewerProcess>> inherited_;
  std::set<bool> leaves_at_exit_;
  std::set<std::string> printed_;
};

/// `make()` returns an array with the axes z, y, x and channel.
template <class Make>
bool show_made(const std::string& name, const ShowOptions& options, const Make& make) {
  ProgramWindow& program = ProgramWindow::get();
  return program.attempt("cannot show " + name, [&] {
    const Look look =
        make_look(name, "zyxc", options.spacing, options.labels ? Labels::yes : Labels::no);
    const Extras extras = extras_of(options);
    const std::unique_ptr<Array> array = make();
    array->description.look = look;
    return program.window_for(*array)->send(*array, extras);
  });
}

inline Strided strided(const void* first, const Element& element, const ShowSize& size,
                       const ShowOptions& options, std::size_t rows_a_slice = 0) {
  Strided values{first, element.type, {size.depth, size.height, size.width, element.channels}, {}};
  Description checked;
  set_shape(checked, values.type, values.lengths);
  const auto given = [](std::size_t bytes, std::int64_t least, const char* what) {
    if (bytes != 0 && (bytes < static_cast<std::size_t>(least) || bytes > UINT32_MAX))
      throw std::invalid_argument(std::string(what) + " is " + std::to_string(bytes) +
                                  ", and must be from " + std::to_string(least) + " to 2^32 - 1");
    return bytes != 0 ? static_cast<std::int64_t>(bytes) : least;
  };
  const std::int64_t stride = given(options.stride, element.size(), "the stride in bytes");
  const std::int64_t pitch = given(options.pitch, size.width * stride, "the pitch in bytes");
  values.strides = {pitch * given(rows_a_slice, size.height, "the pointer's ysize"), pitch, stride,
                    element.type.size};
  return values;
}

}  // namespace live

/// Saves the window as a PNG once it shows all that has been sent, and waits for that.
inline bool screenshot(const std::string& path) {
  live::ProgramWindow& program = live::ProgramWindow::get();
  return program.attempt("cannot save " + path, [&] {
    const std::shared_ptr<live::ViewerProcess> window = program.window();
    if (!window) throw std::runtime_error("nothing has been shown");
    window->screenshot(path, [] {});
    return true;
  });
}

/// The first update with more NaN and infinities than the one before it, so that a program may
/// stop. It waits for the copies of arrays on a GPU.
inline std::optional<BadUpdate> first_bad_update() {
  live::ProgramWindow& program = live::ProgramWindow::get();
  std::optional<BadUpdate> found;
  program.attempt("cannot tell the first bad update", [&] {
    if (const std::shared_ptr<live::ViewerProcess> window = program.window())
      found = window->first_bad();
    return true;
  });
  return found;
}

/// The next show() opens a new one.
inline void close_window() {
  live::ProgramWindow& program = live::ProgramWindow::get();
  if (const std::shared_ptr<live::ViewerProcess> window = program.window()) window->close();
  program.forget();
}

// A program may have files with CUDA's headers and files without.
inline namespace VOXSCOPE_SHOW_VARIANT {

/// Host, device or managed memory, with x fastest. It may be changed or freed right after the call,
/// or for GPU memory by anything that comes later on the stream.
template <class T>
bool show(const std::string& name, const T* values, const ShowSize& size,
          const ShowOptions& options = {}) {
  return live::show_made(name, options, [&] {
    const live::Strided strided = live::strided(values, live::element_of<T>(), size, options);
#ifdef VOXSCOPE_SHOW_HAS_CUDA
    return live::array_anywhere(strided, options.stream);
#else
    return std::make_unique<live::HostArray>(strided);
#endif
  });
}

#ifdef VOXSCOPE_SHOW_HAS_CUDA

/// A cudaPitchedPtr has no type, so name it: show<int>(...). Otherwise it is taken to be float.
template <class T = void>
bool show(const std::string& name, const cudaPitchedPtr& memory, const ShowSize& size,
          ShowOptions options = {}) {
  return live::show_made(name, options, [&] {
    options.pitch = memory.pitch;
    constexpr live::Element element =
        live::element_of<std::conditional_t<std::is_void_v<T>, float, T>>();
    std::unique_ptr<live::Array> array = live::array_anywhere(
        live::strided(memory.ptr, element, size, options, size.depth > 1 ? memory.ysize : 0),
        options.stream);
    if (std::is_void_v<T>) array->description.caveat = live::Caveat::type_is_assumed;
    return array;
  });
}

inline bool show(const std::string& name, const cudaArray* array, const ShowOptions& options = {}) {
  return live::show_made(name, options,
                         [&] { return live::cuda_array(array, std::nullopt, options.stream); });
}

/// Its descriptor goes into the sampler panel.
inline bool show(const std::string& name, CUtexObject texture, const ShowOptions& options = {}) {
  return live::show_made(
      name, options, [&] { return live::texture_array(texture, std::nullopt, options.stream); });
}

/// These two check the size. A texture of linear memory takes it as its shape.
inline bool show(const std::string& name, const cudaArray* array, const ShowSize& size,
                 const ShowOptions& options = {}) {
  return live::show_made(name, options, [&] {
    return live::cuda_array(array, live::Size3{size.width, size.height, size.depth},
                            options.stream);
  });
}

inline bool show(const std::string& name, CUtexObject texture, const ShowSize& size,
                 const ShowOptions& options = {}) {
  return live::show_made(name, options, [&] {
    return live::texture_array(texture, live::Size3{size.width, size.height, size.depth},
                               options.stream);
  });
}

#endif

}  // namespace VOXSCOPE_SHOW_VARIANT
}  // namespace voxscope
