#include "tests/fuzz/mutations.hpp"

#include <random>

#include "app/scene/documents.hpp"
#include "sampling/coverage.hpp"
#include "sampling/launch_parser.hpp"
#include "volume/readers/array_shape.hpp"
#include "volume/readers/npy_header.hpp"
#include "volume/text.hpp"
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

void require(bool holds, const std::string& input) {
  if (!holds) throw std::logic_error("wrongly accepted: " + input);
}

void try_npy(const std::string& text) {
  const NpyHeader header = parse_npy_header(text);
  require(header.data_offset <= std::ssize(text) &&
              span_bytes(layout_of_shape(header.shape, header.dtype)) > 0,
          text);
}

void try_scene(const std::string& text) {
  const std::string saved = scene_to_json(scene_from_json(text));
  require(scene_to_json(scene_from_json(saved)) == saved, text);
}

void try_launch(const std::string& text) {
  const Launch launch = parse_launch(text).launch;
  const Coverage coverage =
      analyse({.extent = {100, 30, 7}, .launch = launch, .guarded = false}, {});
  require(parse_launch(launch_text(launch)).launch == launch &&
              coverage.written + coverage.unwritten == 21000 &&
              launch_problems(nearest_valid(launch, {}), {}).empty(),
          text);
}

}  // namespace

std::int64_t fuzz_parsers(std::int64_t rounds, std::uint64_t seed) {
  Scene scene = lesson_named("axis-order").states.at("fixed").scene;
  scene.rendering.transfer = {{0, 0}, {1, 1}};
  scene.contrast.window = Range{};
  scene.probe.coordinate = Float3{1, 2, 3};
  const std::array<std::pair<void (*)(const std::string&), std::string>, 3> targets{
      {{try_npy, encode_npy({}, DType::float32, {2, 30, 4, 5}) + std::string(64, ' ')},
       {try_scene, scene_to_json(scene)},
       {try_launch, "k<<<dim3((100 + 31) / 32, 1 << 3, 0x7), (8, 8 * 4), 0, 0>>>(x);"}}};
  std::mt19937_64 random(seed);
  std::int64_t accepted = 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (const auto& [parse, sample] : targets) {
      try {
        parse(mutated(sample, random));
        ++accepted;
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return accepted;
}

}  // namespace voxscope::test
