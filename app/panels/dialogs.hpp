#pragma once

#include "app/panels/file_dialog.hpp"
#include "app/panels/raw_dialog.hpp"

namespace voxscope {

/// Shows whichever dialog the context wants, one at a time.
class Dialogs {
 public:
  struct SaveRequest {
    Dialog kind;
    Path path;
  };

  /// Returns a file that the user wants written.
  std::optional<SaveRequest> draw(Context& context, Presenter& presenter);
  /// Asks the user for what the load lacked, or else says why it failed.
  void handle(Context& context, const Workspace::Failure& failure);
  /// Whether the last frame had a dialog in it.
  [[nodiscard]] bool was_drawn() const { return was_drawn_; }

 private:
  void start(Context& context, Dialog kind);
  bool draw_content(Context& context, Presenter& presenter, std::optional<SaveRequest>& request);
  bool draw_choices(Context& context);
  void open(Context& context, const Source& source) const;

  Dialog shown_ = Dialog::none;
  bool was_drawn_ = false;
  bool for_second_ = false;
  Path folder_ = ".";
  FileDialog files_;
  std::unique_ptr<RawDialog> raw_;
  Source choosing_in_;
  std::vector<Choice> choices_;
};

}  // namespace voxscope
