#pragma once

#include "render/screen.hpp"
#include "serve/serve_settings.hpp"

namespace voxscope::serve {

/// A screen in browsers' tabs. Frames are drawn on the CPU, so it needs neither a display nor
/// OpenGL. It is woken by MemoryScreen::wake. Throws InputError.
std::unique_ptr<Screen> open_browser_screen(const ScreenSettings& screen,
                                            const ServeSettings& settings);

}  // namespace voxscope::serve
