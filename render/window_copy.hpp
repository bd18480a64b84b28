#pragma once

namespace voxscope::gl {

/// Copies a texture of colours into the window. That is several times faster than drawing it on a
/// blended rectangle, both in software and on GPUs that have few graphics units.
struct WindowCopy {
  unsigned texture = 0;
  int left = 0;
  int bottom = 0;
  int width = 0;
  int height = 0;

  void run() const;
};

}  // namespace voxscope::gl
