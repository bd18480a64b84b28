// The socket that browsers connect to, and how to reach it.
#pragma once

#include "base/handles.hpp"
#include "serve/serve_settings.hpp"

namespace voxscope::serve {

struct Listening {
  FileDescriptor socket;
  std::string site;    ///< "http://127.0.0.1:8750"
  std::string advice;  ///< For someone at another machine.
};

/// Throws InputError.
Listening start_listening(const ServeSettings& settings);

bool is_loopback(const std::string& address);
std::string host_name();

}  // namespace voxscope::serve
