// voxscope_fuzz [ROUNDS [SEED]]: best built with the `sanitize` preset.
#include <fmt/format.h>

#include "tests/fuzz/mutations.hpp"

int main(int argc, char** argv) try {
  const std::int64_t rounds = argc > 1 ? std::stoll(argv[1]) : 100'000;
  const std::int64_t accepted =
      voxscope::test::fuzz_parsers(rounds, argc > 2 ? std::stoull(argv[2]) : 1);
  fmt::print("{} inputs, {} accepted, no fault\n", 3 * rounds, accepted);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
