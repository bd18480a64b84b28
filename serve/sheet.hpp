#pragma once

#include <string>

#include "base/enum_names.hpp"
#include "render/frame_painter.hpp"

namespace voxscope::serve {

struct Roughness {
  double jpeg_quality = 75;
  bool has_half_size = false;
};

enum class Coding : std::uint8_t {
  plain,        ///< RGBA in zlib's format, which suits text.
  differences,  ///< The same, with each byte as its difference from the one above.
  jpeg
};
constexpr auto enum_names(Coding /*tag*/) { return name_list("plain", "differences", "jpeg"); }

/// Some tiles of a frame below each other, as one picture. serve/page/frames.js decodes it.
struct Sheet {
  void encode(const Frame& frame, const Roughness& roughness);

  Coding coding;
  std::vector<std::size_t> tiles;
  std::string bytes;
};

}  // namespace voxscope::serve
