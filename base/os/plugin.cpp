#include "base/os/plugin.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace voxscope {

const void* plugin_object(std::string_view name) {
  // It stays until the program ends.
  void* library = dlopen(fmt::format("libvoxscope_{}.so", name).c_str(), RTLD_NOW);
  const void* object =
      library == nullptr ? nullptr : dlsym(library, fmt::format("voxscope_{}", name).c_str());
  if (object == nullptr) refuse("a part of voxscope is missing or out of date: {}", dlerror());
  return object;
}

}  // namespace voxscope
