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
  /// While nothing is loading: gives the layers that have opened the look that the program has set.
  Diagnostics apply_settings();
  [[nodiscard]] bool has_settings_due() const;

 private:
  struct Sent {
    Source source;
    live::Look look;
    std::optional<Sampler> sampler;
    int replaced = 0;  ///< The id of the layer whose place it was to take.
    bool was_shown = false;
    std::string settings;
    bool are_settings_due = false;
  };

  [[nodiscard]] std::vector<std::size_t> layers_of(const Sent& sent) const;
  void change_in_place(Sent& sent, const live::Update& update);
  void replace_keeping_look(const Sent& sent, const std::vector<std::size_t>& layers);
  void open(const Sent& sent, const std::vector<std::size_t>& replaced);

  Session* session_;
  std::array<Sent, live::most_layers> sent_;
};

}  // namespace voxscope
