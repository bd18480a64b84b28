// libFuzzer's way in; scripts/fuzz runs it. VOXSCOPE_FUZZ_TARGET names the parser.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "base/error.hpp"
#include "tests/fuzz/targets.hpp"

namespace {
bool is_parsing = false;
}

// A corrupt length makes GDCM fill gigabytes. A worker would be ended for that; here it would only
// slow the search.
void* operator new(std::size_t size) {
  constexpr std::size_t largest = 8 << 20;
  void* memory = is_parsing && size > largest ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("VOXSCOPE_FUZZ_TARGET");
  is_parsing = true;
  try {
    voxscope::test::fuzz_target(name == nullptr ? "" : name)
        .parse({reinterpret_cast<const char*>(data), size});
  } catch (const voxscope::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is no fault.
  } catch (const std::bad_alloc&) {        // NOLINT(bugprone-empty-catch)
  }
  is_parsing = false;
  return 0;
}
