// Comparing two layers, A and B. Both stay whole layers, so that every panel and view can take
// either.
#pragma once

#include "scene/scene.hpp"

namespace voxscope {

struct Comparison {
  std::size_t a;
  std::size_t b;
  Twin twin = Twin::none;  ///< What B differs in, if the two share the rest.
};

/// The one that this layer shares its settings in, as B if it can be.
std::optional<Comparison> twin_comparison(const Scene& scene, std::size_t layer);
/// That of the Compare tab and its keys: the chosen layer and its neighbour. Empty with one layer.
std::optional<Comparison> chosen_comparison(const Scene& scene);

/// Carries an edit of the chosen layer, or else of A, over to the other side.
void share_edits(Scene& scene);

/// A twin of this layer, which shows their difference.
Layer other_volume_of(const Layer& layer, Source source);
/// A hidden twin with exact interpolation.
Layer other_sampler_of(const Layer& layer);

/// Gives the chosen layer a twin that stays at this one of its frames, in the place of any other.
void compare_with_frame(Scene& scene, std::int64_t frame, const std::string& name);

enum class CompareMode : std::uint8_t { off, flip, split, difference };
constexpr auto enum_names(CompareMode /*tag*/) {
  return name_list("off", "flip", "split", "difference");
}

CompareMode compare_mode(const Scene& scene);
/// With only one layer, B is made by other_sampler_of(). Flipping to B chooses it.
void set_compare_mode(Scene& scene, CompareMode mode);

}  // namespace voxscope
