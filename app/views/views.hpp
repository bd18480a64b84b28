#pragma once

#include <map>

#include "app/views/slice_view.hpp"
#include "app/views/vector_marks.hpp"
#include "app/views/view_image.hpp"

namespace voxscope {

/// The views of the scene's arrangement.
class Views {
 public:
  Views(Scheduler& scheduler, Backend& cpu, Screen& screen)
      : scheduler_(&scheduler), cpu_(&cpu), screen_(&screen) {}

  /// Reacts to the mouse, starts the pictures, and draws what lies over them.
  void draw(const PanelContext& context, const Area& whole);
  /// For a frame without views.
  void clear();
  /// Waits this long at most for pictures that are nearly there. Returns whether they all came.
  bool collect(double milliseconds);
  /// Paints the window's backdrop, with the newest pictures.
  void present();

  [[nodiscard]] const Readings& readings() const { return readings_; }
  /// Whether each view shows the present scene, and whether it does so in full.
  [[nodiscard]] bool is_current() const;
  [[nodiscard]] bool is_final() const;
  /// Whether one waits for chunks.
  [[nodiscard]] bool is_loading() const;
  /// Grows with each picture.
  [[nodiscard]] std::int64_t pictures() const;
  /// Of the slice view that has the keys. Null if there is none.
  [[nodiscard]] DrawnPtr picture_with_keys() const;

 private:
  struct Fetch {
    std::shared_ptr<const Texture> texture;
    Sampling sampling;
    std::array<std::uint32_t, 3> coordinate;

    bool operator==(const Fetch&) const = default;
  };

  ViewImage& image_named(const std::string& name);
  void read_probe(const PanelContext& context);
  void draw_vectors(const PanelContext& context, const PlacedCell& slice);
  void read_pictures();

  Scheduler* scheduler_;
  Backend* cpu_;
  Screen* screen_;
  std::map<std::string, ViewImage> images_;
  std::map<std::string, StrokesOfView> strokes_;
  std::string with_keys_;
  int chosen_layer_ = 0;
  std::string why_on_cpu_;
  Readings readings_;
  Fetch fetch_;
  std::optional<Results> fetched_;
};

}  // namespace voxscope
