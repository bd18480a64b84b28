#pragma once

#include "sampling/launch/paste/pasted_launch.hpp"
#include "scene/scene.hpp"

namespace voxscope {

/// The lines around a launch, with a field for each name that they leave open.
class PasteField {
 public:
  /// Sets the launch whenever the text, a name or the extent changes.
  void draw(VolumeLaunch& launch, const Int3& volume);
  /// Whether the latest thing that the user did was to enter text that gives no launch.
  [[nodiscard]] bool has_failed() const { return is_in_charge_ && !result_.launch; }

 private:
  bool edit_names();
  void apply(VolumeLaunch& launch, bool is_new_text) const;

  std::string text_;
  GivenNames given_;
  PastedLaunch result_;
  bool is_in_charge_ = false;  ///< Until the launch is set some other way.
  LaunchSettings settings_;    ///< These two are as of the last reading.
  Int3 extent_{};
};

}  // namespace voxscope
