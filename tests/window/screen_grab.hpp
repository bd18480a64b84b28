// Apart from the driver, since Xlib's macros clash with GoogleTest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace voxscope::test {

std::vector<std::uint32_t> grab_screen(const std::string& display_name, int left, int top,
                                       int width, int height);

}  // namespace voxscope::test
