#pragma once

#include "app/ui/widgets.hpp"
#include "sampling/explain/advice.hpp"

namespace voxscope {

inline constexpr std::string_view same_picture_note =
    "The picture is the same without, as the kernel adapts. Only Wrap and Mirror need this.";

/// Whether normalized coordinates are on, and change nothing that can be seen.
bool shows_same_picture(const Sampler& sampler);

/// The controls of a sampler, each with any advice about it beneath.
class SamplerEditor {
 public:
  SamplerEditor(std::string name, Sampler& sampler, TexelType type, std::int64_t width)
      : name_(std::move(name)), sampler_(sampler), type_(type), width_(width) {}
  SamplerEditor(std::string name, Sampler& sampler, const VoxelView& view)
      : SamplerEditor(std::move(name), sampler, texel_type(view), view.dims()[0]) {}

  /// With the channels, and the pitch or the gathered texel of a kind that has one.
  void kind() const;
  /// The level of detail is left out for a kernel that passes its own.
  void mipmaps(std::optional<int> levels) const;
  void filter() const;
  void read_mode() const;

  /// Returns the new modes if the user changed them.
  [[nodiscard]] std::optional<std::array<Address, 3>> address(bool each_axis) const;
  void border() const;
  /// Our own kernels adapt their coordinates to it, and a user's does not.
  void normalized(bool kernel_adapts = true) const;
  void coordinates() const;
  void interpolation() const;

 private:
  [[nodiscard]] ui::About about(std::string_view key, std::string tooltip) const {
    return {fmt::format("{}.{}", name_, key), std::move(tooltip)};
  }

  void pitch() const;
  void advise(Advice::About subject) const;

  std::string name_;
  Sampler& sampler_;
  TexelType type_;
  std::int64_t width_;
};

}  // namespace voxscope
