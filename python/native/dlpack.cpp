#include <dlpack/dlpack.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/bindings.hpp"

namespace voxscope::python {
namespace {

/// As in the wire format, or ? for a type that it lacks.
std::string kind_of(const DLDataType& type) {
  if (type.lanes != 1 || type.bits % 8 != 0) return "?";
  switch (type.code) {
    case kDLInt: return "i";
    case kDLUInt: return "u";
    case kDLFloat: return "f";
    case kDLBfloat: return "B";
    case kDLComplex: return "c";
    case kDLBool: return "b";
    default: return "?";
  }
}

/// The capsule is only read, so it still frees the tensor when it goes.
nb::tuple read_capsule(const nb::capsule& capsule) {
  const DLTensor& tensor = static_cast<DLManagedTensor*>(capsule.data("dltensor"))->dl_tensor;
  const int size = tensor.dtype.bits / 8;
  std::vector<std::int64_t> strides;
  for (int axis = 0; tensor.strides != nullptr && axis < tensor.ndim; ++axis)
    strides.push_back(tensor.strides[axis] * size);
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset,
                        kind_of(tensor.dtype), size,
                        std::vector(tensor.shape, tensor.shape + tensor.ndim), strides);
}

}  // namespace

void bind_dlpack(nb::module_& module) { module.def("read_capsule", read_capsule); }

}  // namespace voxscope::python
