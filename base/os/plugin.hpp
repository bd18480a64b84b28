// Code that brings a library with it is a plugin, libvoxscope_NAME.so, which is loaded only when it
// is needed. It defines one object, `extern "C" voxscope_NAME`, and may call base/ and volume/.
#pragma once

#include <string_view>

namespace voxscope {

const void* plugin_object(std::string_view name);

/// Any thread may call it. Throws InputError if the plugin cannot be loaded.
template <class Object>
const Object& plugin(std::string_view name) {
  return *static_cast<const Object*>(plugin_object(name));
}

}  // namespace voxscope
