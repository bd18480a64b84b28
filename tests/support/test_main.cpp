#include "replay/replayer.hpp"
#include "tests/support/support.hpp"
#include "volume/workers/serve.hpp"

int main(int argc, char** argv) {
  voxscope::serve_if_worker(argc, argv);
  voxscope::replay::serve_if_replaying(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
