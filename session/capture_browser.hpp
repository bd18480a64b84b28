#pragma once

#include "capture/diff/parting.hpp"
#include "capture/findings/findings.hpp"
#include "capture/reading/items.hpp"
#include "engine/loading/opening.hpp"
#include "engine/shown.hpp"
#include "session/event_rows.hpp"

namespace voxscope {

/// What is chosen in a capture, and the scene that shows it. A worker makes it, and from then on it
/// is for the engine's thread.
class CaptureBrowser {
 public:
  enum class Phase : std::uint8_t { before, after, difference, replay, other_run };
  /// To running the capture's code. Whoever has just made the capture has given it.
  enum class Consent : std::uint8_t { not_asked, asking, declined, given };

  /// A capture that this one is compared with.
  struct OtherRun {
    std::string path;
    std::shared_ptr<const capture::Capture> capture;
    capture::RunDiff diff;
  };

  /// It starts where the two runs part, or at the gravest finding, or else at the last launch.
  /// Throws InputError.
  CaptureBrowser(std::string path, Progress& progress, const std::string& other_path = "");

  /// The findings come first, and then the events. One past the last is passed over.
  void choose_entry(std::size_t entry);
  void choose_parting();
  void choose_item(std::size_t index);
  void choose_phase(Phase phase);
  /// These two return whether they have chosen: what the launch changes, if that is not shown,
  bool choose_output();
  /// and the last launch that can be replayed, unless this one can.
  bool choose_replayable();
  void show_replay(const std::shared_ptr<Feed>& feed);
  /// Shows its texture, with this one in the probe.
  void show_fetches(std::vector<capture::TracedFetch> fetches, std::size_t chosen);
  /// Puts it into the probe.
  void choose_fetch(std::size_t index, Scene& scene, const ShownLayer& layer);

  /// What is to be loaded, once after each choice that has something to show.
  std::optional<Opening> take_opening(const Scene& present);
  /// After that load, when the volume's size is known.
  void fit_view(Scene& scene, const ShownLayer& layer);
  /// The layer that has the chosen item.
  [[nodiscard]] std::optional<std::size_t> layer_in(const Scene& scene) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const capture::Capture& capture() const { return *capture_; }
  [[nodiscard]] const auto& shared_capture() const { return capture_; }
  [[nodiscard]] const std::optional<OtherRun>& other_run() const { return other_run_; }
  [[nodiscard]] bool can_replay() const;
  [[nodiscard]] bool may_run_code() const { return consent == Consent::given; }
  [[nodiscard]] const capture::Report& report() const { return report_; }
  [[nodiscard]] std::size_t entry() const {
    return finding_.value_or(report_.findings.size() + event_);
  }
  [[nodiscard]] std::optional<std::size_t> finding() const { return finding_; }
  /// 0 also in a capture without any.
  [[nodiscard]] std::size_t event() const { return event_; }
  [[nodiscard]] const std::vector<capture::Item>& items() const { return items_; }
  /// Null if the event has none.
  [[nodiscard]] const capture::Item* item() const {
    return item_ < items_.size() ? &items_[item_] : nullptr;
  }
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool has(Phase phase) const;
  [[nodiscard]] const std::vector<capture::TracedFetch>& fetches() const { return fetches_; }
  [[nodiscard]] std::optional<std::size_t> fetch() const { return fetch_; }

  EventRows list;
  Consent consent = Consent::not_asked;
  bool is_replay_wanted = false;

 private:
  void choose_finding(std::size_t index);
  void choose_event(std::size_t index);
  [[nodiscard]] Source source(Phase phase) const;
  [[nodiscard]] Scene fresh_scene() const;

  std::string path_;
  std::shared_ptr<const capture::Capture> capture_;
  capture::Report report_;
  std::optional<OtherRun> other_run_;
  std::optional<capture::Item> counterpart_;  ///< Of the chosen item, in that run.
  std::optional<std::size_t> finding_;
  std::size_t event_ = 0;
  std::vector<capture::Item> items_;
  std::size_t item_ = 0;
  Phase phase_ = Phase::after;
  std::vector<capture::TracedFetch> fetches_;
  std::optional<std::size_t> fetch_;
  std::shared_ptr<Feed> replayed_;
  bool is_load_due_ = false;
  bool is_view_fitted_ = false;
};

constexpr auto enum_names(CaptureBrowser::Phase /*tag*/) {
  return name_list("before", "after", "difference", "replay", "other_run");
}

/// Where a fetch reads with this sampling, in texels.
dvec3 position_of(const capture::TracedFetch& fetch, const Sampling& sampling);

}  // namespace voxscope
