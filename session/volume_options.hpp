// What a command line says of the volumes to open, whatever its command. What is empty was not
// given.
#pragma once

#include "engine/backends.hpp"
#include "engine/loading/first_look.hpp"
#include "scene/scene.hpp"

namespace voxscope {

struct SamplerOptions {
  std::optional<Filter> filter;
  std::optional<std::array<Address, 3>> address;
  std::optional<ReadMode> read_mode;
  std::vector<double> border;  ///< One for each channel, or one for all.
  std::optional<TextureKind> kind;
  std::optional<int> channels;
  std::optional<Filter> mip_filter;
  std::optional<double> lod;
  std::optional<double> lod_bias;
  std::optional<std::array<double, 2>> lod_clamp;
  std::optional<std::int64_t> pitch;
  std::optional<Interpolation> interpolation;
  bool normalized = false;

  void apply_to(Sampler& sampler) const;
};

using SceneChanges = std::vector<std::function<void(Scene&)>>;

struct VolumeOptions {
  std::vector<Source> sources;
  std::optional<Source> second;  ///< Of --compare or --labels.
  BackendChoice backend = BackendChoice::automatic;
  bool may_connect = false;
  SamplerOptions sampler;
  std::vector<std::string> mip_files;
  std::optional<Int3> block;
  std::optional<Int3> grid;
  std::optional<std::int64_t> frame;
  std::optional<std::int64_t> component;
  std::optional<Derived> derived;
  std::optional<std::string> axes;
  std::optional<int> level;
  std::optional<Arrangement> arrangement;
  std::optional<VectorStyle> vectors;  ///< Of the last file.
  SceneChanges changes;                ///< A command's own.

  /// Overrides settings with those that were given. Of the layers, it is the chosen one's.
  void apply_to(Scene& scene) const;
  /// For a volume, and not for a saved scene.
  void apply_to(Defaults& defaults) const;
  /// With the files that it names, a scene's own included.
  [[nodiscard]] std::vector<Path> with_named_files(std::vector<Path> files) const;
};

}  // namespace voxscope
