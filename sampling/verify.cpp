#include "sampling/verify.hpp"

#include <mutex>

#include "base/parallel.hpp"
#include "sampling/explain.hpp"

namespace voxscope {
namespace {

constexpr std::size_t address_combinations = 64;
constexpr std::size_t shapes = 16;

/// Small volumes, and axes on both sides of the lengths at which the coordinate precision changes.
Int3 random_shape(std::size_t kind, Random& random) {
  const auto up_to = [&](std::uint64_t most) {
    return static_cast<std::int64_t>(1 + random() % most);
  };
  Int3 dims{up_to(13), up_to(13), up_to(7)};
  if (kind == 0) return {up_to(2), up_to(2), up_to(2)};
  if (kind == 1) return {up_to(150), up_to(100), up_to(50)};
  if (kind == 2 || kind == 3) dims[kind - 2] = 8190 + up_to(4);
  if (kind == 4) dims[2] = 2299 + up_to(2);
  if (kind >= 5 && kind <= 7) dims[kind - 5] = up_to(16384);
  if (kind == 8) dims[random() % 3] = std::int64_t{1} << up_to(14);
  return dims;
}

bool agrees(const Mismatch& sample) {
  return same_result(result_type(texel_type(sample.view), sample.descriptor.read_mode),
                     sample.result,
                     trace_fetch(sample.view, sample.descriptor, sample.coordinate).result);
}

/// Makes each setting and coordinate as plain as it can be while the results still differ.
Mismatch simplified(Mismatch mismatch, Backend& backend) {
  Progress unwatched;
  const std::unique_ptr<Texture> texture = backend.upload(mismatch.view, unwatched);
  const auto attempt = [&](const auto& change) {
    Mismatch plainer = mismatch;
    change(plainer);
    plainer.result = backend.sample(*texture, plainer.descriptor, {&plainer.coordinate, 1})[0];
    if (!agrees(plainer)) mismatch = plainer;
  };
  attempt([](Mismatch& m) { m.descriptor.border = 0; });
  std::size_t axis = 0;
  for (float Float3::* member : {&Float3::x, &Float3::y, &Float3::z}) {
    attempt([&](Mismatch& m) { m.descriptor.address[axis] = Address::clamp; });
    for (const float steps : {256.0F, 16.0F, 2.0F}) {
      attempt([&](Mismatch& m) {
        m.coordinate.*member = std::round(m.coordinate.*member * steps) / steps;
      });
    }
    attempt([&](Mismatch& m) { m.coordinate.*member = 0; });
    ++axis;
  }
  return mismatch;
}

/// Both kinds of coordinate, with every 16th combination of address modes from `shape` on.
void verify_volume(Texture& texture, const VoxelView& view, const Descriptor& base,
                   std::size_t shape, std::size_t count, std::uint64_t seed, Verdict& verdict) {
  std::mutex mutex;
  parallel_for(2 * address_combinations / shapes, [&](std::int64_t index) {
    const auto variant = static_cast<std::size_t>(index);
    Random random(seed + variant);
    Mismatch sample{.view = view, .descriptor = base};
    const std::size_t modes = variant / 2 * shapes + shape;
    sample.descriptor.address = {static_cast<Address>(modes % 4),
                                 static_cast<Address>(modes / 4 % 4),
                                 static_cast<Address>(modes / 16)};
    sample.descriptor.normalized = variant % 2 == 1;
    sample.descriptor.border = random_border(random);
    const auto coordinates =
        random_coordinates(view.dims(), sample.descriptor.normalized, count, random);
    const auto results = texture.backend().sample(texture, sample.descriptor, coordinates);
    std::int64_t wrong = 0;
    std::optional<Mismatch> first;
    for (std::size_t i = 0; i < count; ++i) {
      sample.coordinate = coordinates[i];
      sample.result = results[i];
      if (!agrees(sample) && wrong++ == 0) first = sample;
    }
    const std::scoped_lock lock(mutex);
    ++verdict.configurations;
    verdict.samples += static_cast<std::int64_t>(count);
    verdict.mismatches += wrong;
    if (first && (!verdict.smallest ||
                  voxel_count(view.dims()) < voxel_count(verdict.smallest->view.dims()))) {
      verdict.smallest = first;
    }
  });
}

}  // namespace

Verdict verify(Backend& backend, std::int64_t samples, std::uint64_t seed,
               const std::function<void(double)>& on_progress) {
  std::int64_t configurations = 0;
  for (const TexelType type : all_values<TexelType>()) {
    configurations +=
        std::ssize(accepted_descriptors(type)) * 2 * std::int64_t{address_combinations};
  }
  const auto count = static_cast<std::size_t>(divide_up(samples, configurations));
  Random random(seed);
  Progress unwatched;
  Verdict verdict;
  for (const TexelType type : all_values<TexelType>()) {
    for (const Descriptor& descriptor : accepted_descriptors(type)) {
      const std::size_t turn = random() % shapes;
      for (std::size_t shape = 0; shape < shapes; ++shape) {
        const Int3 dims = random_shape((shape + turn) % shapes, random);
        const VoxelView view =
            random_volume(dims, type, static_cast<int>(shape % value_styles), random).view();
        verify_volume(*backend.upload(view, unwatched), view, descriptor, shape, count, random(),
                      verdict);
        on_progress(static_cast<double>(verdict.configurations) /
                    static_cast<double>(configurations));
      }
    }
  }
  if (verdict.smallest) verdict.smallest = simplified(*verdict.smallest, backend);
  return verdict;
}

std::string mismatch_text(const Mismatch& mismatch) {
  const Descriptor& descriptor = mismatch.descriptor;
  const Explanation model = explain(mismatch.view, descriptor, mismatch.coordinate);
  return fmt::format(
      "{}, {} filter, address {},{},{}, {} coordinates, read as {}, border {}\n"
      "The back end gave {} (bits 0x{:08X}). The model says:\n\n{}",
      describe(mismatch.view.layout), name_of(descriptor.filter), name_of(descriptor.address[0]),
      name_of(descriptor.address[1]), name_of(descriptor.address[2]),
      descriptor.normalized ? "normalized" : "texel", name_of(descriptor.read_mode),
      descriptor.border,
      result_text(model.result_type, result_value(model.result_type, mismatch.result)),
      mismatch.result, explanation_text(model));
}

}  // namespace voxscope
