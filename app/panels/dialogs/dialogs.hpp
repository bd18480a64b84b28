#pragma once

#include "app/panels/dialogs/figure_preview.hpp"
#include "app/panels/dialogs/file_dialog.hpp"
#include "app/panels/dialogs/raw_dialog.hpp"
#include "app/panels/dialogs/texture_dialog.hpp"
#include "app/ui/panel_context.hpp"

namespace voxscope {

/// Shows whichever dialog the context wants, one at a time.
class Dialogs {
 public:
  struct SaveRequest {
    Dialog kind;
    Path path;
    bool is_downloaded = false;  ///< Also sent to the machine that the user sits at.
  };

  Dialogs(Scheduler& scheduler, Backend& cpu, Screen& screen)
      : scheduler_(&scheduler), cpu_(&cpu), screen_(&screen) {}

  /// Returns a file that the user wants written.
  std::optional<SaveRequest> draw(const PanelContext& context);
  /// Asks the user for what a load lacked.
  void ask(const PanelContext& context, const Loader::Question& question);
  /// Whether the last frame had a dialog in it.
  [[nodiscard]] bool was_drawn() const { return was_drawn_; }
  [[nodiscard]] bool is_busy() const {
    return (raw_ && raw_->is_busy()) || (preview_ && preview_->is_busy());
  }

 private:
  void start(const PanelContext& context, Dialog kind);
  bool draw_content(const PanelContext& context, std::optional<SaveRequest>& request);
  bool draw_choices(const PanelContext& context);
  bool draw_consent(const PanelContext& context);
  bool draw_quit(const PanelContext& context);
  void accept(const PanelContext& context, const Source& source);

  Scheduler* scheduler_;
  Backend* cpu_;
  Screen* screen_;
  Dialog shown_ = Dialog::none;
  bool was_drawn_ = false;
  bool quits_after_saving_ = false;
  bool downloads_ = true;
  bool owes_answer_ = false;  ///< To the loader's question.
  Path folder_ = ".";
  FileDialog files_;
  TextureDialog typed_;
  std::unique_ptr<RawDialog> raw_;
  std::optional<FigurePreview> preview_;
  Source choosing_in_;
  std::vector<Choice> choices_;
  std::vector<std::string> urls_;  ///< That a scene wants to read.
};

}  // namespace voxscope
