#include "app/cli/command_line.hpp"
#include "base/os/process.hpp"
#include "replay/replayer.hpp"
#include "volume/workers/serve.hpp"

int main(int argc, char** argv) {
  voxscope::prepare_process();
  voxscope::serve_if_worker(argc, argv);
  voxscope::replay::serve_if_replaying(argc, argv);
  return voxscope::run_command_line(argc, argv, voxscope::run_window);
}
