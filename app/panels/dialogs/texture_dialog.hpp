#pragma once

#include "sampling/texels.hpp"
#include "volume/readers/open.hpp"

namespace voxscope {

/// A small texture, typed in. The text stays for the next time.
class TextureDialog {
 public:
  /// Returns the texels once the user opens them.
  std::optional<InlineVolume> draw();

 private:
  void read();

  std::string text_;
  TexelType type_ = TexelType::float32;
  std::size_t channels_ = 0;  ///< An index into 1, 2, 4.
  std::optional<InlineVolume> texels_;
  std::string problem_;
};

}  // namespace voxscope
