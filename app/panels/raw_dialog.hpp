#pragma once

#include "app/views/sampled_image.hpp"

namespace voxscope {

/// The inside of the dialog in which the user describes a headerless file, with a live preview.
class RawDialog {
 public:
  /// Throws InputError if the file cannot be read.
  RawDialog(const Path& path, const std::optional<RawLayout>& likely);

  /// Returns the source once the user accepts.
  std::optional<Source> draw(Context& context, Presenter& presenter);

 private:
  void draw_guesses();
  void draw_preview(Context& context, Presenter& presenter, const Area& area);

  Path path_;
  Volume bytes_;
  std::vector<RawLayout> guesses_;
  RawLayout raw_;
  double depth_ = 0.5;
  std::optional<RawLayout> previewed_;
  std::string problem_;
  std::unique_ptr<Resident> resident_;
  SampledImage image_;
};

}  // namespace voxscope
