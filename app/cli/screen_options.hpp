// Where the application is shown: on the desktop if there is one, and otherwise in a browser.
#pragma once

#include "app/application.hpp"
#include "app/cli/command_line.hpp"

namespace voxscope {

/// Returns --serve.
Option add_serve_options(const OptionGroup& add, ServeOptions& options);

Platform platform_for(const WindowOptions& options);

}  // namespace voxscope
