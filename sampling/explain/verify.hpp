// Compares a back end with the model on seeded inputs that aim at every rule's edges.
#pragma once

#include <functional>
#include <map>
#include <random>

#include "sampling/backend.hpp"
#include "volume/volume.hpp"

namespace voxscope {

using Random = std::mt19937_64;

/// Kinds of values: plain noise, extremes, subnormals, NaN and so on.
inline constexpr int value_styles = 8;
Volume random_volume(const Int3& dims, TexelType type, int style, Random& random);
std::vector<Float3> random_coordinates(const Int3& dims, bool normalized, std::size_t count,
                                       Random& random);
float random_border(Random& random);
/// With 1, 2 or 4 channels, and any number of levels.
TextureData random_texture(TextureKind kind, const Int3& dims, TexelType type, int style,
                           Random& random);
/// Random borders and mipmap settings.
Descriptor with_random_details(Descriptor descriptor, Random& random);
std::vector<Arguments> random_arguments(const Resource& resource, bool normalized,
                                        std::size_t count, Random& random);

/// Every accepted combination of filter and read mode.
std::vector<Descriptor> accepted_descriptors(TexelType type);

struct Mismatch {
  TextureData data;
  Descriptor descriptor;
  Arguments arguments;
  Results results{};  ///< The back end's.
};

struct Verdict {
  std::int64_t configurations = 0;
  std::int64_t samples = 0;
  std::int64_t mismatches = 0;
  std::map<TextureKind, std::int64_t> mismatches_by_kind;
  std::optional<Mismatch> smallest;
};

/// Takes at least `samples`, over every kind, type, filter, read mode and kind of coordinate, and
/// for tex3D every combination of address modes. `on_progress` gets the fraction done.
Verdict verify(Backend& backend, std::int64_t samples, std::uint64_t seed,
               const std::function<void(double)>& on_progress);

std::string mismatch_text(const Mismatch& mismatch);

}  // namespace voxscope
