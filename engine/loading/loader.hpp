#pragma once

#include <deque>

#include "base/stopwatch.hpp"
#include "engine/loading/file_watcher.hpp"
#include "engine/loading/opening.hpp"
#include "engine/shown.hpp"
#include "engine/wanted_cache.hpp"
#include "volume/chunks/wish.hpp"

namespace voxscope {

/// Keeps the data of a scene's layers in line with their settings and their files. A load changes
/// the scene only when it has succeeded, and only in the layers that it is about, so edits made
/// meanwhile stay. For the engine's thread.
class Loader {
 public:
  /// A file that cannot be opened without knowing more. Later openings wait for the answer.
  struct Question {
    Diagnostic asked;               ///< It needs a layout, a choice or consent:
    std::vector<Choice> choices;    ///< among these,
    std::vector<std::string> urls;  ///< or for these.
    Source source;
    bool is_another_layer = false;
  };

  /// A watched file that has never opened.
  struct Awaited {
    Opening opening;
    Diagnostic problem;
  };

  /// The scene and its data, to come back to.
  struct Bookmark {
    Scene scene;
    std::vector<LayerDataPtr> data;
    std::vector<Awaited> awaited;
  };

  /// `usual` is what the settings of every load start from.
  Loader(Scene& scene, Scheduler& scheduler, LoadSettings usual);

  /// Openings take their turns. One that is to replace the scene cancels those before it.
  void open(Opening opening);
  /// At once, for a small volume. It leaves other openings as they are.
  void open_now(const Scene& scene);
  void reload();
  void cancel();
  /// Also stops waiting for watched files that have never opened.
  void abandon();
  /// Without a source, the file is passed over.
  void answer(const std::optional<Source>& source);
  [[nodiscard]] Bookmark bookmark() const;
  void return_to(const Bookmark& bookmark);

  /// Takes up what has finished, waiting this long for it, and starts what is due.
  void update(double milliseconds = 0);
  [[nodiscard]] bool is_busy() const;
  /// Whether a volume in chunks, which can be shown already, is being read whole.
  [[nodiscard]] bool is_filling() const;
  void wait_for_filling() const;
  /// How much of a layer is then there.
  [[nodiscard]] std::optional<double> filled_fraction(const Layer& layer) const;
  /// Waits for all of a layer's chunks, whatever the cache's budget. Throws InputError.
  void read_whole_now(const Layer& layer);

  /// False before the first load.
  [[nodiscard]] bool has_data() const { return !slots_.empty(); }
  /// For a layer of the scene as it was at the last update.
  [[nodiscard]] const LayerDataPtr& data_of(const Layer& layer) const {
    return slots_.at(layer.id).data;
  }
  /// Whether a watched file has yet to open.
  [[nodiscard]] bool is_awaiting() const { return !awaited_.empty(); }
  /// The one that the scene's frame counts in,
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  /// a layer's own,
  [[nodiscard]] Timeline timeline_of(const Layer& layer) const;
  /// the frame of that which the layer is to show,
  [[nodiscard]] std::int64_t frame_of(const Layer& layer) const;
  /// and why it cannot.
  [[nodiscard]] const std::optional<Diagnostic>& step_problem(const Layer& layer) const;
  [[nodiscard]] std::vector<LayerDataPtr> all_data() const;
  [[nodiscard]] LoadSettings settings_for(const Opening& opening) const;
  [[nodiscard]] const std::optional<Question>& question() const { return question_; }
  [[nodiscard]] std::optional<Shown::Loading> slow_load() const;
  /// Why files that are watched or reloaded cannot be read at present.
  [[nodiscard]] Diagnostics standing_problems() const;
  /// Every file that the scene names or that was read, none of which may be written.
  [[nodiscard]] std::vector<Path> input_files() const;

  Diagnostics take_failures() { return std::exchange(failures_, {}); }
  /// For a command, which can ask nobody. Throws InputError for a question or a failure.
  void throw_if_failed();
  /// Those that have succeeded since the last call.
  std::vector<Opening> take_opened() { return std::exchange(opened_, {}); }

 private:
  struct Slot {
    std::shared_ptr<const Volume> stored;  ///< The newest reading of its file.
    LayerDataPtr data;
    std::optional<Diagnostic> reload_problem;
    SeriesPtr series;
    std::optional<double> tried_step;        ///< The last of its files to be read,
    std::optional<Diagnostic> step_problem;  ///< and why that failed.
    std::weak_ptr<const Volume> fed;  ///< The last of its feed to be tried, which may have failed.
    std::optional<double> filled_fraction;
  };
  struct Reading {
    Source source;
    SeriesPtr series;
    bool only_adds_steps = false;
    std::vector<Path> early_changes;  ///< If there are any, a failure is no news.
    std::shared_ptr<const Volume> stored;
    std::optional<Diagnostic> problem;
  };
  struct StepReading {
    Source source;
    SeriesPtr series;
    std::size_t index;
    std::vector<int> layers;
    std::shared_ptr<const Volume> stored;
    std::optional<Diagnostic> problem;
  };
  struct Prepared {
    LayerDataPtr data;
    Diagnostic failure;
  };
  using Recipes = std::vector<std::pair<int, Recipe>>;

  /// Null before the first load.
  [[nodiscard]] FindScan reference_as_scan() const;
  void ask(Question question);
  void advance_openings(double milliseconds);
  void commit(const Opening& opening, Loaded loaded);
  void pass_over(Opening opening, const std::optional<Diagnostic>& error);
  void match_slots();
  void fill_volumes();
  void replace_stored(const Volume* old, Volume whole);
  void add_companions(const Opening& opening, const std::vector<LoadedLayer>& layers);
  void advance_preparing(double milliseconds);

  void take_series(Layer& layer, SeriesPtr series);
  void follow_timelines();
  static void take_kept_step(Slot& slot, std::size_t index);
  void take_read_steps();
  void follow_steps(double milliseconds);

  void reload(const std::vector<Reading>& wanted);
  void advance_reload(double milliseconds);
  [[nodiscard]] std::vector<FileWatcher::Watched> watched_files() const;
  [[nodiscard]] std::optional<Reading> reading_after(const FileWatcher::Changes& changes,
                                                     const Slot& slot) const;
  void watch();

  Scene* scene_;
  Scheduler* scheduler_;
  LoadSettings usual_;
  std::map<int, Slot> slots_;  ///< By the layer's id.
  int last_id_ = 0;

  std::deque<Opening> openings_;  ///< The first is the one being loaded, or asked about.
  Job<Loaded> loading_;
  std::optional<Question> question_;
  Stopwatch since_start_;
  Job<std::vector<Reading>> reloading_;
  WantedCache<std::shared_ptr<const Volume>, std::optional<ChunkWish>> fillings_;
  Recipes being_prepared_;
  Job<std::vector<Prepared>> preparing_;
  Diagnostics failures_;
  std::vector<Opening> opened_;

  std::vector<Timeline> timelines_;  ///< Of the layers,
  Timeline timeline_;                ///< and what they make.
  Job<std::vector<StepReading>> reading_steps_;
  bool are_steps_due_ = false;

  std::vector<Awaited> awaited_;
  std::optional<FileWatcher> watcher_;
  FileWatcher::Time read_at_;
  bool files_have_changed_ = true;
  bool may_lack_steps_ = false;  ///< A series has come back as it was listed some time ago.
};

}  // namespace voxscope
