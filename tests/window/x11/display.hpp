#pragma once

#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {

/// The display in VOXSCOPE_TEST_DISPLAY, or else an Xvfb of our own.
std::string test_display();

/// The real program in a window there, with real clicks and keys.
std::unique_ptr<Stage> on_display(const std::vector<std::string>& arguments, const Path& config);

}  // namespace voxscope::test
