#include "tests/fuzz/mutations.hpp"

#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scene/files/documents.hpp"
#include "tests/fuzz/targets.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

std::string mutated(std::string text, std::mt19937_64& random) {
  static const auto tokens = words(
      "0 -1 1e999 1e-320 4294967296 9223372036854775807 99999999999999999999 nan \"nan\" null true "
      "[] {} "
      "( ) , ' \" << >> >>> / % * /* // dim3 0x L True \\ 0.5");
  for (auto changes = 1 + random() % 3; changes > 0 && !text.empty(); --changes) {
    std::size_t at = random() % text.size();
    const std::string_view token = tokens[random() % tokens.size()];
    switch (random() % 8) {
      case 0: text[at] = static_cast<char>(random()); break;
      case 1: text.erase(at, random() % 6); break;
      case 2: text.insert(at, text.substr(random() % text.size(), random() % 24)); break;
      case 3: text.insert(at, token); break;
      case 4: text.resize(random() % 4 == 0 ? at : text.size()); break;
      default:
        at = std::min(text.find_first_of("0123456789", at), text.size());
        text.replace(at, text.find_first_not_of("0123456789.", at) - at, token);
    }
  }
  return text;
}

}  // namespace

std::int64_t fuzz_parsers(std::int64_t rounds, std::uint64_t seed) {
  Scene scene = lesson_named("axis-order").states.at("fixed").scene;
  scene.layer().material.transfer = {{0, 0}, {1, 1}};
  scene.layer().contrast.window = Range{};
  scene.probe.coordinate = Float3{1, 2, 3};
  const std::array<std::pair<const char*, std::string>, 7> targets{
      {{"npy-header", encode_npy({}, DType::float32, {2, 30, 4, 5}) + std::string(64, ' ')},
       {"page-message", "size 1280 720 1.5"},
       {"page-request", "localhost:8750\nhttp://[::1]:80"},
       {"scene", scene_to_json(scene)},
       {"launch", "k<<<dim3((100 + 31) / 32, 1 << 3, 0x7), (8, 8 * 4), 0, 0>>>(x);"},
       {"launch",
        "#define UP(a) (a + 7) / 8\nvoid f(int n) { dim3 g, b{8, 8}; g.x = UP(nx); if (n > 1) g.y "
        "= ceil(ny / 8.f); else ++g.z; k<<<g, b, sizeof(int)>>>(); }"},
       {"launch",
        "def f(a):\n  x, y = t = (8, 4)\n  if nx: x //= 2\n  k[(nx // x, 1 if y else 2), t](a)"}}};
  std::mt19937_64 random(seed);
  std::int64_t accepted = 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (const auto& [name, sample] : targets) {
      try {
        fuzz_target(name).parse(mutated(sample, random));
        ++accepted;
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return accepted;
}

}  // namespace voxscope::test
