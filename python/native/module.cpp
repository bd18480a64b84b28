#include "python/native/bindings.hpp"

NB_MODULE(_native, module) {
  // Objects that a daemon thread or another package holds at exit are no leak of ours.
  nanobind::set_leak_warnings(false);
  voxscope::python::bind_dlpack(module);
  voxscope::python::bind_texture(module);
  voxscope::python::bind_values(module);
  voxscope::python::bind_viewer(module);
}
