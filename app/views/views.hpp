#pragma once

#include <deque>

#include "app/views/slice_view.hpp"
#include "app/views/volume_view.hpp"

namespace voxscope {

/// The views of the scene's arrangement.
class Views {
 public:
  void draw(Context& context, const Area& area, Presenter& presenter);

  [[nodiscard]] bool is_busy() const;
  /// Of the slice view that has the keys. Throws InputError if there is none.
  [[nodiscard]] std::string values_as_npy() const;

 private:
  std::deque<SliceView> slices_;
  std::optional<std::size_t> with_keys_;
  VolumeView volume_;
};

}  // namespace voxscope
