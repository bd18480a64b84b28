// libFuzzer's way in; scripts/fuzz runs it. VOXSCOPE_FUZZ_TARGET names the parser.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"
#include "volume/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("VOXSCOPE_FUZZ_TARGET");
  try {
    voxscope::test::fuzz_target(name == nullptr ? "" : name)
        .parse({reinterpret_cast<const char*>(data), size});
  } catch (const voxscope::InputError&) {
    return 0;
  }
  return 0;
}
