#include "voxscope/show/viewer.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/bindings.hpp"

#ifdef VOXSCOPE_HAS_CUDA
#include "voxscope/show/device_memory.hpp"
#endif

namespace voxscope::python {
namespace {

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

live::Look look_of(const nb::handle& look, bool is_update) {
  const auto labels = nb::cast<std::optional<bool>>(look.attr("labels"));
  live::Look made = live::make_look(
      nb::cast<std::string>(look.attr("name")), nb::cast<std::string>(look.attr("axes")),
      nb::cast<std::array<double, 3>>(look.attr("spacing")),
      labels ? (*labels ? live::Labels::yes : live::Labels::no) : live::Labels::by_their_look);
  made.is_update = is_update ? 1 : 0;
  return made;
}

live::Extras extras_of(const nb::handle& look, std::optional<double> time) {
  live::Extras extras{time, nb::cast<std::int64_t>(look.attr("history")),
                      nb::cast<std::string>(look.attr("settings"))};
  extras.check();
  return extras;
}

std::unique_ptr<live::Array> array_of(const nb::handle& memory) {
  const auto field = [&]<class T>(const char* name, const T& /*type*/) {
    return nb::cast<T>(memory.attr(name));
  };
  const live::Strided values{
      std::bit_cast<const void*>(field("address", std::uintptr_t{})),
      {field("kind", char{}), field("size", std::uint8_t{}), field("is_big_endian", bool{})},
      field("shape", std::vector<std::int64_t>()),
      field("strides", std::vector<std::int64_t>())};
  const auto stream = field("stream", std::optional<std::uintptr_t>());
  if (!stream) return std::make_unique<live::HostArray>(values);
#ifdef VOXSCOPE_HAS_CUDA
  // An empty array has no address, and its shape says more.
  live::Description unused;
  live::set_shape(unused, values.type, values.lengths);
  if (live::DeviceAllocation(values.first).memory_type == 0)
    throw std::invalid_argument(
        "the array claims to be on a GPU, but CUDA does not know its memory");
  return live::array_anywhere(values, std::bit_cast<CUstream>(*stream));
#else
  throw std::runtime_error(
      "this voxscope was built without CUDA, so it cannot read a GPU's arrays");
#endif
}

void check_for_interrupt() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A window that opens with the first thing sent to it. Calls hold Python's lock, except while they
/// copy or wait.
class Viewer {
 public:
  Viewer(const nb::bytes& program, bool is_in_notebook)
      : program_(text_of(program)), is_in_notebook_(is_in_notebook) {}
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;
  ~Viewer() {
    // A forked child has neither the thread nor the GPU memory.
    if (link_ && !link_->window.is_ours()) std::ignore = link_.release();
  }

  bool send(const nb::handle& memory, const nb::handle& look, bool is_update,
            std::optional<double> time) {
    const live::Extras extras = extras_of(look, time);
    const std::unique_ptr<live::Array> array = array_of(memory);
    array->description.look = look_of(look, is_update);
    const bool must_wait = nb::cast<bool>(memory.attr("must_wait"));
    live::ViewerProcess& open = window(array->gpu);
    const nb::gil_scoped_release unlocked;
    const bool is_sent = open.send(*array, extras);
    if (must_wait) open.finish_copies();
    return is_sent;
  }

  bool send_file(const nb::bytes& path, const nb::handle& look, bool is_update) {
    const live::Look made = look_of(look, is_update);
    const live::Extras extras = extras_of(look, std::nullopt);
    return window().send_file(made, text_of(path), extras);
  }

  nb::object first_bad() {
    std::optional<live::BadUpdate> bad;
    if (is_ours()) {
      const nb::gil_scoped_release unlocked;
      bad = link_->window.first_bad();
    }
    if (!bad) return nb::none();
    return nb::make_tuple(bad->name, bad->step, bad->time);
  }

  void screenshot(const nb::bytes& path) {
    live::ViewerProcess& open = window();
    const std::string text = text_of(path);
    const nb::gil_scoped_release unlocked;
    open.screenshot(text, check_for_interrupt);
  }

  std::string invitation() {
    live::ViewerProcess& open = window();
    const nb::gil_scoped_release unlocked;
    return open.invitation(check_for_interrupt);
  }

  void close() {
    if (!is_open()) return;
    const nb::gil_scoped_release unlocked;
    link_->window.close();
  }

  /// Nothing of ours may run once CUDA has begun to shut down.
  void leave() {
    if (!is_ours()) return;
    link_->window.leave();
    link_->stop();
  }

  bool is_open() { return is_ours() && link_->window.is_open(); }

  nb::list take_problems() {
    nb::list problems;
    if (!is_ours()) return problems;
    for (const std::string& text : link_->window.take_problems())
      problems.append(nb::bytes(text.data(), text.size()));
    return problems;
  }

 private:
  struct Link {
    Link(const std::string& program, const live::GpuPlace& gpu, bool is_in_notebook)
        : window(live::launch_viewer(program, gpu, is_in_notebook), gpu.device) {}
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() { stop(); }

    void stop() {
      window.disconnect();
      if (watcher.joinable()) watcher.join();
    }

    live::ViewerProcess window;
    /// So that a closed window's slots are freed even if the program never calls again.
    std::thread watcher{[this] {
      while (window.is_open()) window.wait_for_news();
    }};
  };

  [[nodiscard]] bool is_ours() const { return link_ && link_->window.is_ours(); }

  live::ViewerProcess& window(const live::GpuPlace& gpu = {}) {
    if (!link_) link_ = std::make_unique<Link>(program_, gpu, is_in_notebook_);
    if (!is_ours())
      throw std::runtime_error("a View works only in the process that made it; call show() here");
    return link_->window;
  }

  std::string program_;
  bool is_in_notebook_;
  std::unique_ptr<Link> link_;
};

}  // namespace

void bind_viewer(nb::module_& module) {
  nb::class_<Viewer>(module, "Viewer")
      .def(nb::init<nb::bytes, bool>())
      .def("send", &Viewer::send, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("first_bad", &Viewer::first_bad)
      .def("send_file", &Viewer::send_file)
      .def("screenshot", &Viewer::screenshot)
      .def("invitation", &Viewer::invitation)
      .def("close", &Viewer::close)
      .def("leave", &Viewer::leave)
      .def("is_open", &Viewer::is_open)
      .def("take_problems", &Viewer::take_problems);
}

}  // namespace voxscope::python
