// The parts of voxscope._native. voxscope/_native.pyi describes them.
#pragma once

#include <nanobind/nanobind.h>

namespace voxscope::python {

namespace nb = nanobind;

void bind_dlpack(nb::module_& module);
void bind_texture(nb::module_& module);
void bind_values(nb::module_& module);
void bind_viewer(nb::module_& module);

}  // namespace voxscope::python
