#include "sampling/explain/verify.hpp"

#include <mutex>

#include "base/parallel.hpp"
#include "sampling/explain/explanation_text.hpp"

namespace voxscope {
namespace {

/// Both kinds of coordinate, for four combinations of address modes.
constexpr std::size_t variants = 8;

/// With 16, tex3D gets all 64 combinations.
constexpr std::size_t shapes_of(TextureKind kind) { return kind == TextureKind::array_3d ? 16 : 8; }

/// Small textures, and axes on both sides of the lengths at which the coordinate precision changes.
Int3 random_shape(const Resource& resource, std::size_t shape, Random& random) {
  const auto up_to = [&](std::int64_t most) {
    return 1 + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(most));
  };
  const Int3 most = largest_extent(resource);
  Int3 dims{up_to(13), up_to(13), up_to(7)};
  if (shape == 0) dims = {up_to(2), up_to(2), up_to(2)};
  if (shape == 8) dims = {up_to(150), up_to(100), up_to(50)};
  if (shape == 1 || shape == 2 || shape > 9) {
    std::size_t axis = random() % 3;
    while (most[axis] == 1) --axis;
    const std::int64_t reach = std::min<std::int64_t>(most[axis], 131072);
    const std::int64_t threshold =
        std::array{axis == 2 ? 2300 : 8192, 16384, 65536}[random() % (reach > 65536 ? 3 : 2)];
    dims = {up_to(3), up_to(3), up_to(3)};
    dims[axis] = shape % 2 == 0 ? threshold - 1 + up_to(2) : up_to(reach);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) dims[axis] = std::min(dims[axis], most[axis]);
  return dims;
}

bool agrees(const TextureData& data, const Descriptor& descriptor, const Arguments& arguments,
            const Results& results) {
  const ResultType type = result_type(texel_type(data.shown()), descriptor.read_mode);
  return std::ranges::equal(
      results, model_results(data, descriptor, arguments),
      [type](std::uint32_t a, std::uint32_t b) { return same_result(type, a, b); });
}

/// Makes each setting and coordinate as plain as it can be while the results still differ.
Mismatch simplified(Mismatch mismatch, Backend& backend) {
  Progress unwatched;
  const std::unique_ptr<Texture> texture = backend.upload(mismatch.data, unwatched);
  const auto attempt = [&](const auto& change) {
    Mismatch plainer = mismatch;
    change(plainer);
    plainer.results = backend.sample(*texture, plainer.descriptor, {&plainer.arguments, 1})[0];
    if (!agrees(plainer.data, plainer.descriptor, plainer.arguments, plainer.results))
      mismatch = plainer;
  };
  for (float Descriptor::* member :
       {&Descriptor::border, &Descriptor::mip_bias, &Descriptor::min_level})
    attempt([&](Mismatch& m) { m.descriptor.*member = 0; });
  attempt([](Mismatch& m) { m.descriptor.other_borders = {}; });
  attempt([](Mismatch& m) { m.descriptor.max_level = texture_unit::last_level; });
  attempt([](Mismatch& m) { m.arguments.index = 0; });
  for (std::size_t axis = 0; axis < 3; ++axis)
    attempt([&](Mismatch& m) { m.descriptor.address[axis] = Address::clamp; });
  for (float Arguments::* member : {&Arguments::x, &Arguments::y, &Arguments::z, &Arguments::lod}) {
    for (const float steps : {256.0F, 16.0F, 2.0F})
      attempt([&](Mismatch& m) {
        m.arguments.*member = std::round(m.arguments.*member * steps) / steps;
      });
    attempt([&](Mismatch& m) { m.arguments.*member = 0; });
  }
  return mismatch;
}

/// Takes every 16th combination of address modes from `first_modes` on.
void verify_texture(Texture& texture, const TextureData& data, const Descriptor& base,
                    std::size_t first_modes, std::size_t count, std::uint64_t seed,
                    Verdict& verdict) {
  std::mutex mutex;
  parallel_for(variants, [&](std::int64_t index) {
    const auto variant = static_cast<std::size_t>(index);
    Random random(seed + variant);
    Descriptor descriptor = with_random_details(base, random);
    const std::size_t modes = variant / 2 * 16 + first_modes;
    descriptor.address = {static_cast<Address>(modes % 4), static_cast<Address>(modes / 4 % 4),
                          static_cast<Address>(modes / 16)};
    descriptor.normalized = variant % 2 == 1;
    const auto calls = random_arguments(data.resource(), descriptor.normalized, count, random);
    const auto results = texture.backend().sample(texture, descriptor, calls);
    std::int64_t wrong = 0;
    std::optional<Mismatch> first;
    for (std::size_t i = 0; i < count; ++i) {
      if (!agrees(data, descriptor, calls[i], results[i]) && wrong++ == 0)
        first = {data, descriptor, calls[i], results[i]};
    }
    const std::scoped_lock lock(mutex);
    ++verdict.configurations;
    verdict.samples += static_cast<std::int64_t>(count);
    verdict.mismatches += wrong;
    if (wrong > 0) verdict.mismatches_by_kind[data.kind] += wrong;
    if (first && (!verdict.smallest || voxel_count(data.shown().dims()) <
                                           voxel_count(verdict.smallest->data.shown().dims()))) {
      verdict.smallest = first;
    }
  });
}

}  // namespace

Verdict verify(Backend& backend, std::int64_t samples, std::uint64_t seed,
               const std::function<void(double)>& on_progress) {
  std::vector<std::pair<Resource, Descriptor>> subjects;
  std::size_t configurations = 0;
  for (const TextureKind kind : all_values<TextureKind>()) {
    for (const TexelType type : all_values<TexelType>()) {
      for (const Descriptor& descriptor : accepted_descriptors(type)) {
        subjects.emplace_back(Resource{.kind = kind, .type = type, .channels = 4}, descriptor);
        configurations += shapes_of(kind) * variants;
      }
    }
  }
  const auto count =
      static_cast<std::size_t>(divide_up(samples, static_cast<std::int64_t>(configurations)));
  Random random(seed);
  Progress unwatched;
  Verdict verdict;
  for (const auto& [resource, descriptor] : subjects) {
    const std::size_t turn = random() % 16;
    for (std::size_t shape = 0; shape < shapes_of(resource.kind); ++shape) {
      const Int3 dims = random_shape(resource, shape, random);
      const TextureData data = random_texture(resource.kind, dims, resource.type,
                                              static_cast<int>(random() % value_styles), random);
      verify_texture(*backend.upload(data, unwatched), data, descriptor, (shape + turn) % 16, count,
                     random(), verdict);
      on_progress(static_cast<double>(verdict.configurations) /
                  static_cast<double>(configurations));
    }
  }
  if (verdict.smallest) verdict.smallest = simplified(*verdict.smallest, backend);
  return verdict;
}

std::string mismatch_text(const Mismatch& mismatch) {
  const Descriptor& descriptor = mismatch.descriptor;
  const Explanation model = explain(mismatch.data, descriptor, mismatch.arguments);
  std::string text = fmt::format(
      "{}, {} with {} channels, {} filter, address {},{},{}, {} coordinates, read as {}, border "
      "{}\n",
      name_of(model.kind()), describe(mismatch.data.shown().layout), model.resource.channels,
      name_of(descriptor.filter), name_of(descriptor.address[0]), name_of(descriptor.address[1]),
      name_of(descriptor.address[2]), descriptor.normalized ? "normalized" : "texel",
      name_of(descriptor.read_mode), model.descriptor.border);
  if (is_mipmapped(model.kind())) {
    text += fmt::format("{} levels, {} filter between them, clamped from {} to {}\n",
                        model.resource.levels, name_of(descriptor.mip_filter), descriptor.min_level,
                        descriptor.max_level);
  }
  return text +
         fmt::format("The back end gave {} (bits 0x{:08X}). The model says:\n\n{}",
                     results_text(model.result_type,
                                  std::span(mismatch.results).first(model.results.size()), ", "),
                     mismatch.results[model.shown], explanation_text(model));
}

}  // namespace voxscope
