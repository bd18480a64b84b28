#pragma once

#include <set>

#include "capture/findings/findings.hpp"
#include "capture/reading/repeats.hpp"

namespace voxscope {

/// The list of a capture's findings and then its events, less the steps that are folded away and
/// what a search leaves out. Entries are numbered through both.
class EventRows {
 public:
  struct Row {
    enum class Kind : std::uint8_t {
      entry,
      repeat,  ///< Comes before its first entry.
      folded   ///< Stands for some of its steps.
    };

    Kind kind = Kind::entry;
    std::size_t entry = 0;  ///< The first that it stands for.
    std::size_t loop = 0;
    std::size_t steps = 0;
  };

  struct Loop {
    capture::Repeat repeat;
    bool is_open = false;
    std::set<std::size_t> shown_steps;
  };

  EventRows() = default;
  EventRows(std::shared_ptr<const capture::Capture> capture, const capture::Report& report);

  /// Keeps the entries with this in their call, kernel, source line or finding, in any case.
  void search(const std::string& text);
  void toggle(std::size_t loop);
  /// Unfolds the step that holds an event.
  void show(std::size_t event);

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Loop& loop(const Row& row) const { return loops_[row.loop]; }
  [[nodiscard]] const std::string& searched() const { return searched_; }
  [[nodiscard]] std::optional<std::size_t> row_of(std::size_t entry) const;
  /// The next or the previous entry that the search has kept. It may lie past either end.
  [[nodiscard]] std::size_t neighbour_of(std::size_t entry, bool is_next) const;

 private:
  void list_all();
  void list_matches();

  std::shared_ptr<const capture::Capture> capture_;
  std::vector<std::pair<std::size_t, std::string>> findings_;  ///< Their events and texts.
  std::vector<Loop> loops_;
  std::string searched_;
  std::vector<Row> rows_;
};

}  // namespace voxscope
