#pragma once

#include "engine/live/update.hpp"
#include "session/session.hpp"

namespace voxscope {

/// Puts what a program sends into the scene. For the window's thread.
class LiveLayers {
 public:
  explicit LiveLayers(Session& session) : session_(&session) {}

  /// Call it for each frame, so that a layer that the user removes is told from one that never
  /// opened.
  void note_shown();
  /// While nothing is loading. Throws InputError for a saved scene that cannot be read.
  void apply(const live::Update& update);

 private:
  struct Sent {
    Source source;
    live::Look look;
    std::optional<Sampler> sampler;
    int replaced = 0;  ///< The id of the layer whose place it was to take.
    bool was_shown = false;
    bool is_contrast_held = false;
  };

  [[nodiscard]] std::vector<std::size_t> layers_of(const Sent& sent) const;
  void hold_contrast(Sent& sent);
  void release_contrast(Sent& sent);
  void change_in_place(Sent& sent, const live::Update& update);
  void replace_keeping_look(const Sent& sent, const std::vector<std::size_t>& layers);
  void open(const Sent& sent, const std::vector<std::size_t>& replaced);

  Session* session_;
  std::array<Sent, live::most_layers> sent_;
};

}  // namespace voxscope
