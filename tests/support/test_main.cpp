#include "tests/support/support.hpp"
#include "tests/support/unruly_format.hpp"
#include "volume/workers/serve.hpp"

int main(int argc, char** argv) {
  voxscope::serve_if_worker(argc, argv, {&voxscope::test::unruly_format, 1});
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
